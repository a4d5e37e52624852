#include "engine/messages.h"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "base/text.h"

namespace tenace::core {
namespace {

constexpr QueueId kNoQueue = 0;

Summary summarise(State& state, const LocalQueue& queue, const Message& message, int64_t now_ms) {
  const Object& definition = state.definition(queue);
  const MQMD& md = message.md();
  const bool is_fifo = definition.number(MQIA_MSG_DELIVERY_SEQUENCE) == MQMDS_FIFO;
  Summary summary{{}, place_of(md, message.body().size())};
  Entry& entry = summary.entry;
  entry.message_id = to_id(md.MsgId);
  entry.correlation_id = to_id(md.CorrelId);
  entry.priority = std::clamp(is_fifo ? definition.number(MQIA_DEF_PRIORITY) : md.Priority, 0, kMaxPriority);
  // A persistent publication can reach a non-durable subscription, and ends with it.
  entry.persistent = message.persistence().persistent() && !queue.temporary;
  entry.grouped = !is_none(summary.place.group);
  entry.reports_expiry = (md.Report & MQRO_EXPIRATION) != 0;
  entry.expires_wall_ms = md.Expiry == MQEI_UNLIMITED ? 0 : now_ms + int64_t{md.Expiry} * 100;
  entry.queue = queue.id;
  entry.put_wall_seconds = static_cast<uint32_t>(now_ms / 1000);
  return summary;
}

void forget_slot(Handle& handle, Slot slot, const Entry& entry) {
  if (handle.cursor.anchor == slot) handle.cursor.anchor = entry.links.previous;
  if (handle.cursor.under == slot) handle.cursor.under = kNoSlot;
  if (handle.locked == slot) handle.locked = kNoSlot;
  for (SlotSet* set : {&handle.marked, &handle.judged, &handle.selected}) set->erase(slot);
}

}  // namespace

Id new_id(State& state) {
  struct Layout {
    char product[4] = {'A', 'M', 'Q', ' '};
    char queue_manager[12];
    uint64_t big_endian_number;
  } parts{.big_endian_number = __builtin_bswap64(++state.last_unique)};
  set_field(parts.queue_manager, state.catalog.name());
  return std::bit_cast<Id>(parts);
}

Result<Slot> stage_message(State& state, LocalQueue& queue, const Message& message, UnitOfWork& work) {
  const int64_t now_ms = state.clock.wall_ms();
  Summary summary = summarise(state, queue, message, now_ms);
  const SharedBytes encoded =
      Message::encode(message.md(), message.persistence(), message.put_by(), {}, message.body().view());
  TENACE_ASSIGN(const Slot slot,
                summary.entry.persistent
                    ? state.store.add(Persistence::kPersistent, encode_summary(summary), encoded)
                    : state.store.add(Persistence::kNotPersistent, "", encoded));
  while (work.id == 0) work.id = ++state.last_work_id;
  summary.entry.staged = true;
  summary.entry.work_or_backouts = work.id;
  queue.messages.append(slot, summary);
  work.puts.push_back(slot);
  if (summary.entry.expires_wall_ms != 0) {
    queue.earliest_expiry_ms = std::min<int64_t>(queue.earliest_expiry_ms, summary.entry.expires_wall_ms);
  }
  ++queue.puts;
  queue.last_put_wall_ms = now_ms;
  return slot;
}

void stir(State& state, LocalQueue& queue) {
  if (queue.stirred || queue.waiters.empty()) return;
  queue.stirred = true;
  state.stirred.push_back(queue.id);
}

void unlink_message(State& state, Slot slot) {
  LocalQueue& queue = state.queue_of(slot);
  for (Handle* watcher : queue.watchers) forget_slot(*watcher, slot, state.entry(slot));
  queue.co_op_marks.erase(slot);
  queue.messages.erase(slot);
  state.entry(slot).queue = kNoQueue;
}

bool is_queued(State& state, Slot slot) { return state.entry(slot).queue != kNoQueue; }

void release_slot(State& state, Slot slot) {
  if (const auto read = state.reads.find(slot); read != state.reads.end()) {
    read->second.release_after = true;
  } else {
    state.store.release(slot);
  }
}

void discard_messages(State& state, const std::vector<Slot>& slots, std::vector<StateChange> changes,
                      std::function<void()> durable) {
  Transaction transaction;
  transaction.changes = std::move(changes);
  for (const Slot slot : slots) {
    if (is_queued(state, slot)) unlink_message(state, slot);
    if (state.entry(slot).persistent) {
      transaction.removes.push_back(slot);
    } else {
      release_slot(state, slot);
    }
  }
  if (transaction.empty() && !durable) return;
  std::function<void()> finish = [&state, removed = transaction.removes, durable = std::move(durable)] {
    for (const Slot slot : removed) release_slot(state, slot);
    if (durable) durable();
  };
  state.store.commit(std::move(transaction), std::move(finish));
}

Result<Message> open_payload(State& state, Slot slot, const SharedBytes& payload) {
  Result<Message> message = Message::decode(payload);
  if (!message.ok()) return message;
  const Entry& entry = state.entry(slot);
  message->set_backout_count(static_cast<int32_t>(entry.backout_count()));
  if (entry.expires_wall_ms != 0) {
    const int64_t left_ms = static_cast<int64_t>(entry.expires_wall_ms) - state.clock.wall_ms();
    message->set_expiry(
        static_cast<int32_t>(std::clamp<int64_t>((left_ms + 99) / 100, 1, message->md().Expiry)));
  }
  return message;
}

void read_message(State& state, Slot slot, std::function<void(Result<Message>)> done) {
  ++state.reads[slot].count;
  state.store.read(slot, [&state, slot, done = std::move(done)](const Result<SharedBytes>& payload) {
    done(payload.ok() ? open_payload(state, slot, *payload) : payload.error());
    const auto read = state.reads.find(slot);
    if (--read->second.count > 0) return;
    const bool release = read->second.release_after;
    state.reads.erase(read);
    // The store may be in the middle of this slot's read, so the release waits for poll().
    if (release) state.completions.add(0, [&state, slot] { state.store.release(slot); });
  });
}

void set_aside(State& state, Slot slot, const Error& damage) {
  LocalQueue& queue = state.queue_of(slot);
  state.logger.error(
      "TEN2001", fmt::format("Message {} on queue {} is damaged and is set aside: {}. The queue's other "
                             "messages are served. Run tenace verify, then restore a backup or run tenace "
                             "salvage; CLEAR QLOCAL gives the message up.",
                             to_hex(bytes_of(state.entry(slot).message_id)), queue.name, damage.text));
  unlink_message(state, slot);
  queue.set_aside.push_back(slot);
}

}  // namespace tenace::core
