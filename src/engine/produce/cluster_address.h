#pragma once

#include <algorithm>
#include <optional>
#include <string_view>

#include "base/text.h"
#include "catalog/resolve.h"
#include "engine/queue/entry.h"

// On the cluster's transmission queue a message's CorrelId is its channel's name, as in IBM MQ. The fourth
// byte of its MsgId says how free it is, so that messages are sorted with no read.
namespace tenace::core {

inline constexpr std::string_view kFreedomMarks = "=+*";  // By Freedom.
inline constexpr size_t kFreedomByte = 3;

inline Id channel_id(std::string_view channel) {
  Id id;
  id.fill(' ');
  std::ranges::copy(channel.substr(0, id.size()), id.begin());
  return id;
}

inline std::string_view channel_of(const Id& correlation_id) { return unpadded(bytes_of(correlation_id)); }

// For Resolving::group. Segments have one too.
inline std::string group_of(const MQMD& md) {
  constexpr int32_t kParts = MQMF_MSG_IN_GROUP | MQMF_LAST_MSG_IN_GROUP | MQMF_SEGMENT | MQMF_LAST_SEGMENT;
  const bool is_part = md.Version >= MQMD_VERSION_2 && (md.MsgFlags & kParts) != 0;
  return is_part && !is_none(to_id(md.GroupId)) ? std::string(bytes_of(md.GroupId)) : "";
}

// Requires that the MsgId is the queue manager's own.
inline void address_in_cluster(MQMD& md, std::string_view channel, Freedom freedom) {
  set_id(md.CorrelId, channel_id(channel));
  md.MsgId[kFreedomByte] = kFreedomMarks[static_cast<size_t>(freedom)];
}

// None for a message that a program put on that queue by its name.
inline std::optional<Freedom> freedom_of(const Entry& entry) {
  const size_t mark = kFreedomMarks.find(static_cast<char>(entry.message_id[kFreedomByte]));
  return mark == std::string_view::npos ? std::nullopt : std::optional(static_cast<Freedom>(mark));
}

}  // namespace tenace::core
