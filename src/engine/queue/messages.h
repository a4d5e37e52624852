#pragma once

#include <functional>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "base/logger.h"
#include "engine/common/completions.h"
#include "engine/queue/queues.h"

namespace tenace::core {

// Told inside the call that causes it, so it must not add or remove messages itself.
class QueueObserver {
 public:
  // Its put was committed, its get backed out, or its lock released.
  virtual void on_available(Queue& queue, Slot slot) = 0;

 protected:
  ~QueueObserver() = default;
};

// A queued message's way into, through and out of the store. It keeps queues and store in step, and counts
// the copies that share a body.
class Messages {
 public:
  struct Staging {
    WorkId work;
    Slot body = kNoSlot;  // A message of Queues::shared_bodies() that holds the rest of this one's body.
    bool from_reserve = false;  // It takes the place of a message that the same work removes.
  };

  Messages(Queues& queues, Store& store, Completions& completions, const Clock& clock, Logger& logger)
      : queues_(queues),
        arrays_(queues.arrays()),
        store_(store),
        completions_(completions),
        clock_(clock),
        logger_(logger) {}

  void add_observer(QueueObserver& observer) { observers_.push_back(&observer); }

  Entry& entry(Slot slot) { return arrays_.entries[slot]; }
  Queue& queue_of(Slot slot);
  MessageRef ref(Slot slot) const { return {slot, store_.number(slot)}; }
  // Whether the message is still on a queue.
  bool holds(MessageRef message) const;
  // The memory that reading it takes.
  size_t stored_bytes(Slot slot) const;
  // kNoSlot if it shares none.
  Slot shared_body(Slot slot) const;

  // Appends an uncommitted put. It checks no limit but the disk's.
  Result<Slot> stage(Queue& queue, Summary summary, SharedBytes payload, const Staging& staging);
  // Appends what a restart found.
  void restore_stored(Queue& queue, Slot slot, const Summary& summary, Slot body);

  void commit_put(Slot slot);
  void take(Slot slot) { queue_of(slot).messages.set_taken(slot, true); }
  void put_back(Slot slot);
  void set_locked(Slot slot, bool locked);

  // Takes a message off its queue that the log does not hold, or no longer does.
  void drop(Slot slot);
  // Takes committed messages off their queues now, and out of the store in one transaction with `changes`.
  // They may be set aside, if the caller has taken them from that list.
  void discard(std::span<const Slot> slots, std::vector<StateChange> changes = {},
               std::function<void()> durable = {});
  // Discards the shared bodies that a crash left without a copy.
  void discard_unused_bodies();

  // Gives the message with its Expiry and BackoutCount up to date, or returns false if it is not in memory.
  bool find_in_memory(Slot slot, std::optional<Result<Message>>& message);
  // `done` may run inside the call. The slot is not reused before it has returned, but the message can leave
  // its queue.
  void read(Slot slot, std::function<void(Result<Message>)> done);

  // Takes a committed message that cannot be read out of every reader's way, and says so in the log.
  void set_aside(Slot slot, const Error& damage);

 private:
  struct Pin {
    int count = 0;
    bool release_after = false;
  };

  Result<Message> open(Slot slot, const SharedBytes& payload, const SharedBytes* body);
  // Adds what is not stored with it.
  Status complete(const Entry& queued, Message& message, const SharedBytes* body) const;
  void announce(Queue& queue, Slot slot);
  void erase(Queue& queue, Slot slot);
  bool has_copies(Slot body) { return copies_.claim(body) > 0; }
  void unshare(Slot slot);
  void release(Slot slot);
  void unpin(Slot slot);

  Queues& queues_;
  SlotArrays& arrays_;
  Store& store_;
  Completions& completions_;
  const Clock& clock_;
  Logger& logger_;
  std::vector<QueueObserver*> observers_;
  std::unordered_map<Slot, Pin> pins_;  // Of those that are being read.
  // Arrays, because a hash table of millions would stop the loop whenever it grew.
  SlotArray<Slot> body_of_;     // By copy.
  SlotArray<uint32_t> copies_;  // By body.
};

}  // namespace tenace::core
