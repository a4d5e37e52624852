#include "store/body_cache.h"

namespace tenace {

void BodyCache::insert(Slot slot, SharedBytes payload, bool as_oldest) {
  const auto [place, inserted] = nodes_.try_emplace(slot, Node{slot, std::move(payload)});
  TENACE_CHECK(inserted);
  link(place->second, as_oldest ? ring_ : *ring_.older);
}

const SharedBytes* BodyCache::find(Slot slot) const {
  const auto found = nodes_.find(slot);
  return found == nodes_.end() ? nullptr : &found->second.payload;
}

void BodyCache::erase(Slot slot) {
  const auto found = nodes_.find(slot);
  if (found == nodes_.end()) return;
  if (found->second.older != nullptr) unlink(found->second);
  nodes_.erase(found);
}

void BodyCache::link(Node& node, Node& older) {
  node.older = &older;
  node.newer = older.newer;
  older.newer->older = &node;
  older.newer = &node;
  bytes_ += cost_of(node.payload.size());
}

void BodyCache::unlink(Node& node) {
  node.older->newer = node.newer;
  node.newer->older = node.older;
  node.older = node.newer = nullptr;
  bytes_ -= cost_of(node.payload.size());
}

}  // namespace tenace
