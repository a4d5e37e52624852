#include "server/runtime/runtime.h"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <utility>

#include "auth/rights.h"
#include "server/parts.h"
#include "server/runtime/error_log.h"
#include "server/runtime/host.h"
#include "server/runtime/instance_lock.h"
#include "server/runtime/start_scripts.h"

namespace tenace {
namespace {

// Services do not announce that they have stopped, so a stop looks this often.
constexpr int64_t kStopPollMs = 20;

bool hangups_are_ignored() {
  struct sigaction current{};
  return sigaction(SIGHUP, nullptr, &current) == 0 && current.sa_handler == SIG_IGN;
}

class Runtime {
 public:
  Runtime(const QueueManagerPaths& paths, const ServeOptions& options, InstanceLock& lock, ErrorLog& log,
          Host& host)
      : options_(options),
        lock_(lock),
        log_(log),
        host_(host),
        paths_(paths),
        loop_(host.loop()),
        engine_(host.engine()),
        escalation_(host.loop()) {}

  ~Runtime() { host_.halt(); }

  Status run() {
    loop_.on_signal(SIGTERM, [this] { stop_for_signal(); });
    loop_.on_signal(SIGINT, [this] { stop_for_signal(); });
    if (!hangups_are_ignored()) loop_.on_signal(SIGHUP, [this] { stop_for_signal(); });

    TENACE_ASSIGN(const auto report, recover());
    Status started = start_services();
    if (!started.ok()) {
      begin_stop(RunState::kEndingImmediately);
    } else if (state_ == RunState::kStarting) {
      announce_ready(report);
    }
    run_engine_until(
        loop_, engine_, [this] { return step_stop(); },
        [this] { return state_ > RunState::kRunning ? now_ms() + kStopPollMs : INT64_MAX; });
    TENACE_TRY(finish_stop());
    return started;
  }

 private:
  int64_t now_ms() const { return system_clock().steady_ms(); }
  Census census() const { return take_census(engine_, system_clock().wall_ms()); }
  std::string title() const { return "Tenace queue manager '" + paths_.name + "'"; }

  void advance_to(RunState state) {
    state_ = state;
    lock_.advance_to(state);
  }

  Result<std::vector<ReportLine>> recover() {
    TENACE_ASSIGN(const auto recovered, engine_.recover());
    if (engine_.catalog().name() != paths_.name) {
      TENACE_TRY(host_.close());
      return Error{MQRC_UNEXPECTED_ERROR, paths_.store() + " belongs to queue manager " +
                                              engine_.catalog().name() + ": give the folder that name"};
    }
    const bool crashed = lock_.last_end() == RunState::kEndedUnexpectedly;
    lock_.record_end(RunState::kEndedUnexpectedly);
    std::vector<ReportLine> report =
        restart_report(recovered, load_census(paths_.last_status()), crashed, system_clock().wall_ms());
    for (const ReportLine& line : report) {
      line.warning ? log_.warning(line.id, line.text) : log_.info(line.id, line.text);
    }
    return report;
  }

  Status start_services() {
    TENACE_ASSIGN(const DoorLimits limits, door_limits(raise_descriptor_limit()));
    parts_.emplace(Foundation{paths_, loop_, engine_, host_.store(), host_.executor(), system_clock(),
                              system_random(), log_, options_.start_services, options_.allow_services},
                   limits);
    parts_->verbs().add("state", [this](const ControlRequest&, const ControlDone& done) {
      done({MQRC_NONE, std::string(state_name(state_)), {}});
    });
    parts_->verbs().add("stop", [this](const ControlRequest& request, const ControlDone& done) {
      answer_stop(request, done);
    });
    for (const auto& factory : options_.more_services) parts_->add(factory(*parts_));
    TENACE_TRY(parts_->start());
    const StartingManager starting{parts_->manager(), loop_};
    if (const Status applied = apply_configured_scripts(starting, paths_); !applied.ok()) {
      // As in IBM MQ, the queue manager starts all the same.
      log_.error("TEN5010", "Not all of the MQSC named by crtmqm -ic was applied: " + applied.error().text);
    }
    return options_.after_start ? options_.after_start(starting) : Status();
  }

  void announce_ready(const std::vector<ReportLine>& report) {
    advance_to(RunState::kRunning);
    log_.info("AMQ8003",
              title() + " started, version " TENACE_VERSION ", process " + std::to_string(getpid()) + ".");
    parts_->ready();
    if (options_.on_ready) options_.on_ready(report);
    if (options_.detached) log_.capture_stderr();
  }

