#include "engine/queue/messages.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "message/parts.h"

namespace tenace::core {

Queue& Messages::queue_of(Slot slot) {
  Queue* queue = queues_.find(entry(slot).queue);
  TENACE_CHECK(queue != nullptr);
  return *queue;
}

bool Messages::holds(MessageRef message) const {
  return message.slot != kNoSlot && arrays_.entries[message.slot].queue != kNoQueue &&
         store_.number(message.slot) == message.number;
}

Slot Messages::shared_body(Slot slot) const {
  return arrays_.entries[slot].shares_body ? body_of_[slot] : kNoSlot;
}

size_t Messages::stored_bytes(Slot slot) const {
  const Slot body = shared_body(slot);
  return store_.stored_bytes(slot) + (body == kNoSlot ? 0 : store_.stored_bytes(body));
}

Result<Slot> Messages::stage(Queue& queue, Summary summary, SharedBytes payload, const Staging& staging) {
  TENACE_CHECK(staging.work != 0);
  summary.entry.queue = queue.id;
  if (staging.body != kNoSlot) {
    TENACE_CHECK(entry(staging.body).queue == kSharedBodiesQueue);
    TENACE_CHECK(entry(staging.body).persistent == summary.entry.persistent);
    summary.entry.shares_body = true;
    summary.body = store_.number(staging.body);
  }
  TENACE_ASSIGN(const Slot slot,
                !summary.entry.persistent ? store_.add(Persistence::kNotPersistent, "", std::move(payload))
                : staging.from_reserve
                    ? store_.add_from_reserve(encode_summary(summary), std::move(payload))
                    : store_.add(Persistence::kPersistent, encode_summary(summary), std::move(payload)));
  summary.entry.staged = true;
  summary.entry.work_or_backouts = staging.work;
  restore_stored(queue, slot, summary, staging.body);
  return slot;
}

void Messages::restore_stored(Queue& queue, Slot slot, const Summary& summary, Slot body) {
  if (queue.messages.counts().all == 0) queues_.note_occupied(queue);
  queue.messages.append(slot, summary);
  if (summary.entry.shares_body) body_of_.claim(slot) = body;
  if (body != kNoSlot) ++copies_.claim(body);
  queue.bytes += stored_bytes(slot);
  if (queue.by_correlation_id) ++(*queue.by_correlation_id)[summary.entry.correlation_id];
}

void Messages::erase(Queue& queue, Slot slot) {
  queue.bytes -= std::min<uint64_t>(queue.bytes, stored_bytes(slot));
  if (const auto& counts = queue.by_correlation_id; counts && --counts->at(entry(slot).correlation_id) == 0)
    counts->erase(entry(slot).correlation_id);
  queue.messages.erase(slot);
  if (queue.messages.counts().all == 0) queue.bytes = 0;
}

void Messages::announce(Queue& queue, Slot slot) {
  if (!entry(slot).available()) return;
  if (!queue.deleted()) {
    for (QueueObserver* observer : observers_) observer->on_available(queue, slot);
  } else if (queue.id == kSharedBodiesQueue ? !has_copies(slot) : !entry(slot).persistent) {
    // A temporary queue can be deleted under uncommitted work, and then its messages have nowhere to appear.
    discard({&slot, 1});
  }
}

void Messages::commit_put(Slot slot) {
  Queue& queue = queue_of(slot);
  queue.messages.unstage(slot);
  announce(queue, slot);
}

void Messages::put_back(Slot slot) {
  Queue& queue = queue_of(slot);
  queue.messages.set_taken(slot, false);
  announce(queue, slot);
}

void Messages::set_locked(Slot slot, bool locked) {
  Queue& queue = queue_of(slot);
  queue.messages.set_locked(slot, locked);
  announce(queue, slot);
}

void Messages::drop(Slot slot) {
  Queue& queue = queue_of(slot);
  TENACE_CHECK(queue.id != kSharedBodiesQueue || !has_copies(slot));
  erase(queue, slot);
  unshare(slot);
  release(slot);
  if (queue.deleted()) queues_.release(queue);
}

void Messages::discard(std::span<const Slot> slots, std::vector<StateChange> changes,
                       std::function<void()> durable) {
  Transaction transaction;
  transaction.changes = std::move(changes);
  for (const Slot slot : slots) {
    TENACE_CHECK(!entry(slot).staged);
    if (entry(slot).persistent) transaction.removes.push_back(slot);
    if (entry(slot).queue == kNoQueue) continue;
    Queue& queue = queue_of(slot);
    erase(queue, slot);
    if (queue.deleted()) queues_.release(queue);
  }
  if (!transaction.empty() || durable) {
    std::function<void()> finish = [this, removed = transaction.removes, durable = std::move(durable)] {
      for (const Slot slot : removed) release(slot);
      if (durable) durable();
    };
    store_.commit(std::move(transaction), std::move(finish));
  }
  // Only now, so that no body leaves the log before its last copy.
  for (const Slot slot : slots) {
    unshare(slot);
    if (!entry(slot).persistent) release(slot);
  }
}

void Messages::discard_unused_bodies() {
  std::vector<Slot> unused;
  queues_.shared_bodies().messages.for_each([&](Slot body) {
    if (!has_copies(body) && !entry(body).staged) unused.push_back(body);
  });
  discard(unused);
}

void Messages::unshare(Slot slot) {
  const Slot body = shared_body(slot);
  if (body == kNoSlot) return;
  body_of_[slot] = kNoSlot;
  TENACE_CHECK(has_copies(body));
  if (--copies_[body] > 0) return;
  // One that is staged goes with its unit of work.
  if (!entry(body).staged) discard({&body, 1});
}

void Messages::release(Slot slot) {
  const auto pin = pins_.empty() ? pins_.end() : pins_.find(slot);
  if (pin == pins_.end()) return store_.release(slot);
  pin->second.release_after = true;
}

void Messages::unpin(Slot slot) {
  const auto pin = pins_.find(slot);
  TENACE_CHECK(pin != pins_.end());
  if (--pin->second.count > 0) return;
  const bool release = pin->second.release_after;
  pins_.erase(pin);
  // The store may be in the middle of this slot's read, so the release waits for poll().
  if (release) completions_.add(0, [this, slot] { store_.release(slot); });
}

Result<Message> Messages::open(Slot slot, const SharedBytes& payload, const SharedBytes* body) {
  // One return, so that the message is made where the caller wants it.
  Result<Message> message = Message::decode(payload);
  if (message.ok()) {
    if (const Status completed = complete(entry(slot), *message, body); !completed.ok())
      message = completed.error();
  }
  return message;
}

Status Messages::complete(const Entry& queued, Message& message, const SharedBytes* body) const {
  if (queued.shares_body) {
    if (body == nullptr)
      return Error{MQRC_OBJECT_DAMAGED, "the body that it shares with other copies is lost"};
    TENACE_ASSIGN(const Message shared, Message::decode(*body));
    message.set_body(LaidOut{{}, std::string(message.body().view()), shared.body()}.joined().data);
  }
  message.set_backout_count(static_cast<int32_t>(queued.backout_count()));
  if (queued.expires_wall_ms != 0) {
    const int64_t left_ms = static_cast<int64_t>(queued.expires_wall_ms) - clock_.wall_ms();
    const int64_t tenths = std::min<int64_t>((left_ms + 99) / 100, message.md().Expiry);
    message.set_expiry(static_cast<int32_t>(std::max<int64_t>(tenths, 1)));
  }
  return {};
}

bool Messages::find_in_memory(Slot slot, std::optional<Result<Message>>& message) {
  const SharedBytes* payload = store_.find_in_memory(slot);
  if (payload == nullptr) return false;
  if (const Slot body = shared_body(slot); body == kNoSlot) {
    message.emplace(open(slot, *payload, nullptr));
  } else {
    const SharedBytes own = *payload;
    const SharedBytes* shared = store_.find_in_memory(body);
    if (shared == nullptr) return false;
    message.emplace(open(slot, own, shared));
  }
  return true;
}

void Messages::read(Slot slot, std::function<void(Result<Message>)> done) {
  const Slot body = shared_body(slot);
  ++pins_[slot].count;
  if (body != kNoSlot) ++pins_[body].count;
  store_.read(slot, [this, slot, body, done = std::move(done)](const Result<SharedBytes>& payload) {
    if (body == kNoSlot || !payload.ok()) {
      done(payload.ok() ? open(slot, *payload, nullptr) : payload.error());
      if (body != kNoSlot) unpin(body);
      return unpin(slot);
    }
    store_.read(body, [this, slot, body, done, own = *payload](const Result<SharedBytes>& shared) {
      done(shared.ok() ? open(slot, own, &*shared) : shared.error());
      unpin(body);
      unpin(slot);
    });
  });
}

void Messages::set_aside(Slot slot, const Error& damage) {
  Queue& queue = queue_of(slot);
  TENACE_CHECK(!entry(slot).staged);
  logger_.error("TEN2001",
                fmt::format("Message {} on queue {} is damaged and is set aside: {}. The queue's other "
                            "messages are served. Run tenace verify, then restore a backup or run tenace "
                            "salvage; CLEAR QLOCAL gives the message up.",
                            to_hex(bytes_of(entry(slot).message_id)), queue.name, damage.text));
  if (queue.deleted()) return discard({&slot, 1});
  erase(queue, slot);
  queue.set_aside.push_back(slot);
}

}  // namespace tenace::core
