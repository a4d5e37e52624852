#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "catalog/object.h"

// What the members of a cluster tell each other.
namespace tenace {

inline constexpr std::string_view kClusterTransmissionQueue = "SYSTEM.CLUSTER.TRANSMIT.QUEUE";
// Where a member addresses a publication for another. The receiver publishes it instead of queueing it.
inline constexpr std::string_view kClusterPublicationQueue = "SYSTEM.INTER.QMGR.PUBS";

inline constexpr size_t kMaxClusterRecordBytes = 16'000;
inline constexpr size_t kMaxVouchedRepositories = 16;

// One thing that one member shares in one cluster.
struct ClusterKey {
  using View = std::tuple<ObjectType, std::string_view, std::string_view, std::string_view>;

  // kChannel is a CLUSRCVR, and stands for the membership. kSubscription is a proxy: see proxy_name().
  ObjectType type = ObjectType::kChannel;
  std::string name;
  std::string cluster;
  std::string owner;

  View view() const { return {type, name, cluster, owner}; }
  auto operator<=>(const ClusterKey&) const = default;
};

// The numbers are stored.
enum class RecordState : uint8_t {
  kShared = 0,
  kWithdrawn = 1,  // By its owner. The record stays, so that an older copy cannot bring it back.
  kRemoved = 2,    // By RESET CLUSTER.
};

struct ClusterRecord {
  ClusterKey key;
  std::string owner_id;
  uint64_t version = 0;  // When it was issued, in milliseconds, unless an earlier one had a later time.
  RecordState state = RecordState::kShared;
  // These three are of a channel only.
  bool repository = false;
  bool suspended = false;
  std::vector<std::string> vouched;  // Those that its owner's manual senders reach.
  std::optional<Object> object;      // Only the attributes that are shared. A proxy has none.

  bool is_shared() const { return state == RecordState::kShared; }
  // Requires that it is no proxy.
  const Object& definition() const;
  // A total order, so that all who have seen the same copies keep the same one.
  bool supersedes(const ClusterRecord& other) const;
  bool operator==(const ClusterRecord&) const = default;
};

std::string encode_cluster_key(const ClusterKey& key);
std::string encode_cluster_record(const ClusterRecord& record);
// For bytes from another member. Attributes that are not shared are dropped, and the rest are checked.
Result<ClusterRecord> decode_cluster_record(std::string_view bytes);

std::span<const Selector> shared_selectors(ObjectType type);
// A CLUSRCVR, queue or topic, cut down to what is shared.
Object shared_part(const Object& object);
// Whether a topic object can be shared: not the root of the tree, and nothing of the queue manager's own.
bool is_shareable_topic(const Object& topic);

// All of a member's subscriptions with one pattern make one proxy. `schema` is an MQWS_*.
std::string proxy_name(std::string_view pattern, int32_t schema);
std::string_view proxy_pattern(std::string_view name);
int32_t proxy_schema(std::string_view name);

}  // namespace tenace
