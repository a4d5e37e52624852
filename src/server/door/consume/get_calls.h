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
  void get_next();
  void on_got(const GetReply& answer);
  void read_plain_messages_ahead();

  Responder& responder_;
  MessageReader& reader_;
  GetCall call_;  // The last one, as it came.
  bool interrupted_ = false;
};

}  // namespace tenace
