#include "server/leader/leader.h"

#include "server/runtime/start_scripts.h"

namespace tenace {
namespace {

constexpr int64_t kCensusIntervalMs = 1000;
constexpr size_t kQueuesCountedTogether = 2000;
constexpr int64_t kUnchangedCensusIntervalMs = 60'000;

}  // namespace

Leader::Leader(Node& node, const ServeOptions& options)
    : node_(node), options_(options), leading_(node), census_timer_(node.loop()) {}

Leader::~Leader() {
  const bool deposed = leading_.deposed();
  leading_.detach();
  if (parts_ && deposed) parts_->abandon();
}

Result<std::vector<ReportLine>> Leader::recover(const std::vector<Object>& initial, bool crashed) {
  Engine& engine = leading_.engine();
  TENACE_ASSIGN(const auto recovered, engine.recover(initial));
  if (engine.catalog().name() != node_.paths().name) {
    TENACE_TRY(leading_.close());
    return Error{MQRC_UNEXPECTED_ERROR, node_.paths().store() + " belongs to queue manager " +
                                            engine.catalog().name() + ": give the folder that name"};
  }
  std::vector<ReportLine> report =
      restart_report(recovered, node_.last_census().get(), crashed, system_clock().wall_ms());
  if (auto doubts = report_doubts(engine, system_clock().wall_ms())) report.push_back(std::move(*doubts));
  for (const ReportLine& line : report) {
    line.warning ? node_.logger().warning(line.id, line.text) : node_.logger().info(line.id, line.text);
  }
  // At once, so that another crash does not report the same losses again.
  node_.publish_census(census());
  node_.last_census().save_now();
  count_later();
  return report;
}

Status Leader::start(const std::function<void(ControlVerbs&)>& add_verbs) {
  TENACE_ASSIGN(const DoorLimits limits, door_limits(raise_descriptor_limit()));
  std::function<bool()> deposed;
  if (node_.group() != nullptr) deposed = [this] { return !node_.replica().serving(); };
  parts_.emplace(Foundation{node_.paths(), node_.loop(), leading_.engine(), leading_.store(),
                            node_.executor(), system_clock(), system_random(), node_.logger(),
                            options_.start_services, options_.allow_services, node_.group(), deposed},
                 limits, options_.token_issuers);
  if (options_.automatic.cluster) parts_->set_uniform_cluster(options_.automatic.cluster->name);
  add_verbs(parts_->verbs());
  for (const auto& factory : options_.more_services) parts_->add(factory(*parts_));
  TENACE_TRY(parts_->start());
  const StartingManager starting{parts_->manager(),
                                 [this](const auto& finished) { return leading_.run_until(finished); }};
  if (const Status applied = apply_configured_scripts(starting, node_.paths(), options_.automatic);
      !applied.ok()) {
    // As in IBM MQ, the queue manager starts all the same.
    node_.logger().error(
        "TEN5010",
        "Not all of the MQSC for every start (crtmqm -ic, or qm.ini) was applied: " + applied.error().text);
  }
  return options_.after_start ? options_.after_start(starting) : Status();
}

void Leader::announce_ready() { parts_->ready(); }

CensusTaker Leader::begin_census() {
  return {leading_.engine(), WhichQueues::kOccupied, system_clock().wall_ms(), node_.group() != nullptr};
}

Census Leader::census() {
  CensusTaker taker = begin_census();
  taker.count(SIZE_MAX);
  return taker.take();
}

void Leader::count_later() {
  census_timer_.start(kCensusIntervalMs, [this] {
    count_some();
    count_later();
  });
}

void Leader::count_some() {
  if (!counting_) counting_.emplace(begin_census());
  if (counting_->count(kQueuesCountedTogether)) return;
  const Census now = counting_->take().without_empty_queues();
  counting_.reset();
  const Census& last = *node_.last_census().get();
  if (!leading_.deposed() &&
      (now.queues != last.queues || now.wall_ms - last.wall_ms >= kUnchangedCensusIntervalMs))
    node_.publish_census(now);
}

void Leader::invite_reconnection() {
  if (parts_) parts_->invite_reconnection();
}

void Leader::quiesce() {
  leading_.engine().quiesce();
  if (parts_) parts_->quiesce();
}

bool Leader::step_stop(bool patient) {
  if (!parts_) return true;
  const int64_t now_ms = system_clock().steady_ms();
  if (!stop_deadline_ms_) {
    if (patient && (leading_.engine().application_connection_count() > 0 || !parts_->quiesced()))
      return false;
    stop_deadline_ms_ = now_ms + kStopLimitMs;
    parts_->stop();
  }
  return parts_->stopped() || now_ms >= *stop_deadline_ms_;
}

Status Leader::finish_stop(bool clean) {
  census_timer_.cancel();
  if (clean) leading_.drain();
  if (leading_.deposed()) return {};
  Census last = census();
  last.exact = true;
  if (clean) TENACE_TRY(leading_.close());
  node_.publish_census(last);
  return {};
}

}  // namespace tenace
