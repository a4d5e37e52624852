// The list of queues. It is filtered, sorted and paged here, so that a browser polls only what it shows.
#include <algorithm>

#include "catalog/walk.h"
#include "engine/event.h"
#include "web/handlers.h"
#include "web/rest/name_search.h"
#include "web/rest/summaries.h"

namespace tenace::web {
namespace {

// The queues that the principal may see: the totals of all, and a page of those that the request wants.
class QueueSurvey {
 public:
  QueueSurvey(CallPtr call, NameSearch search, std::string order)
      : call_(std::move(call)),
        search_(std::move(search)),
        order_(std::move(order)),
        reversed_(call_->request().parameter("reverse") != nullptr),
        walk_(call_->engine().catalog(), {ObjectType::kQueue}) {}

  bool operator()() {
    const Object* queue = walk_.next();
    if (queue == nullptr) {
      reply();
    } else if (may_see(call_->engine().catalog(), call_->principal, ObjectType::kQueue, queue->name())) {
      add(*queue);
    } else {
      hidden_ = true;
    }
    return queue != nullptr && call_->exchange().open();
  }

 private:
  struct Row {
    std::pair<int64_t, int64_t> rank;  // The lowest comes first.
    std::string name;

    auto operator<=>(const Row&) const = default;
  };

  const std::string& dead_letter_queue() const {
    return call_->engine().catalog().queue_manager().text(MQCA_DEAD_LETTER_Q_NAME);
  }

  void add(const Object& queue) {
    const QueueStatus status = call_->engine().queue_status(queue.name()).value_or(QueueStatus());
    const RestartLoss loss(*call_, queue, status);
    const uint64_t depth = status.persistent_depth + status.non_persistent_depth;
    persistent_ += status.persistent_depth;
    // As in `tenace status`: every start puts an event there.
    if (queue.name() != kQueueManagerEventQueue) {
      non_persistent_ += status.non_persistent_depth;
      lost_by_crash_ += loss.by_crash;
      lost_by_clean_stop_ += loss.by_clean_stop;
    }
    if (queue.name() == dead_letter_queue()) dead_letters_ = depth;
    const std::string* exactly = call_->request().parameter("name");
    if (exactly != nullptr ? queue.name() != *exactly : !search_.wants(queue.name(), depth > 0)) return;

    const uint64_t figure = order_ == "depth"        ? depth
                            : order_ == "loss"       ? loss.by_crash
                            : order_ == "persistent" ? status.persistent_depth
                                                     : 0;
    const int64_t sign = reversed_ ? -1 : 1;
    keep({{-sign * static_cast<int64_t>(figure), sign * static_cast<int64_t>(search_.matching++)},
          queue.name()});
  }

  // Only the rows up to the end of the page are kept, in a heap with the last of them on top.
  void keep(Row row) {
    rows_.push_back(std::move(row));
    std::ranges::push_heap(rows_);
    if (rows_.size() <= search_.offset + search_.limit) return;
    std::ranges::pop_heap(rows_);
    rows_.pop_back();
  }

  void reply() {
    const Catalog& catalog = call_->engine().catalog();
    std::vector<Json> page;
    for (; rows_.size() > search_.offset; rows_.pop_back()) {
      std::ranges::pop_heap(rows_);
      if (const Object* queue = catalog.find(ObjectType::kQueue, rows_.back().name))
        page.push_back(queue_json(*call_, *queue));
    }
    Json queues = Json::array();
    for (; !page.empty(); page.pop_back()) queues.push(std::move(page.back()));
    const bool sees_letters = dead_letter_queue().empty() ||
                              may_see(catalog, call_->principal, ObjectType::kQueue, dead_letter_queue());
    Json json = Json::object(
        {{"qmgr", catalog.name()},
         {"dead_letter_queue", dead_letter_queue()},
         {"totals", Json::object({{"persistent", persistent_},
                                  {"non_persistent", non_persistent_},
                                  {"lost_by_crash", lost_by_crash_},
                                  {"lost_by_clean_stop", lost_by_clean_stop_},
                                  {"dead_letters", sees_letters ? Json(dead_letters_) : Json()}})},
         {"hidden", hidden_},
         {"matching", search_.matching}});
    const size_t items = queues.items().size();
    json.set("queues", std::move(queues));
    call_->reply_with(items, [json = std::move(json)] { return json_response(json); });
  }

  CallPtr call_;
  NameSearch search_;
  std::string order_;
  bool reversed_;
  CatalogWalk walk_;
  std::vector<Row> rows_;
  bool hidden_ = false;
  uint64_t persistent_ = 0, non_persistent_ = 0, lost_by_crash_ = 0, lost_by_clean_stop_ = 0,
           dead_letters_ = 0;
};

}  // namespace

Status survey_queues(const CallPtr& call) {
  TENACE_ASSIGN(NameSearch search, NameSearch::of(*call));
  const std::string order = call->request().parameter_or_empty("sort");
  if (!order.empty() && order != "name" && order != "depth" && order != "persistent" && order != "loss")
    return bad_request("sort must be name, depth, persistent or loss.");
  call->manager().slices.run(QueueSurvey(call, std::move(search), order));
  return {};
}

}  // namespace tenace::web
