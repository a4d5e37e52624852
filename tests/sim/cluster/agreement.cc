#include "sim/cluster/agreement.h"

#include <fmt/core.h>

namespace tenace::sim::cluster {
namespace {

using Shared = std::map<ClusterKey, const ClusterRecord*>;

Shared counted_by(const Catalog& catalog) {
  Shared shared;
  const ClusterDirectory& directory = catalog.clusters();
  for (auto* record = directory.after(ClusterDirectory::first_key()); record;
       record = directory.after(record->key)) {
    if (directory.counts(*record)) shared[record->key] = record;
  }
  return shared;
}

std::string differs_from_definitions(const Catalog& catalog, const Shared& own) {
  for (const auto& [name, queue] : catalog.all(ObjectType::kQueue)) {
    const auto record = own.find({ObjectType::kQueue, name, "C", catalog.name()});
    const bool is_due = catalog.clusters().is_member() && !queue.text(MQCA_CLUSTER_NAME).empty();
    if (is_due != (record != own.end()) ||
        (is_due && record->second->definition().number(MQIA_INHIBIT_PUT) != queue.number(MQIA_INHIBIT_PUT))) {
      return fmt::format("{} does not advertise {} as it is defined", catalog.name(), name);
    }
  }
  return "";
}

bool should_know(const ClusterDirectory& directory, const ClusterRecord& record) {
  const ClusterKey& key = record.key;
  if (key.type == ObjectType::kQueue) return directory.inquiry(key.name) == Inquiry::kAnswered;
  return key.type != ObjectType::kChannel || record.repository ||
         directory.inquiry(key.owner) == Inquiry::kAnswered;
}

}  // namespace

std::string disagreement(World& world) {
  Shared truth;
  std::vector<Shared> views;
  for (size_t member = 0; member < world.size(); ++member) {
    const Catalog& catalog = world.engine(member).catalog();
    for (const auto& [key, record] : views.emplace_back(counted_by(catalog))) {
      if (key.owner == catalog.name()) truth[key] = record;
    }
    if (std::string fault = differs_from_definitions(catalog, views.back()); !fault.empty()) return fault;
  }
  for (size_t member = 0; member < world.size(); ++member) {
    const ClusterDirectory& directory = world.engine(member).catalog().clusters();
    for (const auto& [key, record] : views[member]) {
      if (!truth.contains(key) || *truth[key] != *record)
        return fmt::format("M{} has a stale {} of {}", member, key.name, key.owner);
    }
    for (const auto& [key, record] : truth) {
      if (directory.is_member() && should_know(directory, *record) && !views[member].contains(key))
        return fmt::format("M{} lacks {} of {}", member, key.name, key.owner);
    }
  }
  return "";
}

}  // namespace tenace::sim::cluster
