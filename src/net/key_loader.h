#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/executor.h"
#include "net/key_repository.h"

namespace tenace {

inline constexpr size_t kMaxWaitingForKeys = 16384;

struct KeySource {
  std::string location;
  std::string password;
  std::string label;
};

// Reads a key repository off the event loop. Each request is answered by a reading that began after it, and
// those that come during one reading share the next.
class KeyLoader {
 public:
  using Loaded = std::function<void(const Result<TlsContext>&)>;

  explicit KeyLoader(Executor& executor);

  // `done` runs once, on the loop, unless the loader is destroyed first. Past the limit it fails at once.
  void load(KeySource source, Loaded done);

 private:
  class Readings;

  std::shared_ptr<Readings> readings_;
};

}  // namespace tenace
