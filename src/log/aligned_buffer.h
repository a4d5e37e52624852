#pragma once

#include <cstdlib>
#include <memory>

#include "base/check.h"
#include "base/file_system.h"

namespace tenace {

// Uninitialised memory that is fit for direct I/O. `size` is a multiple of kBlockBytes.
class AlignedBuffer {
 public:
  explicit AlignedBuffer(size_t size) : bytes_(static_cast<char*>(std::aligned_alloc(kBlockBytes, size))) {
    TENACE_CHECK(bytes_ != nullptr);
  }

  char* data() const { return bytes_.get(); }

 private:
  struct Free {
    void operator()(char* bytes) const { std::free(bytes); }
  };
  std::unique_ptr<char, Free> bytes_;
};

}  // namespace tenace
