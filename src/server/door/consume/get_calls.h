#pragma once

#include "server/door/consume/message_reader.h"

namespace tenace {

// MQGET, with the further replies by which Tenace's library reads ahead.
class GetCalls {
 public:
  GetCalls(Responder& responder, MessageReader& reader) : responder_(responder), reader_(reader) {}

  void serve(GetCall&& call);
  // Cuts the wait short, if the session's end or quiesce calls for that.
  void interrupt();
  bool under_way() const { return responder_.current() && responder_.current()->type == SegmentType::kGet; }

 private:
  void on_got(const GetReply& answer);

  Responder& responder_;
  MessageReader& reader_;
  GetCall call_;  // The last one, as it came.
  bool interrupted_ = false;
  bool reading_ahead_ = false;  // The call has had its first reply.
};

}  // namespace tenace
