#include "base/arena.h"

#include <sys/mman.h>

#include <new>

#include "base/check.h"

namespace tenace {
namespace {

constexpr size_t kHugePageBytes = size_t{2} << 20;

}  // namespace

void* Arena::take(size_t bytes) {
  TENACE_CHECK(bytes <= kRegionBytes);
  bytes += -bytes % alignof(std::max_align_t);
  taken_ += bytes;
  if (taken_ <= kSmallBytes) return allocate(alignof(std::max_align_t), bytes);
  if (bytes > left_in_region_) {
    ::madvise(allocate(kHugePageBytes, kRegionBytes), kRegionBytes, MADV_HUGEPAGE);
    left_in_region_ = kRegionBytes;
  }
  char* const piece = blocks_.back().get() + (kRegionBytes - left_in_region_);
  left_in_region_ -= bytes;
  return piece;
}

char* Arena::allocate(size_t alignment, size_t bytes) {
  auto* const block = static_cast<char*>(std::aligned_alloc(alignment, bytes));
  if (block == nullptr) throw std::bad_alloc();
  return blocks_.emplace_back(block, &std::free).get();
}

}  // namespace tenace
