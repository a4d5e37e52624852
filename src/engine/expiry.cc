#include "engine/expiry.h"

#include <algorithm>

#include "engine/messages.h"
#include "engine/reports.h"
#include "engine/work.h"

namespace tenace::core {
namespace {

void expire_with_report(State& state, Slot slot) {
  state.queue_of(slot).messages.set_taken(slot, true);
  // Later, because the caller may be in the middle of a put or a search on the report's own queue.
  state.completions.add(0, [&state, slot] {
    read_message(state, slot, [&state, slot](const Result<Message>& message) {
      UnitOfWork work;
      work.gets.push_back(slot);
      if (message.ok()) add_report(state, *message, MQFB_EXPIRATION, work);
      commit_work(state, std::move(work), {});
    });
  });
}

}  // namespace

void expire_messages(State& state, const std::vector<Slot>& slots) {
  std::vector<Slot> unreported;
  for (const Slot slot : slots) {
    if (state.entry(slot).reports_expiry) {
      expire_with_report(state, slot);
    } else {
      unreported.push_back(slot);
    }
  }
  if (!unreported.empty()) discard_messages(state, unreported);
}

void sweep_expired(State& state, LocalQueue& queue) {
  const int64_t now_ms = state.clock.wall_ms();
  if (queue.earliest_expiry_ms > now_ms) return;
  std::vector<Slot> expired;
  queue.earliest_expiry_ms = INT64_MAX;
  queue.messages.for_each([&](Slot slot) {
    const Entry& entry = state.entry(slot);
    if (entry.expired(now_ms) && entry.available()) {
      expired.push_back(slot);
    } else if (entry.expires_wall_ms != 0) {
      // A hidden one that has expired is looked at again later, and not by every put in between.
      const int64_t due_ms = entry.expired(now_ms) ? now_ms + kTickIntervalMs : entry.expires_wall_ms;
      queue.earliest_expiry_ms = std::min(queue.earliest_expiry_ms, due_ms);
    }
  });
  expire_messages(state, expired);
}

void sweep_queues(State& state) {
  const int64_t overdue_ms = state.clock.wall_ms() - kExpirySweepDelayMs;
  const int64_t now_ms = state.clock.steady_ms();
  for (auto& [id, queue] : state.queues) {
    if (queue.earliest_expiry_ms <= overdue_ms) sweep_expired(state, queue);
    if (std::erase_if(queue.co_op_marks, [&](const auto& mark) { return mark.second <= now_ms; }) > 0) {
      stir(state, queue);
    }
  }
}

}  // namespace tenace::core
