#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "engine/calls.h"

// The messages of a run. Each says in its ids and data which one it is, so that whatever the queue manager
// makes of it can be traced back.
namespace tenace::sim::mqi {

inline constexpr std::array<std::string_view, 3> kColours = {"red", "blue", "green"};

// One logical message, as its application means it.
struct Letter {
  uint32_t serial = 0;
  std::string data;
  bool persistent = false;
  int32_t priority = 0;
  int32_t expiry = MQEI_UNLIMITED;
  int32_t report = MQRO_NONE;
  int reply_node = 0;
  int tag = 0;      // Its CorrelId; 0 for none.
  int colour = -1;  // With `number`, its properties; -1 for none.
  int number = 0;
  uint32_t group = 0;  // The serial of the group's first letter; 0 for none. The others follow it.
  uint32_t group_size = 0;
  bool segmented = false;  // By the application.
  bool divisible = false;  // By the queue manager.
  int topic = -1;
  int32_t level = 9;
  int64_t delay_ms = 0;

  // The end of the range that stands for all of it. An empty letter too needs one that is not empty.
  uint32_t end() const { return std::max<uint32_t>(1, data.size()); }
  int32_t sequence() const { return group == 0 ? 1 : static_cast<int32_t>(serial - group + 1); }
  bool ends_group() const { return group == 0 || serial - group + 1 == group_size; }
};

// Of a letter's data.
struct Range {
  uint32_t begin = 0;
  uint32_t end = 0;

  bool overlaps(Range other) const { return begin < other.end && other.begin < end; }
  bool operator==(const Range&) const = default;
};

std::string data_for(uint32_t serial, size_t size);
void set_message_id(MQMD& md, uint32_t serial);
void set_correlation_id(MQMD& md, int tag);
// The descriptor and body for a put of this part of the letter.
PutRequest compose(const Letter& letter, Range range);
// Puts an MQXQH in front, as a program does that writes to a transmission queue itself.
void address_by_hand(PutRequest& request, const std::string& queue, const std::string& queue_manager);

// Why a message exists.
enum class Role : uint8_t {
  kOriginal,
  kStreamCopy,
  kPublication,
  kRetainedPublication,
  kArrivalReport,
  kDeliveryReport,
  kExpiryReport,
  kExceptionReport,
};
inline constexpr size_t kRoles = static_cast<size_t>(Role::kExceptionReport) + 1;
inline bool is_report(Role role) { return role >= Role::kArrivalReport; }
std::string_view describe(Role role);

// A message that a get returned, taken apart. It refers to that message.
struct Sighting {
  const Message& message;
  uint32_t serial = 0;
  Role role = Role::kOriginal;  // A stream copy looks like its original.
  int subscription = -1;
  std::string_view data;  // Behind all headers.
  int colour = -1;
  int number = 0;
  std::string undelivered_to;  // What a dead letter's header says.
  Reason undelivered_for = MQRC_NONE;

  Range range_in(const Letter& letter) const;
};
Result<Sighting> examine(const Message& message, bool dead_letter);
// Whether all that no hop may change is as it was put.
Status compare(const Sighting& sighting, const Letter& letter, bool joined);

struct SelectorRule {
  std::string_view text;
  bool (*accepts)(const Letter&);
};
// The first is no selector at all, and the second accepts nothing.
extern const std::array<SelectorRule, 6> kSelectors;

inline constexpr std::array<std::string_view, 4> kTopics = {"a", "a/b", "a/b/c", "d/b"};
inline constexpr std::array<std::string_view, 9> kPatterns = {"a",   "a/b", "a/b/c", "d/b",  "#",
                                                              "a/#", "a/+", "+/b",   "#/b/#"};
bool pattern_covers(std::string_view pattern, std::string_view topic);

}  // namespace tenace::sim::mqi
