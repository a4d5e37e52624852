#include "engine/events/expiry.h"

#include <algorithm>

namespace tenace::core {
namespace {

constexpr size_t kExpiredTogether = 8;
constexpr int kMaxExpiryReads = 8;

}  // namespace

void Expiry::on_available(Queue& queue, Slot slot) {
  if (messages_.entry(slot).expires_wall_ms != 0) watch(queue);
}

void Expiry::watch(Queue& queue) {
  const int64_t earliest_ms = queue.messages.expiring().earliest_wall_ms();
  if (earliest_ms == INT64_MAX) return;
  const auto ring = [this, &queue] {
    const int64_t now_ms = clock_.wall_ms();
    if (now_ms >= reports_fail_until_ms_ && sweep(queue)) return sweeps_.at(queue.id).set_wall(now_ms);
    watch(queue);
  };
  Wakeup& wakeup = sweeps_.try_emplace(queue.id, timers_, ring).first->second;
  const int64_t due_ms = std::max(earliest_ms + kExpirySweepDelayMs, reports_fail_until_ms_);
  if (due_ms < wakeup.due_ms()) wakeup.set_wall(due_ms);
}

void Expiry::make_room(Queue& queue) { sweep(queue); }

bool Expiry::sweep(Queue& queue) {
  const int64_t now_ms = clock_.wall_ms();
  std::vector<Slot> slots;
  for (Slot slot; slots.size() < kExpiredTogether &&
                  (slot = queue.messages.expiring().first_expired(now_ms)) != kNoSlot;) {
    budget_.spend_on_message();
    messages_.take(slot);
    slots.push_back(slot);
  }
  remove(std::move(slots));
  return queue.messages.expiring().first_expired(now_ms) != kNoSlot;
}

void Expiry::on_expired(std::span<const Slot> slots) {
  std::vector<Slot> taken(slots.begin(), slots.end());
  // One that is put back wakes a waiting get, which would meet it again at once. The sweep comes back for it.
  if (clock_.wall_ms() < reports_fail_until_ms_)
    std::erase_if(taken, [&](Slot slot) -> bool { return messages_.entry(slot).reports_expiry; });
  for (const Slot slot : taken) messages_.take(slot);
  remove(std::move(taken));
}

void Expiry::remove(std::vector<Slot> taken) {
  std::erase_if(taken, [&](Slot slot) -> bool {
    if (messages_.entry(slot).reports_expiry) {
      to_report_.push_back(slot);
    } else {
      messages_.queue_of(slot).count(counts::kExpired);
    }
    return messages_.entry(slot).reports_expiry;
  });
  messages_.discard(taken);
  start_reporting();
}

// Later, because the caller may be in the middle of a put or a search on the report's own queue.
void Expiry::start_reporting() {
  if (!to_report_.empty() && !std::exchange(reporting_, true))
    timers_.start([this] { return report_slice(); });
}

bool Expiry::report_slice() {
  while (!to_report_.empty() && reads_ < kMaxExpiryReads) {
    if (budget_.exhausted()) return false;
    const Slot slot = to_report_.front();
    to_report_.pop_front();
    budget_.spend_on_message(messages_.stored_bytes(slot));
    ++reads_;
    messages_.read(slot, [this, slot](const Result<Message>& read) {
      --reads_;
      report(slot, read);
      start_reporting();
    });
  }
  reporting_ = false;
  return true;
}

void Expiry::report(Slot slot, const Result<Message>& read) {
  UnitOfWork work;
  if (read.ok() && !reports_.add(*read, MQFB_EXPIRATION, work).ok()) {
    // No get returns it, and it keeps what its report needs.
    reports_fail_until_ms_ = clock_.wall_ms() + kExpirySweepDelayMs;
    return messages_.put_back(slot);
  }
  messages_.queue_of(slot).count(counts::kExpired);
  work.gets.push_back(slot);
  work_.commit(work);
}

}  // namespace tenace::core
