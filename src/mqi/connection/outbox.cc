#include "mqi/connection/outbox.h"

#include <algorithm>

#include "base/quiet_thread.h"
#include "base/uncancellable.h"

namespace tenace {
namespace {

// Too short for the program to have had an answer to its last put by another way.
constexpr std::chrono::microseconds kBurstGap{8};
constexpr int kQuickCallsInBurst = 16;

}  // namespace

Outbox::~Outbox() {
  const Uncancellable in_destructor;
  std::unique_lock lock(mutex_);
  closing_ = true;
  lock.unlock();
  changed_.notify_one();
  if (writer_.joinable()) writer_.join();
}

Status Outbox::send(std::string_view bytes, int64_t timeout_ms) {
  const std::lock_guard lock(mutex_);
  return write(bytes, timeout_ms);
}

Status Outbox::send_soon(std::string_view bytes, int64_t timeout_ms) {
  const std::lock_guard lock(mutex_);
  if (!in_burst() || bytes.size() > kMaxHeldBytes / 4) {
    TENACE_TRY(write(bytes, timeout_ms));
  } else {
    if (!writer_.joinable())
      writer_ = start_quiet_thread([this, timeout_ms] { write_leftovers(timeout_ms); });
    if (held_.empty()) held_since_ = last_call_;
    held_.append(bytes);
    if (std::exchange(writer_waits_, false)) changed_.notify_one();
    if (held_.size() + bytes.size() <= kMaxHeldBytes) return failure_;
    TENACE_TRY(write("", timeout_ms));
  }
  last_call_ = std::chrono::steady_clock::now();
  return {};
}

// One pause does not end a burst.
bool Outbox::in_burst() {
  const Time now = std::chrono::steady_clock::now();
  const bool quick = now - std::exchange(last_call_, now) < kBurstGap;
  quick_calls_ = quick ? std::min(quick_calls_ + 1, 2 * kQuickCallsInBurst) : quick_calls_ / 2;
  return quick_calls_ >= kQuickCallsInBurst;
}

Status Outbox::write(std::string_view bytes, int64_t timeout_ms) {
  if (failure_.ok() && !held_.empty()) failure_ = stream_.send(held_, timeout_ms);
  held_.clear();
  if (failure_.ok() && !bytes.empty()) failure_ = stream_.send(bytes, timeout_ms);
  return failure_;
}

void Outbox::write_leftovers(int64_t timeout_ms) {
  for (std::unique_lock lock(mutex_); !closing_;) {
    writer_waits_ = held_.empty();
    if (writer_waits_) {
      changed_.wait(lock);
    } else if (std::chrono::steady_clock::now() < held_since_ + kLongestHold) {
      changed_.wait_until(lock, held_since_ + kLongestHold);
    } else {
      (void)write("", timeout_ms);  // The program's next call learns of a failure.
    }
  }
}

}  // namespace tenace
