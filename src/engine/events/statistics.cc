#include "engine/events/statistics.h"

#include <algorithm>
#include <memory>

#include "catalog/kinds.h"

namespace tenace::core {
namespace {

using namespace counts;

// What a parameter reports: a list of the counters, less those of `part`, or with kSum their total.
struct Figure {
  enum Shape : uint8_t { kList, kLongList, kSum };
  Selector selector;
  Count count;
  Shape shape = kList;
  Count part = {};
};

constexpr Figure kMessageFigures[] = {
    {MQIAMO_PUTS, kPuts, Figure::kList, kPut1s},
    {MQIAMO_PUTS_FAILED, kFailedPuts, Figure::kSum},
    {MQIAMO_PUT1S, kPut1s},
    {MQIAMO_PUT1S_FAILED, kFailedPut1s, Figure::kSum},
    {MQIAMO64_PUT_BYTES, kPutBytes, Figure::kLongList},
    {MQIAMO_GETS, kGets},
    {MQIAMO64_GET_BYTES, kGetBytes, Figure::kLongList},
    {MQIAMO_GETS_FAILED, kFailedGets, Figure::kSum},
    {MQIAMO_BROWSES, kBrowses},
    {MQIAMO64_BROWSE_BYTES, kBrowseBytes, Figure::kLongList},
    {MQIAMO_BROWSES_FAILED, kFailedBrowses, Figure::kSum},
    {MQIAMO_MSGS_EXPIRED, kExpired, Figure::kSum},
    {MQIAMO_MSGS_PURGED, kPurged, Figure::kSum},
};

constexpr Figure kCallFigures[] = {
    {MQIAMO_CONNS, kConnects, Figure::kSum},
    {MQIAMO_CONNS_FAILED, kFailedConnects, Figure::kSum},
    {MQIAMO_DISCS, kDisconnects},
    {MQIAMO_OPENS, object_calls(kOpen, false)},
    {MQIAMO_OPENS_FAILED, object_calls(kOpen, true)},
    {MQIAMO_CLOSES, object_calls(kClose, false)},
    {MQIAMO_CLOSES_FAILED, object_calls(kClose, true)},
    {MQIAMO_INQS, object_calls(kInquire, false)},
    {MQIAMO_INQS_FAILED, object_calls(kInquire, true)},
    {MQIAMO_SETS, object_calls(kSet, false)},
    {MQIAMO_SETS_FAILED, object_calls(kSet, true)},
    {MQIAMO_COMMITS, kCommits, Figure::kSum},
    {MQIAMO_COMMITS_FAILED, kFailedCommits, Figure::kSum},
    {MQIAMO_BACKOUTS, kBackouts, Figure::kSum},
    {MQIAMO_SUBS_DUR, kDurableSubscribes},
    {MQIAMO_SUBS_NDUR, kOtherSubscribes},
    {MQIAMO_SUBS_FAILED, kFailedSubscribes, Figure::kSum},
    {MQIAMO_UNSUBS_DUR, kDurableUnsubscribes},
    {MQIAMO_UNSUBS_NDUR, kOtherUnsubscribes},
    {MQIAMO_UNSUBS_FAILED, kFailedUnsubscribes, Figure::kSum},
    {MQIAMO_SUBRQS, one_of(kRetainedRequests, 0), Figure::kSum},
    {MQIAMO_SUBRQS_FAILED, one_of(kRetainedRequests, 1), Figure::kSum},
    {MQIAMO_TOPIC_PUTS, kTopicPuts, Figure::kList, kTopicPut1s},
    {MQIAMO_TOPIC_PUTS_FAILED, kFailedTopicPuts, Figure::kSum},
    {MQIAMO_TOPIC_PUT1S, kTopicPut1s},
    {MQIAMO_TOPIC_PUT1S_FAILED, kFailedTopicPut1s, Figure::kSum},
    {MQIAMO64_TOPIC_PUT_BYTES, kTopicBytes, Figure::kLongList},
    {MQIAMO_PUBLISH_MSG_COUNT, kPublished},
    {MQIAMO64_PUBLISH_MSG_BYTES, kPublishedBytes, Figure::kLongList},
};

void add_figures(Event& event, const Tally& tally, std::span<const Figure> figures) {
  for (const auto& [selector, count, shape, part] : figures) {
    if (shape == Figure::kSum) {
      event.count(selector, tally.sum(count));
      continue;
    }
    PcfParameter list{shape == Figure::kList ? MQCFT_INTEGER_LIST : MQCFT_INTEGER64_LIST, selector};
    for (size_t i = 0; i < count.width; ++i) {
      const uint64_t value = tally.at(count, i) - (i < part.width ? tally.at(part, i) : 0);
      list.numbers.push_back(std::min<uint64_t>(value, shape == Figure::kList ? INT32_MAX : INT64_MAX));
    }
    event.add(std::move(list));
  }
}

struct QueueReport {
  Object definition;
  Gauge::Range depth;
  Tally tally;
};

void add_queue_report(Event& event, const QueueReport& report) {
  const auto& [queue, depth, tally] = report;
  PcfParameter time_us{MQCFT_INTEGER64_LIST, MQIAMO64_AVG_Q_TIME};
  for (size_t i = 0; i < kPair; ++i)
    time_us.numbers.push_back(tally.at(kQueueTimeMs, i) * 1000 / std::max<uint64_t>(tally.at(kGets, i), 1));
  event.group(MQGACF_Q_STATISTICS_DATA)
      .text(MQCA_Q_NAME, queue.name(), MQ_Q_NAME_LENGTH)
      .text(MQCA_CREATION_DATE, queue.text(MQCA_CREATION_DATE), MQ_DATE_LENGTH)
      .text(MQCA_CREATION_TIME, queue.text(MQCA_CREATION_TIME), MQ_TIME_LENGTH)
      .integer(MQIA_Q_TYPE, MQQT_LOCAL)
      .integer(MQIA_DEFINITION_TYPE, queue.number(MQIA_DEFINITION_TYPE))
      .count(MQIAMO_Q_MIN_DEPTH, depth.low)
      .count(MQIAMO_Q_MAX_DEPTH, depth.high)
      .add(std::move(time_us))
      .count(MQIAMO_MSGS_NOT_QUEUED, 0);  // Every message is queued, also for a get that waits.
  add_figures(event, tally, kMessageFigures);
}

}  // namespace

struct Statistics::Sweep {
  Interval interval;
  std::string last_name;
  std::vector<QueueReport> reports;
};

void Statistics::plan() {
  wakeup_.set_steady(clock_.steady_ms() +
                     int64_t{catalog_.queue_manager().number(MQIA_STATISTICS_INTERVAL)} * 1000);
}

void Statistics::on_defined(const Object& object, const Object* before) {
  if (before == nullptr) count_subscription(object, 1);
  if (object.type() != ObjectType::kQueueManager) return;
  if (before == nullptr) return plan();
  if (before->number(MQIA_STATISTICS_INTERVAL) != object.number(MQIA_STATISTICS_INTERVAL)) end_interval();
}

void Statistics::on_erasing(const Object& object) { count_subscription(object, -1); }

void Statistics::count_subscription(const Object& subscription, int step) {
  if (subscription.type() != ObjectType::kSubscription ||
      subscription.name() == subscription.kind().default_object)
    return;
  auto& gauges = activity_.subscriptions[is_durable(subscription)];
  gauges[0].add(step);
  gauges[subscription.number(MQIACF_SUB_TYPE) == MQSUBTYPE_API ? MQSUBTYPE_API : MQSUBTYPE_ADMIN].add(step);
  if (step < 0) activity_.tally.add(is_durable(subscription) ? kDurableUnsubscribes : kOtherUnsubscribes, 1);
}

void Statistics::end_interval() {
  const int64_t now_ms = clock_.wall_ms();
  const Interval interval{std::exchange(start_wall_ms_, now_ms), now_ms};
  plan();
  report_calls(interval);
  const auto sweep = std::make_shared<Sweep>(Sweep{interval});
  if (!report_queues(*sweep)) timers_.start([this, sweep] { return report_queues(*sweep); });
  for (const Listener& listener : listeners_) completions_.add(0, listener, Interval(interval));
}

void Statistics::report_calls(const Interval& interval) {
  const bool was_idle = activity_.tally == reported_;
  const Tally tally = activity_.tally.take_since(reported_);
  Event event = statistics_event(MQCMD_STATISTICS_MQI, catalog_, interval);
  event.count(MQIAMO_CONNS_MAX, activity_.connections.take(Gauge::kStatistics).high);
  add_figures(event, tally, kCallFigures);
  add_figures(event, tally, kMessageFigures);
  for (const bool durable : {true, false}) {
    PcfParameter highs{MQCFT_INTEGER_LIST, durable ? MQIAMO_SUB_DUR_HIGHWATER : MQIAMO_SUB_NDUR_HIGHWATER};
    PcfParameter lows{MQCFT_INTEGER_LIST, durable ? MQIAMO_SUB_DUR_LOWWATER : MQIAMO_SUB_NDUR_LOWWATER};
    for (Gauge& gauge : activity_.subscriptions[durable]) {
      const Gauge::Range range = gauge.take(Gauge::kStatistics);
      highs.numbers.push_back(range.high);
      lows.numbers.push_back(range.low);
    }
    event.add(std::move(highs)).add(std::move(lows));
  }
  if (!was_idle && catalog_.queue_manager().number(MQIA_STATISTICS_MQI) == MQMON_ON) sender_.raise(event);
}

bool Statistics::report_queues(Sweep& sweep) {
  const Queues::ByName& all = queues_.by_name();
  for (auto next = all.upper_bound(sweep.last_name); next != all.end(); ++next) {
    if (budget_.exhausted()) return false;
    budget_.spend_on_look();
    Queue& queue = *next->second;
    sweep.last_name = queue.name;
    Queue::Statistics& own = queue.statistics;
    own.depth.set(queue.messages.depth());
    const Gauge::Range depth = own.depth.take(Gauge::kStatistics);
    if (own.tally == own.reported) continue;
    Tally tally = own.tally.take_since(own.reported);
    // Its own statistics would keep it active for ever.
    if (!is_collected(catalog_, *queue.definition, MQIA_STATISTICS_Q) ||
        queue.name == Event(MQCMD_STATISTICS_Q).queue()) {
      continue;
    }
    budget_.spend_on_definition();
    sweep.reports.push_back({*queue.definition, depth, std::move(tally)});
    if (sweep.reports.size() == kMaxStatisticsGroups) send_queues(sweep);
  }
  if (!sweep.reports.empty()) send_queues(sweep);
  return true;
}

void Statistics::send_queues(Sweep& sweep) {
  Event event = statistics_event(MQCMD_STATISTICS_Q, catalog_, sweep.interval);
  event.count(MQIAMO_OBJECT_COUNT, sweep.reports.size());
  for (const QueueReport& report : std::exchange(sweep.reports, {})) add_queue_report(event, report);
  sender_.raise(event);
}

}  // namespace tenace::core
