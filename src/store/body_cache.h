#pragma once

#include <cstddef>
#include <unordered_map>

#include "base/bytes.h"
#include "store/store.h"

namespace tenace {

// The payloads that are in memory, in the order in which they leave it.
class BodyCache {
 public:
  // With the cost of keeping track of it.
  static size_t cost_of(size_t payload_bytes) { return payload_bytes + 192; }

  BodyCache() { ring_.older = ring_.newer = &ring_; }
  BodyCache(const BodyCache&) = delete;

  void insert(Slot slot, SharedBytes payload, bool as_oldest);
  const SharedBytes* find(Slot slot) const;
  void erase(Slot slot);

  Slot oldest() const { return ring_.newer->slot; }  // kNoSlot if there is none.
  // A payload that is set apart can still be found, but is out of the order and the total.
  void set_apart(Slot slot) { unlink(nodes_.at(slot)); }
  void take_back(Slot slot) { link(nodes_.at(slot), ring_); }

  size_t bytes() const { return bytes_; }

 private:
  struct Node {
    Slot slot = kNoSlot;
    SharedBytes payload;
    Node* older = nullptr;
    Node* newer = nullptr;
  };

  void link(Node& node, Node& older);
  void unlink(Node& node);

  std::unordered_map<Slot, Node> nodes_;
  Node ring_;
  size_t bytes_ = 0;
};

}  // namespace tenace
