#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <boost/unordered/unordered_flat_map.hpp>

#include "base/bytes.h"
#include "store/store.h"

namespace tenace {

// The payloads that are in memory, in the order in which they leave it. It allocates nothing for each.
class BodyCache {
 public:
  // With the cost of keeping track of it.
  static size_t cost_of(size_t payload_bytes) { return payload_bytes + 192; }

  void insert(Slot slot, SharedBytes payload, bool as_oldest);
  // The result lasts until the next change.
  const SharedBytes* find(Slot slot) const;
  void erase(Slot slot);

  Slot oldest() const { return nodes_[nodes_[kRing].newer].slot; }  // kNoSlot if there is none.
  // A payload that is set apart can still be found, but is out of the order and the total.
  void set_apart(Slot slot) { unlink(places_.at(slot)); }
  void take_back(Slot slot) { link(places_.at(slot), kRing); }

  size_t bytes() const { return bytes_; }

 private:
  using Place = uint32_t;            // In nodes_.
  static constexpr Place kRing = 0;  // Holds nothing, and joins the newest to the oldest.
  static constexpr Place kApart = UINT32_MAX;

  struct Node {
    SharedBytes payload;
    Slot slot = kNoSlot;
    Place older = kRing;
    Place newer = kRing;
  };

  void link(Place place, Place older);
  void unlink(Place place);

  boost::unordered_flat_map<Slot, Place> places_;
  std::vector<Node> nodes_{1};
  std::vector<Place> free_;
  size_t bytes_ = 0;
};

}  // namespace tenace
