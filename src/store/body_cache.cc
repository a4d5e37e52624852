#include "store/body_cache.h"

#include <utility>

namespace tenace {

void BodyCache::insert(Slot slot, SharedBytes payload, bool as_oldest) {
  if (free_.empty()) {
    free_.push_back(static_cast<Place>(nodes_.size()));
    nodes_.emplace_back();
  }
  const Place place = free_.back();
  free_.pop_back();
  TENACE_CHECK(places_.try_emplace(slot, place).second);
  nodes_[place] = {std::move(payload), slot};
  link(place, as_oldest ? kRing : nodes_[kRing].older);
}

const SharedBytes* BodyCache::find(Slot slot) const {
  const auto found = places_.find(slot);
  return found == places_.end() ? nullptr : &nodes_[found->second].payload;
}

void BodyCache::erase(Slot slot) {
  const auto found = places_.find(slot);
  if (found == places_.end()) return;
  const Place place = found->second;
  places_.erase(found);
  if (nodes_[place].older != kApart) unlink(place);
  nodes_[place].payload = {};
  free_.push_back(place);
}

void BodyCache::link(Place place, Place older) {
  Node& node = nodes_[place];
  node.older = older;
  node.newer = std::exchange(nodes_[older].newer, place);
  nodes_[node.newer].older = place;
  bytes_ += cost_of(node.payload.size());
}

void BodyCache::unlink(Place place) {
  Node& node = nodes_[place];
  nodes_[node.older].newer = node.newer;
  nodes_[node.newer].older = node.older;
  node.older = node.newer = kApart;
  bytes_ -= cost_of(node.payload.size());
}

}  // namespace tenace
