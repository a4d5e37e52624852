#pragma once

#include <map>

#include "engine/queue/entry.h"

namespace tenace::core {

// One queue's available messages that expire, by the tenth of a second in which they do. It costs 8 bytes for
// each.
class ExpiryIndex {
 public:
  explicit ExpiryIndex(SlotArrays& arrays) : arrays_(arrays) {}

  void add(Slot slot) {
    Ends& ends = buckets_[bucket_of(slot)];
    arrays_.expiry_links.claim(slot) = {ends.last, kNoSlot};
    (ends.last == kNoSlot ? ends.first : arrays_.expiry_links[ends.last].next) = slot;
    ends.last = slot;
  }

  void erase(Slot slot) {
    const auto bucket = buckets_.find(bucket_of(slot));
    TENACE_CHECK(bucket != buckets_.end());
    const auto [previous, next] = arrays_.expiry_links[slot];
    (previous == kNoSlot ? bucket->second.first : arrays_.expiry_links[previous].next) = next;
    (next == kNoSlot ? bucket->second.last : arrays_.expiry_links[next].previous) = previous;
    if (bucket->second.first == kNoSlot) buckets_.erase(bucket);
  }

  // From when first_expired() finds one; INT64_MAX if never.
  int64_t earliest_wall_ms() const { return buckets_.empty() ? INT64_MAX : buckets_.begin()->first; }

  Slot first_expired(int64_t wall_ms) const {
    return earliest_wall_ms() <= wall_ms ? buckets_.begin()->second.first : kNoSlot;
  }

 private:
  static constexpr int64_t kBucketMs = 100;

  struct Ends {
    Slot first = kNoSlot;
    Slot last = kNoSlot;
  };

  int64_t bucket_of(Slot slot) const {
    return (static_cast<int64_t>(arrays_.entries[slot].expires_wall_ms) + kBucketMs - 1) / kBucketMs *
           kBucketMs;
  }

  SlotArrays& arrays_;
  std::map<int64_t, Ends> buckets_;  // By their end.
};

}  // namespace tenace::core
