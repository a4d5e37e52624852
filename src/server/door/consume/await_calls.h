#pragma once

#include <memory>
#include <vector>

#include "base/alarm.h"
#include "server/door/consume/message_reader.h"

namespace tenace {

// The call in which the dispatcher of Tenace's library waits until any of its consumers could get a message.
class AwaitCalls {
 public:
  AwaitCalls(Responder& responder, MessageReader& reader, Alarms& alarms)
      : responder_(responder), reader_(reader), alarms_(alarms) {}

  void serve(const AwaitCall& call);
  // A cancellation overtakes the calls that wait their turn, so it may be meant for an await among them.
  void cancel(bool await_is_queued);
  // Ends the wait, if there is one.
  void interrupt();
  void on_connection_ended();
  bool under_way() const { return waiting_; }

 private:
  Responder& responder_;
  MessageReader& reader_;
  Alarms& alarms_;
  std::unique_ptr<Alarm> time_limit_;  // Made at the first call.
  std::vector<HandleId> handles_;
  uint64_t number_ = 0;  // Tells this wait from earlier ones.
  bool waiting_ = false;
  bool next_is_cancelled_ = false;
};

}  // namespace tenace
