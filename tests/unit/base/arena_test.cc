#include "base/arena.h"

#include <algorithm>
#include <span>

#include <gtest/gtest.h>

namespace tenace {
namespace {

TEST(Arena, PiecesAreAlignedAndApartThroughSmallBlocksAndRegions) {
  constexpr size_t kPieceBytes = 700'001;
  Arena arena;
  std::vector<std::span<char>> pieces;
  while (pieces.size() * kPieceBytes < Arena::kSmallBytes + 2 * Arena::kRegionBytes) {
    pieces.emplace_back(static_cast<char*>(arena.take(kPieceBytes)), kPieceBytes);
    EXPECT_EQ(reinterpret_cast<uintptr_t>(pieces.back().data()) % alignof(std::max_align_t), 0U);
    std::ranges::fill(pieces.back(), static_cast<char>(pieces.size()));
  }
  for (size_t i = 0; i < pieces.size(); ++i) {
    EXPECT_EQ(pieces[i].front(), static_cast<char>(i + 1));
    EXPECT_EQ(pieces[i].back(), static_cast<char>(i + 1));
  }
}

}  // namespace
}  // namespace tenace
