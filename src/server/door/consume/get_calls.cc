#include "server/door/consume/get_calls.h"

#include <algorithm>

#include "server/door/calls/call_rules.h"
#include "server/door/calls/translation.h"
#include "server/door/session.h"

namespace tenace {

void GetCalls::serve(GetCall&& call) {
  call_ = std::move(call);
  interrupted_ = false;
  get_next();
}

void GetCalls::get_next() {
  GetRequest request = get_request(call_);
  if (const Status allowed = reader_.check(request); !allowed.ok()) {
    if (call_.extras) call_.extras->read_ahead = 0;
    return responder_.fail(call_, allowed.error());
  }
  reader_.get(call_.handle, std::move(request), [this](const GetReply& answer) { on_got(answer); });
}

void GetCalls::on_got(const GetReply& answer) {
  const SocketSession& session = responder_.session();
  GetCall call = call_;
  take_get_reply(call, answer);
  if (call.extras && call.extras->read_ahead > 1 && answer.message &&
      answer.outcome.reason != MQRC_TRUNCATED_MSG_FAILED && session.may_start_calls()) {
    // The call stays under way, and a get without a wait follows this reply.
    call_.extras->read_ahead = --call.extras->read_ahead;
    call_.gmo.Options &= ~MQGMO_WAIT;
    responder_.send_reply(call);
    read_plain_messages_ahead();
    return get_next();
  }
  if (call.extras) call.extras->read_ahead = 0;
  // "No message" would be untrue of a wait that was cut short.
  if (interrupted_ && call.reason == MQRC_NO_MSG_AVAILABLE) {
    if (session.ending()) return responder_.finish();
    call.fail(check_quiescing(session, true).error());
  }
  if (session.proposal().from_tenace()) return responder_.reply(call);
  call.extras.reset();
  responder_.reply_with(encode_unpadded_reply(call, ByteOrder::kLittle));
}

// The last reply is left to an ordinary get.
void GetCalls::read_plain_messages_ahead() {
  const auto has_room = [this] {
    return call_.extras->read_ahead > 1 && responder_.session().may_start_calls();
  };
  GetRequest request = get_request(call_);
  if (!has_room() || !reader_.check(request).ok()) return;
  request.buffer_length = std::min(request.buffer_length, kMaxUnclaimedMessageBytes);
  GetCall call = call_;
  reader_.get_plain_messages(call_.handle, std::move(request), [&](const GetReply& answer) {
    call.length = call_.length;
    take_get_reply(call, answer);
    call.extras->read_ahead = --call_.extras->read_ahead;
    responder_.send_reply(call);
    return has_room();
  });
}

void GetCalls::interrupt() {
  if (!under_way()) return;
  if (!responder_.session().ending() && (call_.gmo.Options & MQGMO_FAIL_IF_QUIESCING) == 0) return;
  interrupted_ = true;
  reader_.cancel(call_.handle);
}

}  // namespace tenace
