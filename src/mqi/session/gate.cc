#include "mqi/session/gate.h"

#include <atomic>
#include <chrono>

namespace tenace {

uint64_t this_thread_number() {
  static std::atomic<uint64_t> last = 0;
  thread_local const uint64_t number = ++last;
  return number;
}

Status Gate::check_thread() const {
  const uint64_t self = this_thread_number();
  if (closed_ || (sharing_ == Sharing::kNone && self != owner_ && self != inside_))
    return Error{MQRC_HCONN_ERROR};
  return {};
}

Status Gate::enter() {
  const uint64_t self = this_thread_number();
  std::unique_lock lock(mutex_);
  while (true) {
    TENACE_TRY(check_thread());
    if (inside_ == self) {
      if (callbacks_ < entries_) return Error{MQRC_CALL_IN_PROGRESS};  // From a signal handler.
      break;
    }
    if (delivery_ == Delivery::kRunning) return Error{MQRC_HCONN_ASYNC_ACTIVE};
    if (inside_ == 0 && delivery_ != Delivery::kStopping) break;
    // The application cannot know when the dispatcher will let go, so that is always waited for.
    if (sharing_ == Sharing::kNoBlock && inside_ != 0 && inside_ != dispatcher_)
      return Error{MQRC_CALL_IN_PROGRESS};
    changed_.wait(lock);
  }
  inside_ = self;
  ++entries_;
  return {};
}

void Gate::leave() {
  const std::lock_guard lock(mutex_);
  if (--entries_ > 0) return;
  inside_ = 0;
  changed_.notify_all();
}

void Gate::close() {
  const std::lock_guard lock(mutex_);
  closed_ = true;
  if (delivery_ != Delivery::kStopped) set_delivery(Delivery::kStopping);
}

void Gate::call_back(const std::function<void()>& callback) {
  const auto count = [this](int change) {
    const std::lock_guard lock(mutex_);
    callbacks_ += change;
  };
  count(1);
  try {
    callback();
  } catch (...) {
    count(-1);
    throw;
  }
  count(-1);
}

bool Gate::in_callback() {
  const std::lock_guard lock(mutex_);
  return inside_ == this_thread_number() && callbacks_ > 0;
}

void Gate::set_delivery(Delivery delivery) {
  delivery_ = delivery;
  if (interrupt_ && delivery != Delivery::kRunning) std::exchange(interrupt_, nullptr)();
  changed_.notify_all();
}

Status Gate::start() {
  const std::lock_guard lock(mutex_);
  if (delivery_ != Delivery::kStopped) return Error{MQRC_OPERATION_NOT_ALLOWED};
  ever_started_ = true;
  set_delivery(Delivery::kRunning);
  return {};
}

Status Gate::suspend() {
  std::unique_lock lock(mutex_);
  TENACE_TRY(check_thread());
  if (delivery_ == Delivery::kStopped || delivery_ == Delivery::kStopping)
    return Error{MQRC_OPERATION_NOT_ALLOWED};
  set_delivery(Delivery::kSuspended);
  changed_.wait(lock, [this] {
    return inside_ == this_thread_number() || inside_ != dispatcher_ || inside_ == 0 ||
           delivery_ == Delivery::kRunning;
  });
  return {};
}

Status Gate::resume() {
  const std::lock_guard lock(mutex_);
  TENACE_TRY(check_thread());
  if (!ever_started_) return Error{MQRC_OPERATION_NOT_ALLOWED};
  // After a stop there is nothing to resume, but the Node.js binding ends each deregistration this way.
  if (delivery_ == Delivery::kSuspended) set_delivery(Delivery::kRunning);
  return {};
}

Status Gate::stop() {
  std::unique_lock lock(mutex_);
  TENACE_TRY(check_thread());
  if (delivery_ == Delivery::kStopped) return {};
  set_delivery(Delivery::kStopping);
  changed_.wait(lock, [this] { return inside_ == this_thread_number() || delivery_ != Delivery::kStopping; });
  return {};
}

Gate::Turn Gate::take_turn(bool wait_while_suspended) {
  std::unique_lock lock(mutex_);
  dispatcher_ = this_thread_number();
  changed_.wait(lock,
                [&] { return inside_ == 0 && (delivery_ != Delivery::kSuspended || !wait_while_suspended); });
  inside_ = dispatcher_;
  entries_ = 1;
  if (delivery_ == Delivery::kRunning) return Turn::kDeliver;
  return delivery_ == Delivery::kSuspended ? Turn::kSuspended : Turn::kStop;
}

void Gate::finish() {
  const std::lock_guard lock(mutex_);
  inside_ = dispatcher_ = 0;
  entries_ = 0;
  set_delivery(Delivery::kStopped);
}

bool Gate::begin_wait(const std::function<void()>& begin_wait, std::function<void()> interrupt) {
  const std::lock_guard lock(mutex_);
  if (delivery_ != Delivery::kRunning) return false;
  begin_wait();
  interrupt_ = std::move(interrupt);
  return true;
}

void Gate::end_wait() {
  const std::lock_guard lock(mutex_);
  interrupt_ = nullptr;
}

void Gate::idle(int64_t longest_ms) {
  std::unique_lock lock(mutex_);
  changed_.wait_for(lock, std::chrono::milliseconds(longest_ms),
                    [this] { return delivery_ != Delivery::kRunning; });
}

bool Gate::sleep(int64_t duration_ms) {
  std::unique_lock lock(mutex_);
  return !changed_.wait_for(lock, std::chrono::milliseconds(duration_ms),
                            [this] { return closed_ || delivery_ == Delivery::kStopping; });
}

}  // namespace tenace
