#include "audit/snapshot.h"

#include "base/byte_io.h"

namespace tenace::audit {
namespace {

// The values are the facts, the queue manager's own object, then the other objects.
constexpr size_t kFirstObjectValue = 1;
constexpr char kRecordMark = 'R';  // No object starts with it.

std::string encode_facts(const LiveFacts& facts) {
  std::string bytes;
  ByteWriter out(bytes);
  out.u64(facts.non_persistent_depths.size());
  for (const auto& [queue, depth] : facts.non_persistent_depths) {
    out.counted(queue);
    out.u64(depth);
  }
  for (const auto* puts : {&facts.defaulted_puts, &facts.unstated_puts}) {
    out.u64(puts->size());
    for (const auto& [key, count] : *puts) {
      out.counted(key.first);
      out.counted(key.second);
      out.u64(count);
    }
  }
  out.u64(facts.persistence_changes.size());
  for (const auto& [object, text] : facts.persistence_changes) {
    out.u8(static_cast<uint8_t>(object.first));
    out.counted(object.second);
    out.counted(text);
  }
  out.u32(facts.instances);
  out.u32(facts.instances_in_sync);
  out.u64(facts.doubts.size());
  for (const auto& [queue, doubt] : facts.doubts) {
    out.counted(queue);
    for (const uint64_t count :
         {doubt.transactions, doubt.puts, doubt.gets, doubt.non_persistent, doubt.oldest_seconds})
      out.u64(count);
  }
  out.u64(facts.shares.size());
  for (const Share& share : facts.shares) {
    out.counted(share.member);
    out.counted(share.channel);
    out.u32(share.weight);
    out.counted(share.passed_over);
  }
  out.i32(facts.route_status.reason());
  if (!facts.route_status.ok()) out.counted(facts.route_status.error().text);
  return bytes;
}

std::optional<LiveFacts> decode_facts(std::string_view bytes) {
  LiveFacts facts;
  ByteReader in(bytes);
  for (uint64_t left = in.u64(); left > 0 && in.ok(); --left) {
    const std::string queue(in.counted());
    facts.non_persistent_depths[queue] = in.u64();
  }
  for (auto* puts : {&facts.defaulted_puts, &facts.unstated_puts}) {
    for (uint64_t left = in.u64(); left > 0 && in.ok(); --left) {
      const std::string caller(in.counted());
      const std::string queue(in.counted());
      (*puts)[{caller, queue}] = in.u64();
    }
  }
  for (uint64_t left = in.u64(); left > 0 && in.ok(); --left) {
    const auto type = static_cast<ObjectType>(in.u8());
    const std::string name(in.counted());
    facts.persistence_changes[{type, name}] = in.counted();
  }
  facts.instances = in.u32();
  facts.instances_in_sync = in.u32();
  for (uint64_t left = in.u64(); left > 0 && in.ok(); --left) {
    const std::string queue(in.counted());
    facts.doubts[queue] = {in.u64(), in.u64(), in.u64(), in.u64(), in.u64()};
  }
  for (uint64_t left = in.u64(); left > 0 && in.ok(); --left)
    facts.shares.push_back(
        {std::string(in.counted()), std::string(in.counted()), in.u32(), std::string(in.counted())});
  if (const Reason reason = in.i32(); reason != MQRC_NONE)
    facts.route_status = Error{reason, std::string(in.counted())};
  return in.ok() ? std::optional(std::move(facts)) : std::nullopt;
}

// This also keeps passwords out.
Object cut_down(const Object& object) {
  Object copy(object.type(), object.subtype(), object.name());
  for (const auto& [selector, value] : object.changed_values()) {
    if (plays_a_part(selector)) copy.set(selector, value);
  }
  return copy;
}

}  // namespace

std::string encode_snapshot_facts(const LiveFacts& facts) { return encode_facts(facts); }

std::string encode_snapshot_object(const Object& object) { return cut_down(object).encode(); }

std::string encode_snapshot_record(const ClusterRecord& record) {
  return kRecordMark + encode_cluster_record(record);
}

Result<Site> decode_snapshot(const std::vector<std::string>& values) {
  const Error unreadable{
      MQRC_UNEXPECTED_ERROR,
      "The queue manager's answer cannot be read. Use the same version of Tenace as it does."};
  Site site;
  if (!values.empty()) site.live = decode_facts(values.front());
  if (!site.live) return unreadable;
  for (size_t i = kFirstObjectValue; i < values.size(); ++i) {
    if (values[i].starts_with(kRecordMark)) {
      TENACE_ASSIGN(site.cluster_records.emplace_back(),
                    decode_cluster_record(std::string_view(values[i]).substr(1)));
      continue;
    }
    TENACE_ASSIGN(Object object, Object::decode(values[i]));
    site.catalog.put(std::move(object));
  }
  if (site.catalog.all(ObjectType::kQueueManager).empty()) return unreadable;
  return site;
}

}  // namespace tenace::audit
