#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/cluster/workload.h"
#include "catalog/object.h"

namespace tenace {

inline constexpr std::string_view kCommandQueue = "SYSTEM.ADMIN.COMMAND.QUEUE";

// The definitions of one queue manager, in memory. An object keeps its address until it is erased.
class Catalog {
 public:
  using Objects = std::map<std::string, Object, std::less<>>;

  const Object* find(ObjectType type, std::string_view name) const;
  const Objects& all(ObjectType type) const { return objects_.at(static_cast<size_t>(type)); }
  // Requires that the queue manager's own object was put.
  const Object& queue_manager() const;
  const std::string& name() const { return queue_manager().name(); }

  // Whether some queue's INITQ is this name.
  bool is_initiation_queue(std::string_view name) const { return !named_by(kInitiation, name).empty(); }

  // References that can be followed backwards without a look at every object.
  enum Reference : uint8_t {
    kInitiation,   // A queue's INITQ.
    kStream,       // A queue's STREAMQ.
    kTopicString,  // A topic object's TOPICSTR.
    kDestination,  // A subscription's DEST.
  };
  using Names = std::set<std::string, std::less<>>;
  // The objects whose reference has this value. It lasts until version() changes.
  const Names& named_by(Reference reference, std::string_view value) const;

  const ClusterDirectory& clusters() const { return clusters_; }
  const Workload& workload() const { return workload_; }
  // For what is not stored, and changes no version. Records go through put() and erase().
  ClusterDirectory& clusters() { return clusters_; }
  Workload& workload() { return workload_; }

  // Adds or replaces.
  void put(Object object);
  void erase(ObjectType type, std::string_view name);
  const ClusterRecord& put(ClusterRecord record);
  void erase(const ClusterKey& key);
  // Changes with every put and erase.
  uint64_t version() const { return version_; }

 private:
  void index_references(const Object* object, bool add);

  std::array<Objects, kObjectTypeLimit> objects_;
  std::array<std::map<std::string, Names, std::less<>>, kDestination + 1> references_;
  ClusterDirectory clusters_;
  Workload workload_;
  uint64_t version_ = 1;
};

// What a new queue manager has: its own object first, then the SYSTEM objects. They are stamped with
// `created_wall_ms` unless it is 0.
std::vector<Object> default_objects(std::string_view queue_manager_name, int64_t created_wall_ms = 0);

}  // namespace tenace
