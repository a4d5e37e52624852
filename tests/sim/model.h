#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "base/result.h"

// What applications are entitled to believe, from their calls and the replies alone. It shares no code with
// the engine or the store.
namespace tenace::sim {

using MessageId = uint64_t;
using UnitId = uint64_t;

inline constexpr size_t kQueueCount = 3;
inline constexpr size_t kKeepingQueue = 2;  // It has NPMCLASS(HIGH).

struct Seen {
  MessageId id = 0;
  bool intact = false;
  bool persistent = false;
  uint32_t backout_count = 0;
};

// What a start found.
struct Found {
  std::array<std::vector<Seen>, kQueueCount> queues;
  std::map<std::string, std::string> state;
  std::set<MessageId> reported_lost;  // By name, as damaged.
  bool kept_reported_lost = false;
};

class Model {
 public:
  struct Put {
    size_t queue = 0;
    bool persistent = false;
    size_t size = 0;
  };

  // A put outside syncpoint is a unit that is asked to commit at once.
  UnitId begin();
  MessageId put_asked(UnitId unit, Put put);
  void put_answered(MessageId id, bool accepted);
  void set_state(UnitId unit, std::string key, std::string value);
  void commit_asked(UnitId unit);
  void commit_answered(UnitId unit);
  // Returns the messages whose backout count is to rise.
  std::vector<MessageId> backout_asked(UnitId unit);
  void backout_answered(const std::vector<MessageId>& messages);

  // With no unit the get is outside syncpoint, so until it is answered it may have taken any message.
  void get_asked(std::optional<UnitId> unit, size_t queue);
  Status get_answered(std::optional<UnitId> unit, size_t queue, const std::optional<Seen>& seen);

  void stop_asked() { kept_ = Kept::kAllOrNone; }
  void stop_answered() { kept_ = Kept::kAll; }
  void start_failed() { kept_ = kept_ == Kept::kNone ? Kept::kNone : Kept::kAllOrNone; }
  // Checks a start, and takes what it found for the outcome of every call that had no answer.
  Status started(const Found& found);

  const Put* find(MessageId id) const;
  size_t depth(size_t queue) const;
  std::vector<MessageId> queued(size_t queue) const;

 private:
  enum class Kept : uint8_t { kNone, kAllOrNone, kAll };

  struct Message {
    Put put;
    uint64_t asked_at = 0;
    uint64_t answered_at = UINT64_MAX;
    std::optional<UnitId> put_by;  // Until that unit is known to have committed.
    std::optional<UnitId> held_by;
    uint32_t least_backouts = 0;
    uint32_t most_backouts = 0;
  };
  struct Unit {
    std::set<MessageId> puts;
    std::set<MessageId> gets;
    std::map<std::string, std::string> state;
    bool committing = false;
  };

  Status check_seen(const Seen& seen, size_t queue) const;
  Status check_order(const Found& found, std::set<MessageId>& present) const;
  bool took_effect(const Unit& unit, const std::set<MessageId>& present, const Found& found) const;
  Status check_nothing_lost(const std::set<MessageId>& present, const Found& found);

  std::map<MessageId, Message> messages_;
  std::map<UnitId, Unit> units_;
  std::map<std::string, std::string> state_;
  std::array<size_t, kQueueCount> unanswered_gets_{};
  Kept kept_ = Kept::kNone;
  uint64_t now_ = 0;  // Also the source of ids.
};

}  // namespace tenace::sim