  void answer_stop(const ControlRequest& request, const ControlDone& done) {
    const Status allowed =
        engine_.authorize(request.principal, ObjectType::kQueueManager, paths_.name, kControlRight);
    if (!allowed.ok()) return done({allowed.reason(), allowed.error().text, {}});

    std::vector<std::string> args = request.args;
    args.resize(3);
    const int64_t seconds = parse_integer(args[1]).value_or(-1);
    if ((args[0] != kStopControlled && args[0] != kStopImmediate && args[0] != kStopPreemptive) ||
        seconds < 0 || seconds > kMaxStopSeconds) {
      return done({MQRC_OPTIONS_ERROR, "A stop needs a mode and a time limit.", {}});
    }
    const RunState wanted = args[0] == kStopControlled  ? RunState::kQuiescing
                            : args[0] == kStopImmediate ? RunState::kEndingImmediately
                                                        : RunState::kEndingPreemptively;
    log_.info("TEN5006", "User " + request.principal.user + " asked for a stop (" + args[0] + ").");
    if (args[2] == "reconnect") parts_->invite_reconnection();
    // The answer comes first, because the stop closes the door that it leaves by.
    if (wanted == RunState::kQuiescing) begin_stop(wanted);
    done({MQRC_NONE, describe_coming_loss(census(), wanted != RunState::kEndingPreemptively), {}});
    begin_stop(wanted);
    if (seconds > 0) escalate_after(seconds * 1000);
  }

  void stop_for_signal() {
    log_.info("TEN5006", "A signal asked for a stop.");
    if (std::exchange(signalled_, true)) return begin_stop(RunState::kEndingImmediately);
    if (parts_) parts_->invite_reconnection();
    begin_stop(RunState::kQuiescing);
    escalate_after(kSignalQuiesceMs);
  }

  void escalate_after(int64_t delay_ms) {
    escalation_.start(delay_ms, [this] { begin_stop(RunState::kEndingImmediately); });
  }

  // A stop can become more urgent, never less.
  void begin_stop(RunState state) {
    if (state <= state_) return;
    const bool first = state_ <= RunState::kRunning;
    advance_to(state);
    if (!first) return;
    log_.info("AMQ8156", title() + " is ending. " +
                             describe_coming_loss(census(), state != RunState::kEndingPreemptively));
    if (state != RunState::kQuiescing) return;
    engine_.quiesce();
    parts_->quiesce();
  }

  // True once the services have stopped.
  bool step_stop() {
    if (state_ <= RunState::kRunning) return false;
    if (state_ == RunState::kEndingPreemptively || !parts_) return true;
    if (!stop_deadline_ms_) {
      if (state_ == RunState::kQuiescing &&
          (engine_.application_connection_count() > 0 || !parts_->quiesced())) {
        return false;
      }
      stop_deadline_ms_ = now_ms() + kStopLimitMs;
      parts_->stop();
    }
    return parts_->stopped() || now_ms() >= *stop_deadline_ms_;
  }

  Status finish_stop() {
    escalation_.cancel();
    const bool preemptive = state_ == RunState::kEndingPreemptively;
    if (!preemptive) host_.drain();
    Census last = census();
    last.exact = true;
    if (!preemptive) TENACE_TRY(host_.close());
    host_.halt();
    save_census(last, paths_.last_status());
    lock_.record_end(preemptive                       ? RunState::kEndedPreemptively
                     : state_ == RunState::kQuiescing ? RunState::kEndedNormally
                                                      : RunState::kEndedImmediately);
    log_.info("AMQ8004", title() + " ended.");
    return {};
  }

  const ServeOptions& options_;
  InstanceLock& lock_;
  ErrorLog& log_;
  Host& host_;
  const QueueManagerPaths& paths_;
  EventLoop& loop_;
  Engine& engine_;
  std::optional<Parts> parts_;  // None until recovery is over.
  RunState state_ = RunState::kStarting;
  Timer escalation_;
  bool signalled_ = false;
  std::optional<int64_t> stop_deadline_ms_;  // Set once the services were told to stop.
};

}  // namespace

Status serve_queue_manager(const QueueManagerPaths& paths, const ServeOptions& options) {
  std::signal(SIGPIPE, SIG_IGN);
  TENACE_ASSIGN(InstanceLock lock, InstanceLock::acquire(paths, RunState::kStarting));
  ErrorLog log(paths.errors(), system_clock());
  log.echo_to_stderr(!options.detached);
  if (options.json_log) log.write_json(paths.name);

  Host host(paths, log, options.body_cache_bytes);
  const Status status = Runtime(paths, options, lock, log, host).run();
  if (!status.ok()) {
    log.echo_to_stderr(false);  // The caller reports it there.
    log.error("AMQ8101", status.error().text);
  }
  return status;
}

}  // namespace tenace
