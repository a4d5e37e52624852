#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/object.h"

namespace tenace {

inline constexpr std::string_view kCommandQueue = "SYSTEM.ADMIN.COMMAND.QUEUE";

// The definitions of one queue manager, in memory. A pointer to an object lasts until version() changes.
class Catalog {
 public:
  using Objects = std::map<std::string, Object, std::less<>>;

  const Object* find(ObjectType type, std::string_view name) const;
  const Objects& all(ObjectType type) const { return objects_.at(static_cast<size_t>(type)); }
  // Requires that the queue manager's own object was put.
  const Object& queue_manager() const;
  const std::string& name() const { return queue_manager().name(); }

  // Whether some queue's INITQ is this name.
  bool is_initiation_queue(std::string_view name) const { return initiation_queues_.contains(name); }

  // Adds or replaces.
  void put(Object object);
  void erase(ObjectType type, std::string_view name);
  // Changes with every put and erase.
  uint64_t version() const { return version_; }

 private:
  void count_initiation_queue(const Object* queue, int step);

  std::array<Objects, kObjectTypeLimit> objects_;
  std::map<std::string, int, std::less<>> initiation_queues_;  // How many queues name each.
  uint64_t version_ = 1;
};

// What a new queue manager has: its own object first, then the SYSTEM objects. They are stamped with
// `created_wall_ms` unless it is 0.
std::vector<Object> default_objects(std::string_view queue_manager_name, int64_t created_wall_ms = 0);

}  // namespace tenace
