#include "server/runtime/runtime.h"

#include <unistd.h>

#include <csignal>
#include <utility>

#include "auth/rights.h"
#include "server/leader/leader.h"
#include "server/runtime/error_log.h"
#include "server/runtime/instance_lock.h"
#include "server/runtime/lifecycle.h"
#include "server/runtime/service_manager.h"

namespace tenace {
namespace {

// Services do not announce that they have stopped, so a stop looks this often.
constexpr int64_t kStopPollMs = 20;

bool hangups_are_ignored() {
  struct sigaction current{};
  return sigaction(SIGHUP, nullptr, &current) == 0 && current.sa_handler == SIG_IGN;
}

// The life of the process: a node that follows and leads in turn, until it is stopped. A lone queue manager
// leads from start to end.
class Runtime {
 public:
  Runtime(const ServeOptions& options, InstanceLock& lock, ErrorLog& log, Node& node)
      : options_(options), lock_(lock), log_(log), node_(node), escalation_(node.loop()) {}

  Status run() {
    node_.loop().on_signal(SIGTERM, [this] { stop_for_signal(); });
    node_.loop().on_signal(SIGINT, [this] { stop_for_signal(); });
    if (!hangups_are_ignored()) node_.loop().on_signal(SIGHUP, [this] { stop_for_signal(); });
    if (grouped()) {
      TENACE_ASSIGN(initial_objects_, read_initial_objects(node_.paths()));
    }

    Status served;
    while (served.ok() && !stopping()) {
      if (grouped()) served = follow();
      if (served.ok() && !stopping()) served = lead();
    }
    if (!has_run_) return served;
    begin_stop(served.ok() ? state_ : RunState::kEndingImmediately);
    TENACE_TRY(finish_stop());
    return served;
  }

 private:
  bool grouped() const { return node_.group() != nullptr; }
  bool stopping() const { return state_ > RunState::kRunning; }
  bool stops_cleanly() const { return state_ != RunState::kEndingPreemptively; }
  std::string title() const { return "Tenace queue manager '" + node_.paths().name + "'"; }
  static std::string process() { return "version " TENACE_VERSION ", process " + std::to_string(getpid()); }

  void advance_to(RunState state) {
    state_ = state;
    lock_.advance_to(state);
  }

  // From here on, an end that is not recorded is a crash.
  void record_run() {
    if (!std::exchange(has_run_, true)) lock_.record_end(RunState::kEndedUnexpectedly);
  }

  void announce_start(const std::function<void()>& tell_caller) {
    const bool first = state_ == RunState::kStarting;
    advance_to(RunState::kRunning);
    if (first) notify_service_manager("READY=1", log_);
    tell_caller();
    if (first && options_.detached) log_.capture_stderr();
  }

  // Returns when this instance may serve, or is to stop.
  Status follow() {
    const std::unique_ptr<Service> stand_in =
        options_.while_replica ? options_.while_replica(node_) : nullptr;
    if (stand_in) TENACE_TRY(stand_in->start());
    lock_.mark_replica(true);
    if (!has_run_) {
      record_run();
      log_.info("TEN9007", "Instance " + node_.status().instance + " of " + title() +
                               " started as a replica, " + process() + ".");
      announce_start([this] {
        if (options_.on_joined) options_.on_joined();
      });
    }
    node_.run_until(nullptr, [this] { return stopping() || node_.replica().serving(); });
    return {};
  }

  // Returns when this instance is deposed, or has stopped serving.
  Status lead() {
    node_.announce_recovery();
    if (!node_.replica().serving()) {
      node_.end_recovery();
      return {};
    }
    Leader leader(node_, options_);
    const bool crashed = !grouped() && lock_.last_end() == RunState::kEndedUnexpectedly;
    TENACE_ASSIGN(const auto report, leader.recover(initial_objects_, crashed));
    node_.end_recovery();
    record_run();
    leader_ = &leader;
    Status status = serve(leader, report);
    leader_ = nullptr;
    node_.set_active(false);
    if (leader.leading().deposed()) {
      lock_.mark_replica(true);
      log_.warning("TEN9008",
                   "This instance is no longer the active one. Its connections are broken, and the " +
                       count_of(leader.census().lost_by_crash(), "non-persistent message") +
                       " that it held are purged.");
      return {};
    }
    return status;
  }

  Status serve(Leader& leader, const std::vector<ReportLine>& report) {
    Status started = leader.start([this](ControlVerbs& verbs) { add_verbs(verbs); });
    if (leader.leading().deposed()) return {};
    if (!started.ok()) {
      leader.invite_reconnection();
      begin_stop(RunState::kEndingImmediately);
    } else if (!stopping()) {
      log_.info("AMQ8003",
                title() + (grouped() ? " is active on this instance, " : " started, ") + process() + ".");
      leader.announce_ready();
      node_.set_active(true);
      lock_.mark_replica(false);
      announce_start([&] {
        if (options_.on_ready) options_.on_ready(report);
      });
    }
    leader.leading().run_until(
        [&] { return stopping() && (!stops_cleanly() || leader.step_stop(state_ == RunState::kQuiescing)); },
        [this] { return stopping() ? system_clock().steady_ms() + kStopPollMs : INT64_MAX; });
    if (!stopping()) return {};
    escalation_.cancel();
    const Status stopped = leader.finish_stop(stops_cleanly());
    has_run_ = stopped.ok();
    return stopped.ok() ? started : stopped;
  }

