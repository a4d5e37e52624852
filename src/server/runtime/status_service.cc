// The verb behind `tenace status`, and the file of last known counts.
#include "auth/authority.h"
#include "base/reason.h"
#include "engine/engine.h"
#include "net/event_loop.h"
#include "server/context.h"
#include "server/runtime/census.h"

namespace tenace {
namespace {

constexpr int64_t kCensusIntervalMs = 1000;
constexpr int64_t kUnchangedCensusIntervalMs = 60'000;

class StatusService final : public Service {
 public:
  explicit StatusService(Context& context) : context_(context), timer_(context.loop) {
    context.verbs.add("status", [this](const ControlRequest& request, const ControlDone& done) {
      done(report(request.principal));
    });
  }

  Status start() override {
    // At once, so that another crash does not report the last run's losses again.
    saved_ = count_now().without_empty_queues();
    save_census(saved_, context_.paths.last_status());
    count_later();
    return {};
  }

  void stop() override { timer_.cancel(); }
  bool stopped() const override { return !saving_; }

 private:
  Census count_now() const { return take_census(context_.engine, context_.clock.wall_ms()); }

  void count_later() {
    timer_.start(kCensusIntervalMs, [this] {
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
    context_.executor.run(
        Lane::kBackground,
        [census = std::move(census), path = context_.paths.last_status()] { save_census(census, path); },
        [this] { saving_ = false; });
  }

  ControlReply report(const Principal& principal) const {
    Engine& engine = context_.engine;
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

  Context& context_;
  Timer timer_;
  Census saved_;
  bool saving_ = false;
};

}  // namespace

std::unique_ptr<Service> make_status_service(Context& context) {
  return std::make_unique<StatusService>(context);
}

}  // namespace tenace
