#include "auth/recorded_principal.h"

#include "base/byte_io.h"

namespace tenace {
namespace {

constexpr uint8_t kOwnerBit = 1;
constexpr uint8_t kChannelAgentBit = 2;
constexpr uint8_t kPlaceBit = 4;

}  // namespace

// No user's name starts with a NUL, so that marks the whole form.
std::string record_principal(const Principal& principal) {
  std::string bytes;
  ByteWriter out(bytes);
  out.u8(0);
  out.u8((principal.owner ? kOwnerBit : 0) | (principal.channel_agent ? kChannelAgentBit : 0) |
         (principal.place.empty() ? 0 : kPlaceBit));
  out.counted(principal.user);
  if (!principal.place.empty()) out.counted(principal.place);
  for (const std::string& group : principal.groups) out.counted(group);
  return bytes;
}

Principal recorded_principal(std::string_view put_by) {
  if (!put_by.starts_with('\0')) return {.user = std::string(put_by)};
  ByteReader in(put_by.substr(1));
  Principal principal;
  const uint8_t bits = in.u8();
  principal.owner = (bits & kOwnerBit) != 0;
  principal.channel_agent = (bits & kChannelAgentBit) != 0;
  principal.user = in.counted();
  if ((bits & kPlaceBit) != 0) principal.place = in.counted();
  while (in.ok() && in.remaining() > 0) principal.groups.emplace_back(in.counted());
  return in.ok() ? principal : Principal();
}

}  // namespace tenace
