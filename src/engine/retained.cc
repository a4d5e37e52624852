#include "engine/retained.h"

#include <bit>

#include "catalog/topic_tree.h"
#include "engine/delivery.h"
#include "engine/messages.h"
#include "engine/publish.h"
#include "engine/queues.h"
#include "engine/topic_match.h"
#include "engine/work.h"

namespace tenace {
namespace core {
namespace {

constexpr std::string_view kRetainedQueue = "SYSTEM.RETAINED.PUB.QUEUE";

// It is stored, so it must never change.
Id topic_id(std::string_view topic) {
  std::array<uint64_t, 3> words{1, 2, 3};
  for (const char byte : topic) {
    for (uint64_t& word : words) word = SeededRandom(word ^ static_cast<uint8_t>(byte)).next();
  }
  return std::bit_cast<Id>(words);
}

// The topic's retained publications that `work` may take; with no topic, all that are committed.
std::vector<Slot> retained_slots(State& state, std::optional<std::string_view> topic, WorkId work = 0) {
  std::vector<Slot> slots;
  LocalQueue* queue = state.find_queue(kRetainedQueue);
  if (queue == nullptr) return slots;
  const auto collect = [&](Slot slot) {
    const Entry& entry = state.entry(slot);
    if (!entry.taken && !entry.locked && (!entry.staged || entry.is_staged_by(work))) slots.push_back(slot);
  };
  if (!topic) {
    queue->messages.for_each(collect);
    return slots;
  }
  const Id id = topic_id(*topic);
  const IdIndex& index = queue->messages.by_message_id();
  for (int priority = 0; priority <= kMaxPriority; ++priority) {
    for (Slot slot = index.first(id, priority); slot != kNoSlot; slot = index.next(slot)) {
      const Entry& entry = state.entry(slot);
      if (entry.message_id == id && entry.priority == static_cast<uint64_t>(priority)) collect(slot);
    }
  }
  return slots;
}

// The reading of retained publications for one subscription.
struct Replay {
  std::string subscription;
  std::function<void(int32_t)> done;
  size_t outstanding = 1;
  int32_t sent = 0;
  UnitOfWork work;
};

void replay_one(State& state, Replay& replay, Slot slot, const Result<Message>& stored) {
  const Object* subscription = state.catalog.find(ObjectType::kSubscription, replay.subscription);
  // One that was replaced during the read must not arrive after its successor.
  if (subscription == nullptr || !is_queued(state, slot) || state.entry(slot).expired(state.clock.wall_ms()))
    return;
  if (!stored.ok()) {
    if (state.entry(slot).available()) set_aside(state, slot, stored.error());
    return;
  }
  ByteReader in(stored->body().view());
  const Route route = resolve_topic(state.catalog, "", in.counted());
  if (!route.status.ok()) return;
  MQMD md = stored->md();
  md.Report = in.i32();
  const Message message(md, stored->persistence(), stored->body().slice(in.position()), stored->put_by());
  if (wants_publication(state, *subscription, route, message) &&
      send_publication(state, *subscription, route, message, true, replay.work).ok()) {
    ++replay.sent;
  }
}

void finish_replay_step(State& state, Replay& replay) {
  if (--replay.outstanding > 0) return;
  commit_work(state, std::move(replay.work),
              [done = std::move(replay.done), sent = replay.sent] { done(sent); });
}

}  // namespace

Status retain(State& state, const std::string& topic, const Message& message, UnitOfWork& work) {
  const std::vector<Slot> old = retained_slots(state, topic, work.id);
  MQMD md = message.md();
  set_id(md.MsgId, topic_id(topic));
  std::string data;
  ByteWriter out(data);
  out.counted(topic);
  // Reports are about the subscribers' copies, not this one.
  out.i32(std::exchange(md.Report, MQRO_NONE));
  out.bytes(message.body().view());
  const Status kept =
      deliver_to(state, kRetainedQueue, "",
                 {md, message.persistence(), SharedBytes(std::move(data)), message.put_by()}, work);
  if (!kept.ok()) return Error{MQRC_PUT_NOT_RETAINED, kept.error().text};
  for (const Slot slot : old) {
    // Making room may have swept it away.
    if (!is_queued(state, slot) || state.entry(slot).taken || slot == work.puts.back()) continue;
    state.queue_of(slot).messages.set_taken(slot, true);
    work.gets.push_back(slot);
  }
  return {};
}

void send_retained(State& state, const std::string& subscription, std::function<void(int32_t)> done) {
  const Object& definition = *state.catalog.find(ObjectType::kSubscription, subscription);
  const std::string& pattern = definition.text(MQCA_TOPIC_STRING);
  const bool is_wild = has_wildcard(pattern, definition.number(MQIACF_WILDCARD_SCHEMA));
  const auto replay = std::make_shared<Replay>(Replay{subscription, std::move(done)});
  for (const Slot slot :
       retained_slots(state, is_wild ? std::nullopt : std::optional<std::string_view>(pattern))) {
    ++replay->outstanding;
    read_message(state, slot, [&state, replay, slot](const Result<Message>& stored) {
      replay_one(state, *replay, slot, stored);
      finish_replay_step(state, *replay);
    });
  }
  finish_replay_step(state, *replay);
}

}  // namespace core

bool Engine::clear_retained(std::string_view topic_string) {
  const std::vector<Slot> slots = core::retained_slots(*state_, topic_string);
  if (!slots.empty()) core::log_change(*state_, {}, slots);
  return !slots.empty();
}

}  // namespace tenace
