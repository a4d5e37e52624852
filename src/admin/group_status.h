#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <cmqcfc.h>

#include "base/json.h"

// A replicated group, as one of its instances sees it. Only the active instance knows for certain.
namespace tenace {

struct InstanceStatus {
  std::string name;
  std::string address;
  int32_t role = MQNHAROLE_UNKNOWN;
  int32_t state = MQNHASTATUS_UNKNOWN;
  bool in_sync = false;  // Able to take over.
  bool linked_to_active = false;
  bool linked = false;          // To the instance that reports.
  int64_t backlog_bytes = -1;   // Not yet acknowledged; -1 if that is not known.
  uint64_t acknowledged = 0;    // The index of the last entry that it has synced.
  int64_t in_sync_wall_ms = 0;  // When it was last seen in sync; 0 for never.
  int64_t updated_wall_ms = 0;

  std::string in_sync_time() const;  // In ISO 8601; empty for never.
  int64_t backlog_kib() const {
    return backlog_bytes < 0 ? MQNHABACKLOG_UNKNOWN : (backlog_bytes + 1023) / 1024;
  }
};

struct GroupStatus {
  std::string instance;  // The one that reports.
  uint64_t term = 0;
  uint64_t committed = 0;
  uint64_t elections = 0;   // Leaders that it has seen elected since it started.
  std::string waiting_for;  // Why there is no active instance, or this one has no vote. For people.
  std::vector<InstanceStatus> instances;

  // One with no role, if `instances` lacks it.
  InstanceStatus own() const;
  // Empty if none is known.
  std::string active() const;
  size_t in_sync_count() const;
  size_t majority() const { return instances.size() / 2 + 1; }
  // Whether the others could serve if this instance ended.
  bool can_spare_own() const { return in_sync_count() - own().in_sync >= majority(); }
};

// What a running instance tells about its group.
class GroupControl {
 public:
  virtual ~GroupControl() = default;
  virtual GroupStatus status() const = 0;
};

// In dspmq's words.
std::string_view role_name(int32_t role);
std::string_view instance_state_name(int32_t state);
// An entry's index in the form of IBM's log sequence numbers: "<0:0:1:34464>".
std::string format_log_position(uint64_t index);

Json group_to_json(const GroupStatus& group);
// Takes any JSON.
GroupStatus group_from_json(const Json& json);

}  // namespace tenace
