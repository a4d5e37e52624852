#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>
#include <vector>

namespace tenace {

// Memory that is handed out piece by piece, and given back all at once.
//
// Once it is large it asks for huge pages. With small ones, every look into a table of gigabytes walks the
// page tables, which in a virtual machine takes longer than the rest of a get.
class Arena {
 public:
  static constexpr size_t kSmallBytes = size_t{4} << 20;
  static constexpr size_t kRegionBytes = size_t{16} << 20;

  // At most kRegionBytes, aligned for any type. It throws std::bad_alloc.
  void* take(size_t bytes);

 private:
  char* allocate(size_t alignment, size_t bytes);

  std::vector<std::unique_ptr<char, decltype(&std::free)>> blocks_;
  size_t taken_ = 0;
  size_t left_in_region_ = 0;
};

}  // namespace tenace
