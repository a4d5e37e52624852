#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "wire/segment.h"

// The flows that only message channels use. docs/channels.md describes the exchange. Each append function
// sets the header's type.
namespace tenace {

// MESSAGE_DATA. `transmission` is the message as it lies on a transmission queue, from the MQXQH on. It is
// cut into segments of at most `transmission_bytes`, each with its own MSH.
void append_message(std::string& out, SegmentHeader header, uint32_t sequence, std::string_view transmission,
                    uint32_t transmission_bytes);

struct ChannelMessage {
  uint64_t luwid = 0;
  uint32_t sequence = 0;
  SharedBytes transmission;
};

// Joins the segments of one message after another.
class MessageJoiner {
 public:
  // Returns the message once its last segment has come. Fails for a segment that is out of place, and for a
  // message longer than `max_bytes`.
  Result<std::optional<ChannelMessage>> add(const Segment& segment, size_t max_bytes);
  bool joining() const { return next_segment_ != 0; }

 private:
  std::string bytes_;
  uint32_t sequence_ = 0;
  uint32_t length_ = 0;
  uint32_t next_segment_ = 0;
};

// The receiver's answer to an empty RESYNC_DATA: the last batch that it committed.
struct ResyncData {
  uint64_t luwid = 0;
  uint32_t sequence = 0;   // Of that batch's last message; 0 if the next is 1.
  bool was_reset = false;  // An operator has set `sequence` since.

  bool operator==(const ResyncData&) const = default;
};
void append_resync(std::string& out, const ResyncData& data);
Result<ResyncData> read_resync(const Segment& segment);

// RESET_DATA: the number that the next message will have. Both ends take `luwid` as that of their last batch.
void append_reset(std::string& out, uint64_t luwid, uint32_t next_sequence);
Result<uint32_t> read_reset(const Segment& segment);

// PING_DATA. The partner sends the same bytes back.
void append_ping(std::string& out, std::string_view data);
Result<std::string_view> read_ping(const Segment& segment);

}  // namespace tenace
