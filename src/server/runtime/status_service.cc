// The verb behind `tenace status`, and the file of last known counts.
#include "auth/authority.h"
#include "base/reason.h"
#include "engine/engine.h"
#include "server/runtime/census.h"
#include "server/services.h"

namespace tenace {
namespace {

constexpr int64_t kCensusIntervalMs = 1000;
constexpr int64_t kUnchangedCensusIntervalMs = 60'000;

class StatusService final : public Service {
 public:
  StatusService(Engine& engine, const QueueManagerPaths& paths, const Clock& clock, Alarms& alarms,
                Executor& executor, ControlVerbs& verbs)
      : engine_(engine), paths_(paths), clock_(clock), executor_(executor), alarm_(alarms.make_alarm()) {
    verbs.add("status", [this](const ControlRequest& request, const ControlDone& done) {
      done(report(request.principal));
    });
  }

  Status start() override {
    // At once, so that another crash does not report the last run's losses again.
    saved_ = count_now().without_empty_queues();
    save_census(saved_, paths_.last_status());
    count_later();
    return {};
  }

  void stop() override { alarm_->cancel(); }
  bool stopped() const override { return !saving_; }

 private:
  Census count_now() const { return take_census(engine_, clock_.wall_ms()); }

  void count_later() {
    alarm_->start(kCensusIntervalMs, [this] {
      save_if_due();
      count_later();
    });
  }

  void save_if_due() {
    if (saving_) return;
    Census census = count_now().without_empty_queues();
    if (census.queues == saved_.queues && census.wall_ms - saved_.wall_ms < kUnchangedCensusIntervalMs)
      return;
    saved_ = census;
    saving_ = true;
    executor_.run(
        Lane::kBackground,
        [census = std::move(census), path = paths_.last_status()] { save_census(census, path); },
        [this] { saving_ = false; });
  }

  ControlReply report(const Principal& principal) const {
    Engine& engine = engine_;
    const Status allowed =
        engine.authorize(principal, ObjectType::kQueueManager, engine.catalog().name(), kDisplayRight);
    if (!allowed.ok()) return {allowed.reason(), allowed.error().text, {}};

    Census census = count_now();
    census.exact = true;
    std::erase_if(census.queues, [&](const QueueCount& queue) {
      return !check_authority(engine.catalog(), principal, {ObjectType::kQueue, queue.name, kDisplayRight})
                  .ok();
    });
    Json failures = Json::array();
    for (const auto& [reason, count] : engine.counters().failed_calls) {
      failures.push(Json::object({{"reason", reason}, {"name", reason_name(reason)}, {"count", count}}));
    }
    Json json = census_to_json(census);
    json.set("connections", engine.application_connection_count()).set("failed_calls", std::move(failures));
    return {MQRC_NONE, json.dump(), {}};
  }

  Engine& engine_;
  const QueueManagerPaths& paths_;
  const Clock& clock_;
  Executor& executor_;
  const std::unique_ptr<Alarm> alarm_;
  Census saved_;
  bool saving_ = false;
};

}  // namespace

std::unique_ptr<Service> make_status_service(Engine& engine, const QueueManagerPaths& paths,
                                             const Clock& clock, Alarms& alarms, Executor& executor,
                                             ControlVerbs& verbs) {
  return std::make_unique<StatusService>(engine, paths, clock, alarms, executor, verbs);
}

}  // namespace tenace
