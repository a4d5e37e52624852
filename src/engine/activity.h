#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>
#include <vector>

// What has happened since the start. Statistics and resource topics report how it has grown.
namespace tenace {

// A run of counters in a Tally.
struct Count {
  uint8_t first = 0;
  uint8_t width = 0;

  constexpr Count then(uint8_t next_width = 1) const {
    return {static_cast<uint8_t>(first + width), next_width};
  }
};

namespace counts {

inline constexpr uint8_t kPair = 2;     // Non-persistent, then persistent.
inline constexpr uint8_t kByType = 13;  // Indexed by MQOT_*.

// Of a queue, and of the queue manager. For a queue, kPuts is every arrival, and so includes kPut1s.
inline constexpr Count kPuts{0, kPair};
inline constexpr Count kPutBytes = kPuts.then(kPair);
inline constexpr Count kGets = kPutBytes.then(kPair);
inline constexpr Count kGetBytes = kGets.then(kPair);
inline constexpr Count kQueueTimeMs = kGetBytes.then(kPair);  // Of the messages that were got.
inline constexpr Count kPut1s = kQueueTimeMs.then(kPair);
inline constexpr Count kBrowses = kPut1s.then(kPair);
inline constexpr Count kBrowseBytes = kBrowses.then(kPair);
inline constexpr Count kFailedPuts = kBrowseBytes.then();
inline constexpr Count kFailedPut1s = kFailedPuts.then();
inline constexpr Count kFailedGets = kFailedPut1s.then(3);  // By GetFailure.
inline constexpr Count kFailedBrowses = kFailedGets.then(3);
inline constexpr Count kExpired = kFailedBrowses.then();
inline constexpr Count kPurges = kExpired.then();
inline constexpr Count kPurged = kPurges.then();

// Of a queue alone.
inline constexpr Count kBackedOutPuts = kPurged.then();
inline constexpr Count kBackedOutGets = kBackedOutPuts.then();
inline constexpr Count kQueueCalls = kBackedOutGets.then(4);  // By ObjectVerb.

// Of the queue manager alone.
inline constexpr Count kConnects = kQueueCalls.then();
inline constexpr Count kFailedConnects = kConnects.then();
inline constexpr Count kDisconnects = kFailedConnects.then(3);  // By Disconnection.
inline constexpr Count kCommits = kDisconnects.then();
inline constexpr Count kFailedCommits = kCommits.then();
inline constexpr Count kBackouts = kFailedCommits.then();
inline constexpr Count kTopicPuts = kBackouts.then(kPair);  // It includes kTopicPut1s.
inline constexpr Count kTopicPut1s = kTopicPuts.then(kPair);
inline constexpr Count kTopicBytes = kTopicPut1s.then(kPair);
inline constexpr Count kFailedTopicPuts = kTopicBytes.then();
inline constexpr Count kFailedTopicPut1s = kFailedTopicPuts.then();
inline constexpr Count kPublished = kFailedTopicPut1s.then(kPair);  // Copies for subscribers.
inline constexpr Count kPublishedBytes = kPublished.then(kPair);
inline constexpr Count kDurableSubscribes = kPublishedBytes.then(3);  // By Subscribing.
inline constexpr Count kOtherSubscribes = kDurableSubscribes.then(3);
inline constexpr Count kFailedSubscribes = kOtherSubscribes.then();
inline constexpr Count kDurableUnsubscribes = kFailedSubscribes.then(2);  // Kept, then removed.
inline constexpr Count kOtherUnsubscribes = kDurableUnsubscribes.then(2);
inline constexpr Count kFailedUnsubscribes = kOtherUnsubscribes.then();
inline constexpr Count kRetainedRequests = kFailedUnsubscribes.then(2);  // Succeeded, then failed.
inline constexpr Count kObjectCalls = kRetainedRequests.then(8 * kByType);

enum GetFailure : uint8_t { kNoMessage, kTruncated, kOtherFailure };
enum ObjectVerb : uint8_t { kOpen, kClose, kInquire, kSet };
enum Disconnection : uint8_t { kByCall, kByLoss, kByOperator };
enum Subscribing : uint8_t { kCreated, kAltered, kResumed };

constexpr Count one_of(Count count, size_t index) { return {static_cast<uint8_t>(count.first + index), 1}; }
constexpr Count object_calls(ObjectVerb verb, bool failed) {
  return {static_cast<uint8_t>(kObjectCalls.first + (2 * verb + failed) * kByType), kByType};
}
static_assert(kObjectCalls.first + kObjectCalls.width <= UINT8_MAX);

}  // namespace counts

// It takes memory only as far as its last counter in use, so an idle queue's takes none.
class Tally {
 public:
  void add(Count count, size_t index = 0, uint64_t amount = 1) {
    const size_t place = count.first + index;
    if (place >= values_.size()) [[unlikely]]
      values_.resize(place + 1);
    values_[place] += amount;
  }

  uint64_t at(Count count, size_t index) const {
    return count.first + index < values_.size() ? values_[count.first + index] : 0;
  }
  uint64_t sum(Count count) const {
    uint64_t total = 0;
    for (size_t i = 0; i < count.width; ++i) total += at(count, i);
    return total;
  }

  // What was added since `earlier`, a copy of this. That then becomes equal to this.
  Tally take_since(Tally& earlier) const {
    Tally rise = *this;
    for (size_t i = 0; i < std::min(values_.size(), earlier.values_.size()); ++i)
      rise.values_[i] -= earlier.values_[i];
    earlier = *this;
    return rise;
  }

  bool operator==(const Tally&) const = default;

 private:
  std::vector<uint64_t> values_;
};

// A number with its extremes. Each watcher has its own period.
class Gauge {
 public:
  enum Watcher : uint8_t { kStatistics, kResourceTopics, kPerformanceEvents };
  struct Range {
    uint32_t low = 0;
    uint32_t high = 0;
  };

  Gauge() = default;
  explicit Gauge(uint64_t value) {
    set(value);
    ranges_.fill({now_, now_});
  }

  void set(uint64_t value) {
    now_ = static_cast<uint32_t>(std::min<uint64_t>(value, UINT32_MAX));
    for (Range& range : ranges_) range = {std::min(range.low, now_), std::max(range.high, now_)};
  }
  void add(int step) { set(int64_t{now_} + step); }
  // Begins the watcher's next period.
  Range take(Watcher watcher) { return std::exchange(ranges_.at(watcher), {now_, now_}); }

 private:
  uint32_t now_ = 0;
  std::array<Range, kPerformanceEvents + 1> ranges_;
};

struct Activity {
  Tally tally;
  Gauge connections;
  // Not durable, then durable. Of all, and then by MQSUBTYPE_*: API, ADMIN and PROXY.
  std::array<std::array<Gauge, 4>, 2> subscriptions;
};

// The answer to Reset Queue Statistics. A performance event has the same, and resets it too.
struct QueuePeriod {
  uint64_t seconds = 0;
  uint64_t high_depth = 0;
  uint64_t puts = 0;
  uint64_t gets = 0;
};

}  // namespace tenace
