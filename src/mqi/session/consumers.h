#pragma once

#include <map>
#include <optional>

#include "mqi/call_result.h"

namespace tenace {

class MqiSession;

// The callbacks that MQCB registered on one connection, and the dispatcher that MQCTL starts. All of it is
// for the thread inside the session's gate. A callback may change any registration, its own too.
class Consumers {
 public:
  explicit Consumers(MqiSession& session) : session_(session) {}

  // Registering again replaces.
  void add(MQHOBJ object, const MQCBD& callback, const MQMD& md, const MQGMO& gmo);
  void set_event_handler(const MQCBD& callback);
  // `object` is MQHO_NONE for the event handler. Both fail with 2448.
  Status remove(MQHOBJ object);
  Status set_suspended(MQHOBJ object, bool suspended);
  void remove_all();
  bool any_registered() const { return !consumers_.empty() || event_handler_; }
  bool any_active() const;

  void set_control_options(const MQCTLO& options) { control_ = options; }
  // Delivers until MQCTL stops it. It is called outside the gate, after Gate::start(). With `borrowed_thread`
  // (MQOP_START_WAIT) it also returns on a suspension, and when no consumer is left.
  CallResult dispatch(bool borrowed_thread);

  // Tells the event handler, if there is one.
  void announce(const CallResult& event, int32_t reconnect_delay_ms = 0);

 private:
  struct Consumer {
    MQCBD callback;
    MQMD md;
    MQGMO gmo;
    bool suspended = false;
    bool started = false;
    bool dry = false;        // Its latest get found nothing.
    bool inhibited = false;  // Its latest get gave 2016.
    // When to tell it that no message has come.
    std::optional<int64_t> deadline_ms;
  };

  // One get and its callback, or one wait. An error ends delivery.
  Status step();
  Status consume(MQHOBJ object);
  Status await_messages();
  void report_failed_get(MQHOBJ object, const CallResult& failure);
  void report_end(const Error& cause);
  void stop_all();
  static void restart_wait(Consumer& consumer, bool after_message);

  MQCBC context_for(const MQCBD& callback, MQHOBJ object, int32_t call_type, const CallResult& outcome) const;
  void invoke(const MQCBD& callback, MQCBC context, MQMD* md = nullptr, MQGMO* gmo = nullptr,
              void* data = nullptr);
  // A call that the callback gets only if it has that MQCBDO_* option.
  void notify(MQCBD callback, MQHOBJ object, int32_t option, int32_t call_type);

  MqiSession& session_;
  std::map<MQHOBJ, Consumer> consumers_;
  std::optional<MQCBD> event_handler_;
  MQCTLO control_ = {MQCTLO_DEFAULT};
  MQHOBJ latest_ = 0;  // Consumers take turns.
};

}  // namespace tenace
