#pragma once

#include <cstdint>
#include <unordered_map>

#include "store/store.h"

namespace tenace::core {

// A sparse bit set. Neighbours on a queue mostly have neighbouring slots, so a member costs a few bits.
class SlotSet {
 public:
  bool contains(Slot slot) const {
    const auto word = words_.find(slot / 64);
    return word != words_.end() && (word->second & bit(slot)) != 0;
  }
  void insert(Slot slot) { words_[slot / 64] |= bit(slot); }
  void erase(Slot slot) {
    const auto word = words_.find(slot / 64);
    if (word != words_.end() && (word->second &= ~bit(slot)) == 0) words_.erase(word);
  }

 private:
  static uint64_t bit(Slot slot) { return uint64_t{1} << (slot % 64); }

  std::unordered_map<Slot, uint64_t> words_;
};

}  // namespace tenace::core
