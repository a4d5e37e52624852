// The console's lists. Queues are filtered, sorted and paged here, so that a browser polls only what it
// shows.
#include <algorithm>
#include <deque>

#include "admin/group_status.h"
#include "admin/transactions.h"
#include "catalog/kinds.h"
#include "catalog/resolve.h"
#include "catalog/walk.h"
#include "web/channel_survey.h"
#include "web/handlers.h"
#include "web/limits.h"

namespace tenace::web {
namespace {

constexpr int64_t kDefaultQueuePage = 100;

struct QueueRow {
  Object definition;
  std::optional<QueueStatus> status;  // Of a local queue.
  bool replicated;

  uint64_t depth() const { return status ? status->persistent_depth + status->non_persistent_depth : 0; }
  uint64_t lost_by_crash() const {
    return status ? status->non_persistent_depth + status->non_persistent_held : 0;
  }
  uint64_t lost_by_clean_stop() const {
    const bool kept =
        !replicated && status && !status->temporary && definition.number(MQIA_NPM_CLASS) == MQNPM_CLASS_HIGH;
    return kept ? status->non_persistent_in_doubt : lost_by_crash();
  }
};

std::string target_of(const Object& queue) {
  if (queue.is_queue(MQQT_ALIAS)) return queue.text(MQCA_BASE_OBJECT_NAME);
  return queue.is_queue(MQQT_REMOTE)
             ? queue.text(MQCA_REMOTE_Q_NAME) + "@" + queue.text(MQCA_REMOTE_Q_MGR_NAME)
             : "";
}

Json queue_row_json(const QueueRow& row, int64_t now_wall_ms) {
  const Object& queue = row.definition;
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

// The queues that the principal may see: the totals of all, and the rows of those that the request wants.
class QueueSurvey {
 public:
  QueueSurvey(const Catalog& catalog, const HttpRequest& request)
      : queue_manager_(catalog.name()),
        dead_letter_queue_(catalog.queue_manager().text(MQCA_DEAD_LETTER_Q_NAME)),
        part_(to_upper(request.parameter_or_empty("find"))),
        with_system_(request.parameter("system") != nullptr) {
    if (const std::string* name = request.parameter("name")) exactly_ = *name;
  }

  void add(QueueRow row) {
    if (row.status) persistent_ += row.status->persistent_depth;
    if (row.definition.name() == dead_letter_queue_) dead_letters_ = row.depth();
    depth_ += row.depth();
    lost_by_crash_ += row.lost_by_crash();
    lost_by_clean_stop_ += row.lost_by_clean_stop();
    if (is_wanted(row)) rows_.push_back(std::move(row));
  }

  size_t size() const { return rows_.size(); }

  Json page(const std::string& order, size_t offset, size_t limit, int64_t now_wall_ms) {
    if (order == "depth" || order == "loss")
      std::ranges::stable_sort(rows_, std::greater(),
                               order == "depth" ? &QueueRow::depth : &QueueRow::lost_by_crash);
    Json shown = Json::array();
    for (size_t i = offset; i < std::min(rows_.size(), offset + limit); ++i)
      shown.push(queue_row_json(rows_[i], now_wall_ms));
    const Json totals = Json::object({{"persistent", persistent_},
                                      {"non_persistent", depth_ - persistent_},
                                      {"lost_by_crash", lost_by_crash_},
                                      {"lost_by_clean_stop", lost_by_clean_stop_},
                                      {"dead_letters", dead_letters_}});
    Json json = Json::object(
        {{"qmgr", queue_manager_}, {"dead_letter_queue", dead_letter_queue_}, {"totals", totals}});
    json.set("matching", rows_.size()).set("queues", std::move(shown));
    return json;
  }

 private:
  bool is_wanted(const QueueRow& row) const {
    const std::string& name = row.definition.name();
    if (exactly_) return name == *exactly_;
    return (with_system_ || row.depth() > 0 || !name.starts_with("SYSTEM.")) &&
           (part_.empty() || to_upper(name).find(part_) != std::string::npos);
  }

  std::string queue_manager_, dead_letter_queue_, part_;
  std::optional<std::string> exactly_;
  bool with_system_;
  uint64_t persistent_ = 0, depth_ = 0, lost_by_crash_ = 0, lost_by_clean_stop_ = 0, dead_letters_ = 0;
  std::deque<QueueRow> rows_;
};

}  // namespace

Status survey_queues(const CallPtr& call) {
  TENACE_ASSIGN(const size_t offset, call->number("offset", 0, 0, INT32_MAX));
  TENACE_ASSIGN(const size_t limit, call->number("limit", kDefaultQueuePage, 0, kMaxListedItems));
  const std::string order = call->request().parameter_or_empty("sort");
  if (!order.empty() && order != "name" && order != "depth" && order != "loss")
    return bad_request("sort must be name, depth or loss.");

  const Catalog& catalog = call->engine().catalog();
  call->manager().slices.run([=, &catalog, walk = CatalogWalk(catalog, {ObjectType::kQueue}),
                              survey = QueueSurvey(catalog, call->request())]() mutable {
    if (const Object* queue = walk.next()) {
      if (may_see(catalog, call->principal, ObjectType::kQueue, queue->name()))
        survey.add(
            {*queue, call->engine().queue_status(queue->name()), call->manager().controls.group != nullptr});
      return call->exchange().open();
    }
    const size_t items = survey.size();
    call->reply_with(items, [order, offset, limit, survey = std::move(survey),
                             now_ms = call->manager().clock.wall_ms()]() mutable {
      return json_response(survey.page(order, offset, limit, now_ms));
    });
    return false;
  });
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

Status survey_transactions(const CallPtr& call) {
  Engine& engine = call->engine();
  TENACE_TRY(
      engine.authorize(call->principal, ObjectType::kQueueManager, engine.catalog().name(), kDisplayRight));
  const auto branches = admin::visible_branches(engine, call->principal, WhichBranches::kPrepared);
  call->reply(json_response(admin::summarise_doubts(branches, call->manager().clock.wall_ms())));
  return {};
}

Status survey_group(const CallPtr& call) {
  TENACE_TRY(call->engine().authorize(call->principal, ObjectType::kQueueManager,
                                      call->engine().catalog().name(), kDisplayRight));
  const GroupControl* group = call->manager().controls.group;
  call->reply(
      json_response(Json::object({{"group", group != nullptr ? group_to_json(group->status()) : Json()}})));
  return {};
}

}  // namespace tenace::web
