#include "web/rest/summaries.h"

#include <algorithm>

#include <fmt/core.h>

#include "auth/authority.h"
#include "auth/right_names.h"
#include "catalog/topic_tree.h"

namespace tenace::web {
namespace {

constexpr size_t kMostHandlesShown = 20;

std::string target_of(const Object& queue) {
  if (queue.is_queue(MQQT_ALIAS)) return queue.text(MQCA_BASE_OBJECT_NAME);
  return queue.is_queue(MQQT_REMOTE)
             ? queue.text(MQCA_REMOTE_Q_NAME) + "@" + queue.text(MQCA_REMOTE_Q_MGR_NAME)
             : "";
}

Json seconds_since(const Call& call, int64_t wall_ms) {
  return wall_ms == 0 ? Json() : std::max<int64_t>(0, call.manager().clock.wall_ms() - wall_ms) / 1000;
}

// Null unless it is a local queue that the principal may see.
Json depth_of(const Call& call, const std::string& queue) {
  const std::optional<QueueStatus> status = call.engine().queue_status(queue);
  if (!status || !may_see(call.engine().catalog(), call.principal, ObjectType::kQueue, queue)) return {};
  return status->persistent_depth + status->non_persistent_depth;
}

Json handle_json(const HandleStatus& handle) {
  constexpr std::pair<int32_t, std::string_view> kUses[] = {{MQOO_INPUT_AS_Q_DEF | MQOO_INPUT_SHARED, "get"},
                                                            {MQOO_INPUT_EXCLUSIVE, "get alone"},
                                                            {MQOO_BROWSE, "browse"},
                                                            {MQOO_OUTPUT, "put"},
                                                            {MQOO_INQUIRE, "inquire"},
                                                            {MQOO_SET, "set"}};
  Json uses = Json::array();
  for (const auto& [options, word] : kUses) {
    if ((handle.options & options) != 0) uses.push(word);
  }
  return Json::object({{"name", handle.name},
                       {"is_queue", handle.object_type == MQOT_Q},
                       {"uses", std::move(uses)},
                       {"waiting", handle.waiting}});
}

}  // namespace

RestartLoss::RestartLoss(const Call& call, const Object& queue, const QueueStatus& status)
    : by_crash(status.non_persistent_depth + status.non_persistent_held), by_clean_stop(by_crash) {
  if (call.manager().controls.group == nullptr && !status.temporary &&
      queue.number(MQIA_NPM_CLASS) == MQNPM_CLASS_HIGH)
    by_clean_stop = status.non_persistent_in_doubt;
}

Json queue_json(const Call& call, const Object& queue) {
  Json json = Json::object({{"name", queue.name()},
                            {"type", queue.kind().noun},
                            {"description", queue.text(MQCA_Q_DESC)},
                            {"default_persistent", default_persistence(queue) == MQPER_PERSISTENT},
                            {"target", target_of(queue)}});
  const std::optional<QueueStatus> status = call.engine().queue_status(queue.name());
  if (!status) return json;
  const RestartLoss loss(call, queue, *status);
  return json.set("transmission", queue.number(MQIA_USAGE) == MQUS_TRANSMISSION)
      .set("persistent", status->persistent_depth)
      .set("non_persistent", status->non_persistent_depth)
      .set("max_depth", queue.number(MQIA_MAX_Q_DEPTH))
      .set("lost_by_crash", loss.by_crash)
      .set("lost_by_clean_stop", loss.by_clean_stop)
      .set("oldest_seconds", seconds_since(call, status->oldest_put_wall_ms))
      .set("uncommitted", status->uncommitted)
      .set("puts", status->puts)
      .set("gets", status->gets)
      .set("readers", status->input_handles)
      .set("writers", status->output_handles);
}

Json channel_json(const Call& call, const ChannelSummary& channel) {
  const Object& definition = *channel.definition;
  const std::string& queue = definition.text(MQCACH_XMIT_Q_NAME);
  const int64_t wait_ms = std::max<int64_t>(0, channel.next_try_wall_ms - call.manager().clock.wall_ms());
  const Access control{ObjectType::kChannel, definition.name(), kControlRight};
  return Json::object(
      {{"name", definition.name()},
       {"type", definition.kind().subtype_word},
       {"description", definition.text(MQCACH_DESC)},
       {"state", channel.state},
       {"cause", channel.cause},
       {"next_try_seconds", channel.next_try_wall_ms == 0 ? Json() : Json((wait_ms + 999) / 1000)},
       {"running", channel.running},
       {"in_doubt", channel.in_doubt},
       {"messages", channel.messages},
       {"connection_name", definition.text(MQCACH_CONNECTION_NAME)},
       {"transmission_queue", queue},
       {"waiting", depth_of(call, queue)},
       {"may_control", definition.kind().no_effect.empty() &&
                           check_authority(call.engine().catalog(), call.principal, control).ok()}});
}

Json topic_json(const Call& call, const Object& topic) {
  const Route route = resolve_topic(call.engine().catalog(), topic.name(), "");
  Json json = Json::object({{"name", topic.name()},
                            {"description", topic.text(MQCA_TOPIC_DESC)},
                            {"topic_string", topic.text(MQCA_TOPIC_STRING)}});
  if (!route.status.ok()) return json;
  const Result<ResolvedPersistence> decided = decide_persistence(route, MQPER_PERSISTENCE_AS_Q_DEF);
  if (decided.ok())
    json.set("default_persistent", decided->persistent()).set("why", describe_source(*decided));
  return json;
}

Json subscription_json(const Call& call, const Object& subscription) {
  const SubscriptionStatus status =
      call.engine().subscription_status(subscription.name()).value_or(SubscriptionStatus());
  const std::string& queue = subscription.text(MQCACF_DESTINATION);
  const std::string& queue_manager = subscription.text(MQCACF_DESTINATION_Q_MGR);
  const bool is_here = queue_manager.empty() || queue_manager == call.engine().catalog().name();
  return Json::object({{"name", subscription.name()},
                       {"topic_string", subscription.text(MQCA_TOPIC_STRING)},
                       {"topic", subscription.text(MQCA_TOPIC_NAME)},
                       {"destination", queue},
                       {"destination_qmgr", is_here ? "" : queue_manager},
                       {"durable", subscription.number(MQIACF_DURABLE_SUBSCRIPTION) == MQSUB_DURABLE_YES},
                       {"connected", status.active_connection != 0},
                       {"publications", status.publications.count},
                       {"last_seconds", seconds_since(call, status.publications.last_wall_ms)},
                       {"waiting", is_here ? depth_of(call, queue) : Json()}});
}

Json connection_json(const Call& call, const ConnectionStatus& connection, std::string_view queue) {
  Json handles = Json::array();
  size_t count = 0;
  for (const HandleStatus& handle : connection.handles) {
    if (!queue.empty() && handle.resolved_queue != queue &&
        (handle.name != queue || handle.object_type != MQOT_Q))
      continue;
    if (++count <= kMostHandlesShown) handles.push(handle_json(handle));
  }
  const ConnectRequest& request = connection.request;
  return Json::object(
      {{"id", fmt::format("{:016X}", connection.id)},
       {"application", request.application},
       {"user", request.principal.user},
       {"channel", request.channel},
       {"address", request.address},
       {"process", request.process_id},
       {"internal", request.internal},
       {"uncommitted", connection.uncommitted},
       {"work_seconds",
        seconds_since(call, connection.uncommitted > 0 ? connection.work_started_wall_ms : 0)},
       {"handle_count", count},
       {"handles", std::move(handles)}});
}

Json rights_json(const Call& call, ObjectType type, std::string_view name) {
  Json rights = Json::array();
  for (const uint32_t right :
       {kBrowseRight, kGetRight, kPutRight, kInquireRight, kPublishRight, kCreateRight, kDeleteRight,
        kDisplayRight, kChangeRight, kClearRight, kControlRight, kControlExtendedRight}) {
    if (check_authority(call.engine().catalog(), call.principal, {type, name, right}).ok())
      rights.push(rights_text(right));
  }
  return rights;
}

}  // namespace tenace::web
