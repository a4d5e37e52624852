#pragma once

#include <string>
#include <vector>

#include "base/logger.h"
#include "catalog/catalog.h"
#include "store/store.h"

namespace tenace::core {

// Of one member's records that are no longer shared. The oldest go first.
inline constexpr size_t kMaxUnsharedRecords = 10'000;

// Told inside the call that makes the change. A record that is replaced leaves and comes again.
class ClusterObserver {
 public:
  virtual void on_record_leaving(const ClusterRecord& /*record*/) {}
  virtual void on_record(const ClusterRecord& /*record*/) {}

 protected:
  ~ClusterObserver() = default;
};

// The one writer of the cluster directory. Whatever it holds can be told again, so on a full disk a new
// record is kept in memory alone.
class ClusterRecords {
 public:
  ClusterRecords(Catalog& catalog, Store& store, Logger& logger)
      : catalog_(catalog), store_(store), logger_(logger) {}

  void add_observer(ClusterObserver& observer) { observers_.push_back(&observer); }

  Status load(std::string_view stored);
  void save(ClusterRecord record);
  void forget(const ClusterKey& key);

 private:
  const ClusterRecord& install(ClusterRecord record);
  void warn_of_disagreement(const ClusterRecord& record);

  Catalog& catalog_;
  Store& store_;
  Logger& logger_;
  std::vector<ClusterObserver*> observers_;
};

}  // namespace tenace::core
