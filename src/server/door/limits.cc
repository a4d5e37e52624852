#include "server/door/limits.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/environment.h"
#include "base/text.h"

namespace tenace {
namespace {

constexpr int64_t kLargestDoorSetting = 1'000'000;
constexpr size_t kMaxOpenSegments = 4096;

Result<size_t> door_setting(const char* name, size_t otherwise) {
  const std::string text = environment(name);
  if (text.empty()) return otherwise;
  const auto value = parse_integer(text);
  if (value && *value >= 1 && *value <= kLargestDoorSetting) return static_cast<size_t>(*value);
  return Error{MQRC_ENVIRONMENT_ERROR, fmt::format("{} is '{}', but must be a number from 1 to {}.", name,
                                                   printable(text), kLargestDoorSetting)};
}

}  // namespace

Result<DoorLimits> door_limits(size_t descriptors) {
  DoorLimits limits;
  TENACE_ASSIGN(const size_t connections, door_setting("TENACE_MAX_CONNECTIONS", limits.connections));
  TENACE_ASSIGN(const size_t memory_mib,
                door_setting("TENACE_CONNECTION_MEMORY_MIB", limits.memory_bytes >> 20));
  TENACE_ASSIGN(const size_t stall_s, door_setting("TENACE_STALL_SECONDS", limits.stall_ms / 1000));
  limits.memory_bytes = memory_mib << 20;
  limits.stall_ms = static_cast<int64_t>(stall_s) * 1000;

  const size_t for_sockets = descriptors - std::min<size_t>(descriptors / 3, 1024);
  const size_t headroom = std::min<size_t>(for_sockets / 16, 256);
  limits.connections = std::min(connections, for_sockets - 2 * headroom);
  limits.tcp_sockets = limits.connections + headroom;
  limits.sockets = limits.tcp_sockets + headroom;
  limits.open_segments = std::clamp<size_t>((descriptors - limits.sockets) / 4, 1, kMaxOpenSegments);
  return limits;
}

}  // namespace tenace
