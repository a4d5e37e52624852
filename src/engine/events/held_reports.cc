#include "engine/events/held_reports.h"

#include <algorithm>

#include "message/dead_letter.h"

namespace tenace::core {
namespace {

constexpr int64_t kFirstReportPauseMs = 1'000;
constexpr int64_t kLongestReportPauseMs = 60'000;

}  // namespace

void HeldReports::on_available(Queue& queue, Slot) {
  if (queue.name == Reports::kHeldReportQueue) plan_round();
}

void HeldReports::plan_round() {
  if (queue_ != nullptr || next_round_.is_set()) return;
  const Queue* queue = queues_.find(Reports::kHeldReportQueue);
  if (queue == nullptr || queue->messages.counts().all == 0) {
    pause_ms_ = 0;
    return;
  }
  pause_ms_ = std::clamp(2 * pause_ms_, kFirstReportPauseMs, kLongestReportPauseMs);
  next_round_.set_steady(timers_.now_ms() + pause_ms_);
}

void HeldReports::start_round() {
  queue_ = queues_.find(Reports::kHeldReportQueue);
  if (queue_ == nullptr) return;
  ++queue_->users.tasks;
  priority_ = kMaxPriority;
  go_on_later();
}

void HeldReports::go_on_later() {
  timers_.start([this] { return run_slice(); });
}

bool HeldReports::run_slice() {
  while (priority_ >= 0 && !queue_->deleted()) {
    if (budget_.exhausted()) return false;
    const Slot slot = queue_->messages.after(priority_, passed_.behind());
    passed_.set(queue_->messages, slot);
    if (slot == kNoSlot) {
      --priority_;
      continue;
    }
    budget_.spend_on_message(messages_.stored_bytes(slot));
    if (!messages_.entry(slot).available()) continue;
    const MessageRef held = messages_.ref(slot);
    if (std::optional<Result<Message>> read; messages_.find_in_memory(slot, read)) {
      retry(held, *read);
      continue;
    }
    messages_.read(slot, [this, held](const Result<Message>& read) {
      retry(held, read);
      go_on_later();
    });
    return true;
  }
  passed_.clear();
  --queue_->users.tasks;
  queues_.release(*std::exchange(queue_, nullptr));
  plan_round();
  return true;
}

void HeldReports::retry(MessageRef held, const Result<Message>& read) {
  if (queue_->deleted() || !messages_.holds(held) || !messages_.entry(held.slot).available()) return;
  if (!read.ok()) return messages_.set_aside(held.slot, read.error());
  const Result<UnwrappedDeadLetter> unwrapped = unwrap_dead_letter(read->md(), read->body());
  if (!unwrapped.ok()) return;
  const DeadLetter& letter = unwrapped->letter;
  Draft report{letter.md, read->persistence(), {}, letter.body, read->put_by()};
  report.replaces_a_message = true;

  UnitOfWork work;
  messages_.take(held.slot);
  if (!producer_
           .send_or_dead_letter({letter.queue, letter.queue_manager}, Producer::Chosen::kBySender, report,
                                work)
           .ok()) {
    return messages_.put_back(held.slot);
  }
  work.gets.push_back(held.slot);
  work_.commit(work);
}

}  // namespace tenace::core
