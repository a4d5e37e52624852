#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "catalog/catalog.h"

namespace tenace {

// Visits objects type by type, in the order of their names. The catalog may change between steps: an object
// that is there throughout is met exactly once.
class CatalogWalk {
 public:
  // `pattern` is a name, or the start of names followed by '*'.
  CatalogWalk(const Catalog& catalog, std::vector<ObjectType> types, std::string pattern = "*")
      : catalog_(&catalog),
        types_(std::move(types)),
        generic_(pattern.ends_with('*')),
        prefix_(std::move(pattern)) {
    if (generic_) prefix_.pop_back();
  }

  // Null at the end.
  const Object* next() {
    for (; type_ < types_.size(); ++type_, last_.reset()) {
      const Catalog::Objects& objects = catalog_->all(types_[type_]);
      const auto found = last_ ? objects.upper_bound(*last_) : objects.lower_bound(prefix_);
      if (found == objects.end() || !(generic_ ? found->first.starts_with(prefix_) : found->first == prefix_))
        continue;
      last_ = found->first;
      return &found->second;
    }
    return nullptr;
  }

 private:
  const Catalog* catalog_;
  std::vector<ObjectType> types_;
  bool generic_;
  std::string prefix_;
  size_t type_ = 0;
  std::optional<std::string> last_;
};

}  // namespace tenace
