#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "engine/common/ids.h"
#include "message/message.h"
#include "store/slot_array.h"

namespace tenace::core {

using QueueId = uint32_t;  // Stored with the queue's definition and with each of its messages.
inline constexpr QueueId kNoQueue = 0;
// No definition has it. Its messages are the bodies that the copies of a publication share.
inline constexpr QueueId kSharedBodiesQueue = UINT32_MAX;

using WorkId = uint32_t;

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
  uint64_t expires_wall_ms : 44 = 0;  // 0 for never.
  uint64_t put_hundredths : 7 = 0;    // Added to put_wall_seconds. They are not stored.
  uint64_t priority : 4 = 0;          // Where it is queued, which need not be its MQMD.Priority.
  uint64_t persistent : 1 = 0;        // Whether it is in the log.
  uint64_t grouped : 1 = 0;
  uint64_t reports_expiry : 1 = 0;
  uint64_t shares_body : 1 = 0;
  uint64_t staged : 1 = 0;      // Its put is not committed.
  uint64_t taken : 1 = 0;       // Its get is under way, not committed, or in doubt.
  uint64_t locked : 1 = 0;      // By MQGMO_LOCK.
  uint64_t skipped : 1 = 0;     // A search went past it for a reason that can end.
  uint64_t bookmarked : 1 = 0;  // A Bookmark may be on it.
  QueueId queue = kNoQueue;
  uint32_t put_wall_seconds = 0;
  uint32_t work_or_backouts = 0;  // A staged message has a WorkId, and cannot have been backed out.

  bool is_staged_by(WorkId work) const { return staged && work_or_backouts == work; }
  uint32_t backout_count() const { return staged ? 0 : work_or_backouts; }
  int64_t put_wall_ms() const { return int64_t{put_wall_seconds} * 1000 + put_hundredths * 10; }
  bool available() const { return !staged && !taken && !locked; }
  bool expired(int64_t wall_ms) const {
    return expires_wall_ms != 0 && static_cast<int64_t>(expires_wall_ms) <= wall_ms;
  }
};
#pragma pack(pop)

static_assert(sizeof(Entry) == 76, "a deep queue's memory is mostly these");

// The engine's per-message arrays, which all queues share. Only `entries` has every slot.
struct SlotArrays {
  SlotArray<Entry> entries;
  std::array<SlotArray<Links>, 3> id_links;  // By IdKind.
  SlotArray<Links> expiry_links;
  uint64_t hash_seed = 0;
};

// A slot, and proof against its reuse.
struct MessageRef {
  Slot slot = kNoSlot;
  MessageNumber number = 0;
};

// A message's place in a group or a segmented message.
struct GroupPlace {
  Id group{};
  int32_t sequence = 1;
  int32_t offset = 0;
  int32_t flags = 0;
  int32_t length = 0;         // Of its data. A report counts as long as the segment that it reports on.
  int32_t header_length = 0;  // A program that cuts its own messages may count this in its offsets.
  int32_t feedback = 0;       // Of a report. Only reports of one kind belong together.

  bool in_group() const { return (flags & MQMF_MSG_IN_GROUP) != 0; }
  bool is_segment() const { return (flags & MQMF_SEGMENT) != 0; }
  bool ends_message() const { return !is_segment() || (flags & MQMF_LAST_SEGMENT) != 0; }
  bool ends_group() const { return ends_message() && (!in_group() || (flags & MQMF_LAST_MSG_IN_GROUP) != 0); }
};

// Of a message whose body is `headers` and then `data`. It reads the headers of segments only.
GroupPlace place_of(const MQMD& md, std::string_view headers, const SharedBytes& data);

// What a restart needs to queue a message without reading it.
struct Summary {
  Entry entry;
  GroupPlace place;        // If entry.grouped.
  MessageNumber body = 0;  // If entry.shares_body.
};

std::string encode_summary(const Summary& summary);
std::optional<Summary> decode_summary(std::string_view bytes);

}  // namespace tenace::core
