#include "server/door/consume/get_calls.h"

#include "server/door/calls/call_rules.h"
#include "server/door/calls/translation.h"
#include "server/door/session.h"

namespace tenace {

void GetCalls::serve(GetCall&& call) {
  call_ = std::move(call);
  interrupted_ = reading_ahead_ = false;
  GetRequest request = get_request(call_);
  if (const Status allowed = reader_.check(request); !allowed.ok()) {
    if (call_.extras) call_.extras->read_ahead = 0;
    return responder_.fail(call_, allowed.error());
  }
  if (call_.extras && call_.extras->read_ahead > 1) {
    request.credit = static_cast<uint32_t>(call_.extras->read_ahead);
    request.may_take = [this] {
      return !reading_ahead_ || (responder_.attached() && responder_.session().may_start_calls());
    };
  } else {
    request.hold_above = kMaxUnheldMessageBytes;
  }
  reader_.get(call_.handle, std::move(request), [this](const GetReply& answer) { on_got(answer); });
}

void GetCalls::on_got(const GetReply& answer) {
  const SocketSession& session = responder_.session();
  GetCall call = call_;
  take_get_reply(call, answer);
  if (answer.more) {
    reading_ahead_ = true;
    return responder_.send_reply(call);
  }
  if (call.extras) call.extras->read_ahead = 0;
  if (reading_ahead_ && !answer.message && !call.failed())
    call.fail({MQRC_NO_MSG_AVAILABLE, "the socket has enough to send"});
  // "No message" would be untrue of a wait that was cut short.
  if (interrupted_ && call.reason == MQRC_NO_MSG_AVAILABLE) {
    if (session.ending()) return responder_.finish();
    call.fail(check_quiescing(session, true).error());
  }
  const bool to_tenace = session.proposal().from_tenace();
  if (!to_tenace) call.extras.reset();
  const auto encode = [&call, to_tenace](std::string& out) {
    to_tenace ? append_reply(out, call, ByteOrder::kLittle)
              : void(out += encode_unpadded_reply(call, ByteOrder::kLittle));
  };
  const size_t expected = kUsualCallOverhead + call.data.size();
  if (answer.held)
    return reader_.hand_out_held(responder_.frame_reply(expected, std::cref(encode)),
                                 [this] { responder_.finish(); });
  responder_.send_reply(expected, std::cref(encode));
  responder_.finish();
}

void GetCalls::interrupt() {
  if (!under_way()) return;
  if (!responder_.session().ending() && (call_.gmo.Options & MQGMO_FAIL_IF_QUIESCING) == 0) return;
  interrupted_ = true;
  reader_.cancel(call_.handle);
}

}  // namespace tenace
