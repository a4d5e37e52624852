#pragma once

#include <cstdint>
#include <string_view>

#include "catalog/catalog.h"
#include "message/pcf.h"

namespace tenace {

inline constexpr std::string_view kQueueManagerEventQueue = "SYSTEM.ADMIN.QMGR.EVENT";

// An event or statistics message, in the making.
//
//   Event(MQCMD_CHANNEL_EVENT, MQRC_CHANNEL_STARTED).text(MQCACH_CHANNEL_NAME, name, MQ_CHANNEL_NAME_LENGTH)
class Event {
 public:
  // The command decides the queue. The queue manager's name is added where the layout starts with it.
  explicit Event(int32_t command, Reason reason = MQRC_NONE);

  Event& add(PcfParameter parameter);
  // It stops at the largest that the field holds.
  Event& count(Selector selector, uint64_t value);
  Event& integer(Selector selector, int32_t value) { return add(PcfParameter::integer(selector, value)); }
  // Cut or padded to `width`.
  Event& text(Selector selector, std::string_view value, size_t width);
  Event& text_if_any(Selector selector, std::string_view value, size_t width) {
    return value.empty() ? *this : text(selector, value, width);
  }
  // What is added until the next group, or the end, belongs to this one.
  Event& group(Selector selector);

  const PcfMessage& pcf() const { return pcf_; }
  // Empty if the command has none.
  std::string_view queue() const;

 private:
  PcfMessage pcf_;
  size_t group_ = SIZE_MAX;
};

// Whether the queue manager's switches ask for events of this reason. One with no switch is always wanted.
bool wants_event(const Catalog& catalog, Reason reason);

// Whether an open that fails so gives a local or a remote event.
bool is_of_broken_route(Reason reason);

// A statistics message, as far as its interval.
struct Interval {
  int64_t start_wall_ms = 0;
  int64_t end_wall_ms = 0;
};
Event statistics_event(int32_t command, const Catalog& catalog, const Interval& interval);
inline constexpr size_t kMaxStatisticsGroups = 100;  // In one message.

// Whether an object's STATQ or STATCHL is on, by itself or through the queue manager's.
bool is_collected(const Catalog& catalog, const Object& object, Selector setting);

}  // namespace tenace
