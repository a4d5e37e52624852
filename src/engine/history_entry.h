#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "catalog/object.h"

// The entries of the history of changes.
namespace tenace {

// Who makes a change, and how. As it stands, it is the queue manager itself.
struct Actor {
  int32_t origin = MQEVO_INTERNAL;
  std::string user;
  std::string place;
  std::string command;  // It holds no password.

  // The history keeps operators' changes apart, so that no busy program can push them out.
  bool is_operator() const {
    return origin == MQEVO_CONSOLE || origin == MQEVO_INIT || origin == MQEVO_MSG || origin == MQEVO_REST;
  }
  bool operator==(const Actor&) const = default;
};

// What stands in an entry for a password, and for one that differs from the one before.
inline constexpr std::string_view kHiddenSecret = "********";
inline constexpr std::string_view kChangedSecret = "(changed)";

// With neither `before` nor `after`, it tells of a command that changed no definition.
struct HistoryEntry {
  uint64_t number = 0;  // From 1, for the life of the queue manager.
  int64_t wall_ms = 0;
  Actor actor;
  std::optional<ObjectType> type;
  std::string name;
  std::optional<Object> before;
  std::optional<Object> after;
  uint64_t dropped = 0;                        // Messages.
  std::optional<uint64_t> dropped_persistent;  // Among them, if that is known.

  bool operator==(const HistoryEntry&) const = default;
};

std::string encode_history_entry(const HistoryEntry& change);
std::optional<HistoryEntry> decode_history_entry(std::string_view bytes);

}  // namespace tenace
