#include "catalog/bridges.h"

namespace tenace {

std::vector<std::string> BridgeLane::names() const {
  std::vector<std::string> all = {from, to};
  for (const BridgedQueue& queue : queues) all.insert(all.end(), {queue.source, queue.target});
  return all;
}

bool is_bridge_name(std::string_view name) {
  return name.starts_with(kBridgePrefix) && (name.ends_with(".OUT") || name.ends_with(".IN"));
}

std::vector<BridgeLane> bridge_lanes(const Catalog& catalog) {
  std::vector<BridgeLane> lanes;
  const Catalog::Objects& lists = catalog.all(ObjectType::kNamelist);
  for (auto at = lists.lower_bound(kBridgePrefix); at != lists.end() && at->first.starts_with(kBridgePrefix);
       ++at) {
    const auto* names = std::get_if<std::vector<std::string>>(at->second.find(MQCA_NAMES));
    if (!is_bridge_name(at->first) || names == nullptr || names->size() < 4) continue;
    BridgeLane& lane = lanes.emplace_back(BridgeLane{at->first, (*names)[0], (*names)[1]});
    for (size_t i = 2; i + 1 < names->size(); i += 2) lane.queues.push_back({(*names)[i], (*names)[i + 1]});
  }
  return lanes;
}

}  // namespace tenace
