#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string>
#include <string_view>

#include "message/message.h"
#include "store/slot_array.h"

namespace tenace::core {

using Id = std::array<MQBYTE, 24>;
using QueueId = uint32_t;  // Stored with the queue's definition and with each of its messages.
using WorkId = uint32_t;

inline Id to_id(const MQBYTE24& field) {
  Id id;
  std::memcpy(id.data(), field, id.size());
  return id;
}
inline void set_id(MQBYTE24& field, const Id& id) { std::memcpy(field, id.data(), id.size()); }
inline bool is_none(const Id& id) { return id == Id{}; }

struct Links {
  Slot previous = kNoSlot;
  Slot next = kNoSlot;
};

// What the engine keeps in memory for each queued message.
#pragma pack(push, 4)
struct Entry {
  Id message_id{};
  Id correlation_id{};
  Links links;
  uint64_t expires_wall_ms : 48 = 0;  // 0 for never.
  uint64_t priority : 4 = 0;          // Where it is queued, which need not be its MQMD.Priority.
  uint64_t persistent : 1 = 0;
  uint64_t grouped : 1 = 0;
  uint64_t reports_expiry : 1 = 0;
  uint64_t staged : 1 = 0;  // Its put is not committed.
  uint64_t taken : 1 = 0;   // Its get is under way, not committed, or in doubt.
  uint64_t locked : 1 = 0;  // By MQGMO_LOCK.
  QueueId queue = 0;
  uint32_t put_wall_seconds = 0;
  uint32_t work_or_backouts = 0;  // A staged message has a WorkId, and cannot have been backed out.

  bool is_staged_by(WorkId work) const { return staged && work_or_backouts == work; }
  uint32_t backout_count() const { return staged ? 0 : work_or_backouts; }
  bool available() const { return !staged && !taken && !locked; }
  bool expired(int64_t wall_ms) const {
    return expires_wall_ms != 0 && static_cast<int64_t>(expires_wall_ms) <= wall_ms;
  }
};
#pragma pack(pop)
static_assert(sizeof(Entry) == 76, "a deep queue's memory is mostly these");

// A message's place in a group or a segmented message.
struct GroupPlace {
  Id group{};
  int32_t sequence = 1;
  int32_t offset = 0;
  int32_t flags = 0;
  int32_t length = 0;

  bool in_group() const { return (flags & MQMF_MSG_IN_GROUP) != 0; }
  bool is_segment() const { return (flags & MQMF_SEGMENT) != 0; }
  bool ends_message() const { return !is_segment() || (flags & MQMF_LAST_SEGMENT) != 0; }
  bool ends_group() const { return ends_message() && (!in_group() || (flags & MQMF_LAST_MSG_IN_GROUP) != 0); }
};

GroupPlace place_of(const MQMD& md, size_t body_length);

// What a restart needs to queue a message without reading it.
struct Summary {
  Entry entry;
  GroupPlace place;  // If entry.grouped.
};

std::string encode_summary(const Summary& summary);
std::optional<Summary> decode_summary(std::string_view bytes);

}  // namespace tenace::core
