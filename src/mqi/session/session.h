#pragma once

#include <functional>
#include <map>
#include <memory>

#include "mqi/call_result.h"
#include "mqi/session/async_puts.h"
#include "mqi/session/consumers.h"
#include "mqi/session/gate.h"
#include "mqi/session/read_ahead.h"
#include "mqi/xa/switch_call.h"

namespace tenace {

// An object handle. The application's number for it stays the same over a reconnection, and the queue
// manager's does not.
struct OpenObject {
  OpenCall opened;  // The reply. Its `handle` is the queue manager's.
  // Opens it again on a new link, and updates `opened.handle`.
  std::function<Status(Link&, OpenObject&)> reopen;
  ReadAhead read_ahead;
  std::vector<MQHOBJ> members;  // Of a distribution list, which the queue manager does not know.
  bool quiesced = false;        // By MQCO_QUIESCE: only what was read ahead can still be got.
};

// What a call means for the unit of work, and so what a lost connection means for the call.
enum class CallEffect : uint8_t {
  kRepeatable,
  kJoinsWork,  // Repeatable too, unless earlier work was lost.
  kFinal,      // Once sent, it may have happened: a commit, or a persistent put outside syncpoint.
};

// A transaction manager's hold on a connection, from xa_open to xa_close.
struct Coordination {
  int manager_id = 0;
  std::optional<Registry> registry;  // For dynamic registration.
  bool has_application = false;      // Between its MQCONN and its MQDISC.
  std::optional<xa::Xid> branch;     // The one that calls under syncpoint now join.
};

// The state behind an MQHCONN. Only the thread that is inside the gate may use the rest.
class MqiSession {
 public:
  MqiSession(MQHCONN handle, ConnectPlan plan, std::unique_ptr<Link> link, Reconnect reconnect);

  MQHCONN handle() const { return handle_; }
  const ConnectPlan& plan() const { return plan_; }
  bool reconnects() const { return reconnect_ != Reconnect::kNever; }
  // Whether the link is alive. The thread need not be inside the gate.
  bool is_usable();
  Gate& gate() { return gate_; }
  Link& link() { return *link_; }
  AsyncPuts& async_puts() { return async_puts_; }
  Consumers& consumers() { return consumers_; }

  // Shared, because a callback that runs during a call may close the object.
  Result<std::shared_ptr<OpenObject>> find_object(MQHOBJ handle);
  MQHOBJ add_object(OpenObject object);
  void remove_object(MQHOBJ handle) { objects_.erase(handle); }

  // Makes `call` its reply, reconnecting on the way if that was asked for.
  template <typename AnyCall>
  CallResult call(AnyCall& call, const OpenObject* object = nullptr,
                  CallEffect effect = CallEffect::kRepeatable) {
    const auto attempt = [&]() -> Status {
      TENACE_TRY(async_puts_.settle(*link_));
      if (object != nullptr) call.handle = object->opened.handle;
      return link_->exchange(call);
    };
    return perform(effect, attempt, call);
  }
  // The general form: `attempt` fails only if the link does, and leaves the outcome in `reply`.
  CallResult perform(CallEffect effect, const std::function<Status()>& attempt, const CallHeader& reply);

  void note_work() { work_open_ = true; }
  bool has_work() const { return work_open_ || work_lost_; }
  CallResult begin();
  CallResult commit();
  CallResult backout();
  CallResult disconnect();

  // Only the thread that made the connection may use these, and the last two only while it is coordinated.
  std::optional<Coordination>& coordination() { return coordination_; }
  xa::Reply xa(xa::Request request);
  // MQDISC, which closes the application's objects and leaves the connection to the transaction manager.
  CallResult dismiss_application();

  // How the latest reconnection stands, for MQSTAT.
  Reason reconnection_state() const { return reconnection_state_; }
  Reason reconnection_error() const { return reconnection_error_; }

 private:
  Status ensure_connected();
  Status reconnect();
  Status try_to_reconnect(int64_t reach_ms);
  // Whether the unit of work can only be backed out. Asking ends it.
  bool take_work_doomed();
  bool is_in_branch() const { return coordination_ && coordination_->branch; }
  // With dynamic registration, starts the transaction manager's branch unless that is done.
  Status register_work();

  const MQHCONN handle_;
  const ConnectPlan plan_;
  Gate gate_;
  std::unique_ptr<Link> link_;
  std::map<MQHOBJ, std::shared_ptr<OpenObject>> objects_;
  AsyncPuts async_puts_;
  Consumers consumers_{*this};
  std::optional<Coordination> coordination_;

  Reconnect reconnect_;
  const std::string queue_manager_id_;
  bool work_open_ = false;
  bool work_lost_ = false;
  Reason reconnection_state_ = MQRC_NONE;
  Reason reconnection_error_ = MQRC_NONE;
};

}  // namespace tenace
