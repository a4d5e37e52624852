#include <algorithm>

#include "engine/engine.h"
#include "server/door/conversation.h"
#include "server/door/session.h"
#include "server/door/translation.h"

// The calls that can wait for a message.
namespace tenace {

Status Conversation::check_get(const GetRequest& request) const {
  TENACE_TRY(check_quiescing(request.options & MQGMO_FAIL_IF_QUIESCING));
  if (!session_->peer().local) TENACE_TRY(check_length(request.buffer_length, "a get's buffer"));
  return {};
}

// A message counts against the doors' memory from before it is read until its reply is queued.
void Conversation::start_get(HandleId handle, GetRequest&& request, GetDone done) {
  request.make_room = [this](size_t bytes) -> Status {
    get_claim_->resize(0);
    if (bytes <= kMaxUnclaimedMessageBytes || !connected()) return {};
    if (!session_->doors().has_memory()) return out_of_memory();
    get_claim_->resize(bytes);
    return {};
  };
  engine_.get(connection_, handle, std::move(request),
              [self = shared_from_this(), done = std::move(done)](const GetReply& answer) {
                self->get_claim_->resize(0);
                if (self->connected()) done(answer);
              });
}

void Conversation::serve(GetCall&& call) {
  get_ = std::move(call);
  wait_ = {{get_.handle}, (get_.gmo.Options & MQGMO_FAIL_IF_QUIESCING) != 0};
  pursue_get();
}

void Conversation::pursue_get() {
  GetRequest request = get_request(get_);
  if (const Status allowed = check_get(request); !allowed.ok()) {
    if (get_.extras) get_.extras->read_ahead = 0;
    return fail(get_, allowed.error());
  }
  start_get(get_.handle, std::move(request), [this](const GetReply& answer) { on_got(answer); });
}

void Conversation::on_got(const GetReply& answer) {
  GetCall call = get_;
  take_get_reply(call, answer);
  if (call.extras && call.extras->read_ahead > 1 && answer.message &&
      answer.outcome.reason != MQRC_TRUNCATED_MSG_FAILED && session_->may_start_calls()) {
    // The call stays under way, and a get without a wait follows this reply.
    get_.extras->read_ahead = --call.extras->read_ahead;
    get_.gmo.Options &= ~MQGMO_WAIT;
    send_reply(call);
    read_plain_messages_ahead();
    return pursue_get();
  }
  if (call.extras) call.extras->read_ahead = 0;
  // "No message" would be untrue of a wait that was cut short.
  if (wait_->interrupted && call.reason == MQRC_NO_MSG_AVAILABLE) {
    if (session_->ending()) return finish_call();
    call.fail(check_quiescing(true).error());
  }
  if (session_->proposal().from_tenace()) return reply(call);
  call.extras.reset();
  reply_with(encode_unpadded_reply(call, ByteOrder::kLittle));
}

// The last reply is left to an ordinary get.
void Conversation::read_plain_messages_ahead() {
  const auto has_room = [this] { return get_.extras->read_ahead > 1 && session_->may_start_calls(); };
  GetRequest request = get_request(get_);
  if (!has_room() || !check_get(request).ok()) return;
  request.buffer_length = std::min(request.buffer_length, kMaxUnclaimedMessageBytes);
  GetCall call = get_;
  engine_.get_plain_messages(connection_, get_.handle, std::move(request), [&](const GetReply& answer) {
    call.length = get_.length;
    take_get_reply(call, answer);
    call.extras->read_ahead = --get_.extras->read_ahead;
    send_reply(call);
    return has_room();
  });
}

void Conversation::await_message(HandleId handle, GetRequest request, int32_t wait_ms,
                                 std::function<void()> then) {
  request.only_wait = true;
  request.options |= MQGMO_WAIT;
  request.wait_ms = wait_ms;
  engine_.get(connection_, handle, std::move(request),
              [self = shared_from_this(), then = std::move(then)](const GetReply&) {
                if (self->connected()) then();
              });
}

void Conversation::serve(AwaitCall call) {
  if (std::exchange(await_cancelled_, false)) return reply(call);
  wait_ = {.fail_if_quiescing = true, .is_await = true};
  const auto end_this_wait = [this, number = ++awaits_] {
    if (wait_ && wait_->is_await && awaits_ == number) end_await();
  };
  if (!await_timer_) await_timer_.emplace(context_.loop);
  await_timer_->start(call.wait_ms, [this, end_this_wait] {
    if (connected()) end_this_wait();
  });
  for (const GetCall& get : call.gets) {
    wait_->handles.push_back(get.handle);
    await_message(get.handle, get_request(get), MQWI_UNLIMITED, end_this_wait);
  }
}

void Conversation::end_await() {
  await_timer_->cancel();
  for (const HandleId handle : wait_->handles) engine_.cancel_get(connection_, handle);
  reply(AwaitCall());
}

// It overtakes the calls that wait their turn, and may come too late for the one that it was meant for.
void Conversation::cancel_await() {
  if (wait_ && wait_->is_await) return end_await();
  await_cancelled_ = std::ranges::any_of(
      queue_, [](const Pending& pending) { return pending.call.header.type == SegmentType::kAwait; });
}

void Conversation::interrupt_waits() {
  if (!connected()) return;
  feed_.recheck(true);
  if (!wait_ || (!session_->ending() && !wait_->fail_if_quiescing)) return;
  wait_->interrupted = true;
  if (wait_->is_await) return end_await();
  engine_.cancel_get(connection_, wait_->handles.front());
}

}  // namespace tenace
