#include "engine/history_entry.h"

#include "base/byte_io.h"

namespace tenace {

std::string encode_history_entry(const HistoryEntry& change) {
  std::string bytes;
  ByteWriter out(bytes);
  out.u64(change.number);
  out.i64(change.wall_ms);
  out.i32(change.actor.origin);
  out.u8(change.type ? static_cast<uint8_t>(*change.type) : 0);
  out.u64(change.dropped);
  out.u64(change.dropped_persistent.value_or(UINT64_MAX));
  for (const std::string* text :
       {&change.actor.user, &change.actor.place, &change.actor.command, &change.name})
    out.counted(*text);
  for (const std::optional<Object>* object : {&change.before, &change.after})
    out.counted(*object ? (*object)->encode() : "");
  return bytes;
}

std::optional<HistoryEntry> decode_history_entry(std::string_view bytes) {
  ByteReader in(bytes);
  HistoryEntry change;
  change.number = in.u64();
  change.wall_ms = in.i64();
  change.actor.origin = in.i32();
  const uint8_t type = in.u8();
  if (type >= kObjectTypeLimit) return std::nullopt;
  if (type != 0) change.type = static_cast<ObjectType>(type);
  change.dropped = in.u64();
  if (const uint64_t persistent = in.u64(); persistent != UINT64_MAX) change.dropped_persistent = persistent;
  for (std::string* text : {&change.actor.user, &change.actor.place, &change.actor.command, &change.name})
    *text = in.counted();
  for (std::optional<Object>* object : {&change.before, &change.after}) {
    const std::string_view encoded = in.counted();
    if (encoded.empty()) continue;
    Result<Object> decoded = Object::decode(encoded);
    if (!decoded.ok() || decoded->type() != change.type) return std::nullopt;
    *object = std::move(*decoded);
  }
  return in.ok() ? std::optional(std::move(change)) : std::nullopt;
}

}  // namespace tenace
