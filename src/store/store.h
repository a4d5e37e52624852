#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.h"
#include "base/result.h"
#include "message/persistence.h"

namespace tenace {

// A message's place in the store's table. Slots are dense and reused, so the engine indexes arrays with them.
// They mean nothing after a restart.
using Slot = uint32_t;
inline constexpr Slot kNoSlot = UINT32_MAX;

// Names a message for good. Numbers start at 1 and rise with each add, past every message that a restart
// recovers, so they are the queue order.
using MessageNumber = uint64_t;

inline constexpr size_t kMaxSummaryBytes = 255;

// Durable state other than messages. The numbers are stored; an unknown one refuses the start.
enum class StateKind : uint8_t {
  kObject = 1,
  kChannel = 2,
  kInDoubt = 3,
  kDroppedQueue = 4,
  kBranch = 5,
  kHistory = 6,
  kCluster = 7
};

struct StateChange {
  StateKind kind;
  std::string key;
  std::optional<std::string> value;  // None erases the key.
};

// Whole or absent after any crash. It names persistent messages only.
struct Transaction {
  std::vector<Slot> adds;      // Staged messages that become live.
  std::vector<Slot> removes;   // Live messages that are gone.
  std::vector<Slot> backouts;  // Live messages whose backout count rises by one.
  std::vector<StateChange> changes;

  bool empty() const { return adds.empty() && removes.empty() && backouts.empty() && changes.empty(); }
};

struct RecoveredMessage {
  Slot slot;
  Persistence persistence;  // Not persistent only if the last close() kept it.
  std::string_view summary;
  uint32_t backout_count;
};

// Sees all state first, then every live message, in any order. An error ends the recovery.
class RecoveryVisitor {
 public:
  virtual ~RecoveryVisitor() = default;
  virtual Status state(StateKind kind, std::string_view key, std::string_view value) = 0;
  virtual Status message(const RecoveredMessage& message) = 0;
};

// A non-persistent message to carry over a clean stop.
struct KeptMessage {
  Slot slot;
  std::string summary;
  uint32_t backout_count;
};

// Where messages and durable state lie. It knows nothing of queues. Every call and callback is on the engine
// thread, and only recover() and close() wait for a file. After a failed write or sync no commit callback
// runs again.
class Store {
 public:
  virtual ~Store() = default;

  // Once, before anything else. Whatever it reports is durable.
  virtual Status recover(RecoveryVisitor& visitor) = 0;

  // Takes a message. A persistent one is staged: it counts only once a transaction adds it. A non-persistent
  // one never enters the log. `summary` is what the engine needs to queue the message again after a restart
  // without its payload. Fails with 2056 when the disk has no room for it.
  virtual Result<Slot> add(Persistence persistence, std::string_view summary, SharedBytes payload) = 0;
  // As add() of a persistent message, but it may use some of the space that is reserved for gets. It is for
  // the report on a message that the same transaction removes, so that a full disk still drains.
  virtual Result<Slot> add_from_reserve(std::string_view summary, SharedBytes payload) = 0;

  // Of a released slot, it is some other number.
  virtual MessageNumber number(Slot slot) const = 0;
  // The memory that reading it takes: the payload and a little more.
  virtual size_t stored_bytes(Slot slot) const = 0;

  // `done` runs inside this call if the payload is in memory, and later otherwise. A damaged payload gives
  // an error that names the file and offset. The slot must not be released until `done` has run.
  virtual void read(Slot slot, std::function<void(Result<SharedBytes>)> done) = 0;
  // A short cut past read(): the payload, until the next call, if it is at hand.
  virtual const SharedBytes* find_in_memory(Slot /*slot*/) const { return nullptr; }

  // Uses reserved space, so it works on a full disk. `durable` runs after the sync, in the order of the
  // commits, and never inside this call. An empty transaction writes nothing and only waits its turn.
  virtual void commit(Transaction transaction, std::function<void()> durable) = 0;

  // Whether there is disk space for state that grows, such as a new definition. Fails with 2056.
  virtual Status check_room() = 0;

  // Frees the slot of a non-persistent message, of a staged one that will never be added, or of one whose
  // removal is durable.
  virtual void release(Slot slot) = 0;

  // Starts writing what has gathered, so that all commits since the last write share one sync. The engine
  // calls it whenever it runs out of work.
  virtual void flush() = 0;

  // Idle work: the marker that proves the last batch durable, checkpoints, reclaim. About once a second.
  virtual void tick() = 0;

  // True while more bytes wait for the disk than the store's limit. `drained` runs once that is over, and
  // never inside the call.
  virtual bool congested() const = 0;
  virtual void when_drained(std::function<void()> drained) = 0;

  // Whether any work is with the executor or waits for flush(), so that a callback is still to come.
  virtual bool busy() const = 0;

  // A clean stop; requires !busy(). Saves `keep` for the next recover() alone.
  virtual Status close(const std::vector<KeptMessage>& keep) = 0;
};

}  // namespace tenace
