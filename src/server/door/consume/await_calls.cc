#include "server/door/consume/await_calls.h"

#include "server/door/calls/translation.h"

namespace tenace {

void AwaitCalls::serve(const AwaitCall& call) {
  if (std::exchange(next_is_cancelled_, false)) return responder_.reply(call);
  waiting_ = true;
  handles_.clear();
  const auto end_this_wait = [this, number = ++number_] {
    if (number_ == number) interrupt();
  };
  if (!time_limit_) time_limit_ = alarms_.make_alarm();
  time_limit_->start(call.wait_ms, end_this_wait);
  for (const GetCall& get : call.gets) {
    handles_.push_back(get.handle);
    reader_.await(get.handle, get_request(get), MQWI_UNLIMITED, end_this_wait);
  }
}

void AwaitCalls::cancel(bool await_is_queued) {
  if (waiting_) return interrupt();
  next_is_cancelled_ = await_is_queued;
}

void AwaitCalls::interrupt() {
  if (!std::exchange(waiting_, false)) return;
  const auto held = responder_.hold();
  time_limit_->cancel();
  for (const HandleId handle : handles_) reader_.cancel(handle);
  responder_.reply(AwaitCall());
}

void AwaitCalls::on_connection_ended() {
  waiting_ = false;
  time_limit_.reset();
}

}  // namespace tenace
