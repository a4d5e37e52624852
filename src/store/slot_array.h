#pragma once

#include <array>
#include <new>
#include <type_traits>
#include <vector>

#include "base/arena.h"
#include "store/store.h"

namespace tenace {

// An array indexed by slot. It grows in chunks, so that growing never copies or doubles it.
template <typename T>
class SlotArray {
 public:
  T& operator[](Slot slot) { return (*chunks_[slot / kChunkSize])[slot % kChunkSize]; }
  const T& operator[](Slot slot) const { return (*chunks_[slot / kChunkSize])[slot % kChunkSize]; }

  // The first use of a slot.
  T& claim(Slot slot) {
    if (chunks_.size() <= slot / kChunkSize) chunks_.resize(slot / kChunkSize + 1);
    Chunk*& chunk = chunks_[slot / kChunkSize];
    if (chunk == nullptr) chunk = new (arena_.take(sizeof(Chunk))) Chunk();
    return (*chunk)[slot % kChunkSize];
  }

 private:
  static_assert(std::is_trivially_destructible_v<T>);
  static constexpr Slot kChunkSize = 1024;
  using Chunk = std::array<T, kChunkSize>;

  Arena arena_;
  std::vector<Chunk*> chunks_;
};

}  // namespace tenace
