#pragma once

#include <array>
#include <memory>
#include <vector>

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
    std::unique_ptr<Chunk>& chunk = chunks_[slot / kChunkSize];
    if (!chunk) chunk = std::make_unique<Chunk>();
    return (*chunk)[slot % kChunkSize];
  }

 private:
  static constexpr Slot kChunkSize = 1024;
  using Chunk = std::array<T, kChunkSize>;

  std::vector<std::unique_ptr<Chunk>> chunks_;
};

}  // namespace tenace
