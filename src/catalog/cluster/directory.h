#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/cluster/record.h"

namespace tenace {

// How far the full repositories have been asked about the name of a queue or a member.
enum class Inquiry : uint8_t {
  kUnasked,
  kAsked,
  kAnswered,    // From then on they tell of each change.
  kUnanswered,  // In time.
};

// What a queue manager knows of its clusters, in memory: its own records, and those that it has been told. A
// record and its object keep their addresses until it is erased.
class ClusterDirectory {
 public:
  using Found = std::vector<const ClusterRecord*>;
  using Names = std::set<std::string, std::less<>>;

  ClusterDirectory() = default;
  ClusterDirectory(const ClusterDirectory& other) { *this = other; }
  ClusterDirectory(ClusterDirectory&&) = default;
  ClusterDirectory& operator=(const ClusterDirectory& other);
  ClusterDirectory& operator=(ClusterDirectory&&) = default;

  // Those in which it has a shared CLUSRCVR.
  const Names& clusters() const { return clusters_; }
  bool is_member() const { return !clusters_.empty(); }
  bool is_repository(std::string_view cluster) const { return repository_of_.contains(cluster); }
  bool is_own(const ClusterRecord& record) const { return record.key.owner == own_name_; }
  // Whether it is shared, in a cluster that this queue manager is in.
  bool counts(const ClusterRecord& record) const {
    return record.is_shared() && clusters_.contains(record.key.cluster);
  }

  // All of these are in the order of their keys, and include what is no longer shared.
  const ClusterRecord* find(const ClusterKey& key) const;
  Found named(ObjectType type, std::string_view name) const;
  Found owned_by(std::string_view owner, ObjectType type) const;
  Found of_type(ObjectType type) const;
  // Null at the end. With no argument, first_key() lies before every record.
  const ClusterRecord* after(const ClusterKey& key) const;
  static ClusterKey first_key(ObjectType type = ObjectType::kQueue) { return {type}; }

  // These count.
  Found topics_at(std::string_view topic_string) const;
  bool has_topics() const { return !topics_.empty(); }
  Found receivers_of(std::string_view member, std::string_view cluster) const;  // With "", in any.
  // Whether a queue or a member of that name counts.
  bool knows(std::string_view name) const;

  size_t size() const { return records_.size(); }
  size_t bytes() const { return bytes_; }
  size_t bytes_of(std::string_view owner) const;
  // The owner's oldest record that is no longer shared, if it has more than `most` such. Never a channel.
  const ClusterRecord* surplus_of(std::string_view owner, size_t most) const;

  Inquiry inquiry(std::string_view name) const;
  const std::map<std::string, Inquiry, std::less<>>& inquiries() const { return inquiries_; }
  // Whether an answer is likely to come soon.
  bool in_touch() const { return in_touch_; }

  // For the Catalog and the engine.
  void set_own_name(const std::string& name);
  const ClusterRecord& put(ClusterRecord record);
  void erase(const ClusterKey& key);
  void set_inquiry(const std::string& name, Inquiry inquiry);
  void forget_inquiries();  // But those under way.
  void set_in_touch(bool in_touch) { in_touch_ = in_touch; }

 private:
  struct ByKey {
    using is_transparent = void;
    static ClusterKey::View view(const ClusterKey::View& key) { return key; }
    static ClusterKey::View view(const ClusterRecord& record) { return record.key.view(); }
    static ClusterKey::View view(const ClusterRecord* record) { return record->key.view(); }
    bool operator()(const auto& one, const auto& other) const { return view(one) < view(other); }
  };
  using Index = std::set<const ClusterRecord*, ByKey>;
  struct Holdings {
    Index records;
    std::map<std::pair<uint64_t, ClusterKey::View>, const ClusterRecord*> unshared;  // By version.
    size_t bytes = 0;
  };

  void index(const ClusterRecord& record);
  void unindex(const ClusterRecord& record);
  void derive_membership();

  std::string own_name_;
  std::set<ClusterRecord, ByKey> records_;
  std::map<std::string, Holdings, std::less<>> by_owner_;
  std::map<std::string, Index, std::less<>> topics_;  // The shared ones, by topic string.
  size_t bytes_ = 0;
  Names clusters_;
  Names repository_of_;
  std::map<std::string, Inquiry, std::less<>> inquiries_;
  bool in_touch_ = false;
};

}  // namespace tenace