  void add_verbs(ControlVerbs& verbs) {
    verbs.add("state", [this](const ControlRequest&, const ControlDone& done) {
      done({MQRC_NONE, std::string(state_name(state_)), {}});
    });
    verbs.add("stop",
              [this](const ControlRequest& request, const ControlDone& done) { answer_stop(request, done); });
  }

  void answer_stop(const ControlRequest& request, const ControlDone& done) {
    const Status allowed = leader_->leading().engine().authorize(request.principal, ObjectType::kQueueManager,
                                                                 node_.paths().name, kControlRight);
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
    if (args[2] == "reconnect") leader_->invite_reconnection();
    // The answer comes first, because the stop closes the door that it leaves by.
    if (wanted == RunState::kQuiescing) begin_stop(wanted);
    done({MQRC_NONE, describe_coming_loss(leader_->census(), wanted != RunState::kEndingPreemptively), {}});
    begin_stop(wanted);
    if (seconds > 0) escalate_after(seconds * 1000);
  }

  void stop_for_signal() {
    log_.info("TEN5006", "A signal asked for a stop.");
    if (leader_ != nullptr) leader_->invite_reconnection();
    // In a group, waiting for applications only keeps them from the next instance.
    if (std::exchange(signalled_, true) || grouped()) return begin_stop(RunState::kEndingImmediately);
    begin_stop(RunState::kQuiescing);
    escalate_after(kSignalQuiesceMs);
  }

  void escalate_after(int64_t delay_ms) {
    escalation_.start(delay_ms, [this] { begin_stop(RunState::kEndingImmediately); });
  }

  // A stop can become more urgent, never less.
  void begin_stop(RunState state) {
    if (state <= state_) return;
    const bool first = !stopping();
    advance_to(state);
    if (!first) return;
    notify_service_manager("STOPPING=1", log_);
    log_.info("AMQ8156",
              title() + " is ending." +
                  (leader_ != nullptr ? " " + describe_coming_loss(leader_->census(), stops_cleanly()) : ""));
    if (leader_ != nullptr && state == RunState::kQuiescing) leader_->quiesce();
  }

  Status finish_stop() {
    escalation_.cancel();
    if (stops_cleanly()) TENACE_TRY(node_.close());
    node_.halt();
    lock_.record_end(!stops_cleanly()                 ? RunState::kEndedPreemptively
                     : state_ == RunState::kQuiescing ? RunState::kEndedNormally
                                                      : RunState::kEndedImmediately);
    log_.info("AMQ8004", title() + " ended.");
    return {};
  }

  const ServeOptions& options_;
  InstanceLock& lock_;
  ErrorLog& log_;
  Node& node_;
  std::vector<Object> initial_objects_;
  Leader* leader_ = nullptr;  // While it leads.
  RunState state_ = RunState::kStarting;
  Timer escalation_;
  bool has_run_ = false;  // The store is open and sound, so there is something to stop.
  bool signalled_ = false;
};

Status run_node(const QueueManagerPaths& paths, ServeOptions options, InstanceLock& lock, ErrorLog& log) {
  TENACE_ASSIGN(QmIni ini, read_qm_ini(paths));
  for (const std::string& warning : ini.warnings) log.warning("TEN5001", warning + ".");
  options.token_issuers = std::move(ini.token_issuers);
  options.automatic = std::move(ini.automatic);
  TENACE_ASSIGN(const auto node, Node::open(paths, log, {std::move(ini.group), options.body_cache_bytes}));
  return Runtime(options, lock, log, *node).run();
}

}  // namespace

Status serve_queue_manager(const QueueManagerPaths& paths, const ServeOptions& options) {
  std::signal(SIGPIPE, SIG_IGN);
  TENACE_ASSIGN(InstanceLock lock, InstanceLock::acquire(paths, RunState::kStarting));
  ErrorLog log(paths.errors(), system_clock());
  log.echo_to_stderr(!options.detached);
  if (options.json_log) log.write_json(paths.name);

  const Status status = run_node(paths, options, lock, log);
  if (!status.ok()) {
    log.echo_to_stderr(false);  // The caller reports it there.
    log.error("AMQ8101", status.error().text);
    if (lock.last_end() == RunState::kEndedUnexpectedly)
      lock.record_end(RunState::kEndedUnexpectedly, status.error().text);
  }
  return status;
}

}  // namespace tenace
