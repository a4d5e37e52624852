// The console's lists. Queues are filtered, sorted and paged here, so that a browser polls only what it
// shows.
#include <algorithm>

#include "catalog/kinds.h"
#include "catalog/resolve.h"
#include "web/channel_survey.h"
#include "web/handlers.h"
#include "web/limits.h"

namespace tenace::web {
namespace {

constexpr int64_t kDefaultQueuePage = 100;

struct QueueRow {
  const Object* definition;
  std::optional<QueueStatus> status;  // Of a local queue.

  uint64_t depth() const { return status ? status->persistent_depth + status->non_persistent_depth : 0; }
  uint64_t lost_by_crash() const {
    return status ? status->non_persistent_depth + status->non_persistent_held : 0;
  }
  uint64_t lost_by_clean_stop() const {
    const bool kept = status && !status->temporary && definition->number(MQIA_NPM_CLASS) == MQNPM_CLASS_HIGH;
    return kept ? 0 : lost_by_crash();
  }
};

std::string target_of(const Object& queue) {
  if (queue.is_queue(MQQT_ALIAS)) return queue.text(MQCA_BASE_OBJECT_NAME);
  return queue.is_queue(MQQT_REMOTE)
             ? queue.text(MQCA_REMOTE_Q_NAME) + "@" + queue.text(MQCA_REMOTE_Q_MGR_NAME)
             : "";
}

Json queue_row_json(const QueueRow& row, int64_t now_wall_ms) {
  const Object& queue = *row.definition;
  Json json = Json::object({{"name", queue.name()},
                            {"type", queue.kind().noun},
                            {"description", queue.text(MQCA_Q_DESC)},
                            {"default_persistent", default_persistence(queue) == MQPER_PERSISTENT},
                            {"target", target_of(queue)}});
  if (!row.status) return json;
  const QueueStatus& status = *row.status;
  return json.set("transmission", queue.number(MQIA_USAGE) == MQUS_TRANSMISSION)
      .set("persistent", status.persistent_depth)
      .set("non_persistent", status.non_persistent_depth)
      .set("max_depth", queue.number(MQIA_MAX_Q_DEPTH))
      .set("lost_by_crash", row.lost_by_crash())
      .set("lost_by_clean_stop", row.lost_by_clean_stop())
      .set("oldest_seconds", status.oldest_put_wall_ms == 0
                                 ? Json()
                                 : std::max<int64_t>(0, now_wall_ms - status.oldest_put_wall_ms) / 1000)
      .set("uncommitted", status.uncommitted)
      .set("puts", status.puts)
      .set("gets", status.gets)
      .set("readers", status.input_handles)
      .set("writers", status.output_handles);
}

Json totals_json(const std::vector<QueueRow>& rows, const std::string& dead_letter_queue) {
  uint64_t persistent = 0, depth = 0, crash = 0, clean_stop = 0, dead_letters = 0;
  for (const QueueRow& row : rows) {
    if (row.status) persistent += row.status->persistent_depth;
    if (row.definition->name() == dead_letter_queue) dead_letters = row.depth();
    depth += row.depth();
    crash += row.lost_by_crash();
    clean_stop += row.lost_by_clean_stop();
  }
  return Json::object({{"persistent", persistent},
                       {"non_persistent", depth - persistent},
                       {"lost_by_crash", crash},
                       {"lost_by_clean_stop", clean_stop},
                       {"dead_letters", dead_letters}});
}

void keep_wanted(std::vector<QueueRow>& rows, const HttpRequest& request) {
  const std::string* exactly = request.parameter("name");
  const std::string part = to_upper(request.parameter_or_empty("find"));
  const bool with_system = request.parameter("system") != nullptr;
  std::erase_if(rows, [&](const QueueRow& row) {
    const std::string& name = row.definition->name();
    if (exactly != nullptr) return name != *exactly;
    return (!with_system && row.depth() == 0 && name.starts_with("SYSTEM.")) ||
           (!part.empty() && to_upper(name).find(part) == std::string::npos);
  });
}

}  // namespace

Status survey_queues(const CallPtr& call) {
  TENACE_ASSIGN(const size_t offset, call->number("offset", 0, 0, INT32_MAX));
  TENACE_ASSIGN(const size_t limit, call->number("limit", kDefaultQueuePage, 0, kMaxListedItems));
  const std::string order = call->request().parameter_or_empty("sort");
  if (!order.empty() && order != "name" && order != "depth" && order != "loss")
    return bad_request("sort must be name, depth or loss.");

  const Catalog& catalog = call->engine().catalog();
  std::vector<QueueRow> rows;
  for (const auto& [name, queue] : catalog.all(ObjectType::kQueue)) {
    if (may_see(catalog, call->principal, ObjectType::kQueue, name))
      rows.push_back({&queue, call->engine().queue_status(name)});
  }
  const std::string& dead_letter_queue = catalog.queue_manager().text(MQCA_DEAD_LETTER_Q_NAME);
  Json json = Json::object({{"qmgr", catalog.name()},
                            {"dead_letter_queue", dead_letter_queue},
                            {"totals", totals_json(rows, dead_letter_queue)}});
  keep_wanted(rows, call->request());
  if (order == "depth" || order == "loss") {
    std::ranges::stable_sort(rows, std::greater(),
                             order == "depth" ? &QueueRow::depth : &QueueRow::lost_by_crash);
  }
  Json page = Json::array();
  for (size_t i = offset; i < std::min(rows.size(), offset + limit); ++i) {
    page.push(queue_row_json(rows[i], call->manager().clock.wall_ms()));
  }
  call->reply(json_response(json.set("matching", rows.size()).set("queues", std::move(page))));
  return {};
}

Status survey_channels(const CallPtr& call) {
  Json channels = Json::array();
  for (const ChannelSummary& channel : summarise_channels(call->manager(), call->principal)) {
    const Object& definition = *channel.definition;
    const std::string& queue = definition.text(MQCACH_XMIT_Q_NAME);
    const std::optional<QueueStatus> waiting = call->engine().queue_status(queue);
    const bool shown =
        waiting && may_see(call->engine().catalog(), call->principal, ObjectType::kQueue, queue);
    channels.push(Json::object(
        {{"name", definition.name()},
         {"type", definition.kind().subtype_word},
         {"state", channel.state},
         {"running", channel.running},
         {"in_doubt", channel.in_doubt},
         {"messages", channel.messages},
         {"connection_name", definition.text(MQCACH_CONNECTION_NAME)},
         {"transmission_queue", queue},
         {"waiting", shown ? Json(waiting->persistent_depth + waiting->non_persistent_depth) : Json()}}));
  }
  call->reply(json_response(Json::object({{"channels", std::move(channels)}})));
  return {};
}

}  // namespace tenace::web
