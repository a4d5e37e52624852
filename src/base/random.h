#pragma once

#include <cstdint>
#include <string>

namespace tenace {

class Random {
 public:
  virtual ~Random() = default;
  virtual uint64_t next() = 0;

  // In [0, bound).
  uint64_t below(uint64_t bound) { return next() % bound; }
  bool one_in(uint64_t odds) { return below(odds) == 0; }
  std::string bytes(size_t count);
};

// The same seed gives the same numbers on every machine.
class SeededRandom final : public Random {
 public:
  explicit SeededRandom(uint64_t seed) : state_(seed) {}
  uint64_t next() override;

 private:
  uint64_t state_;
};

// From the kernel: fit for secrets, and safe on any thread.
Random& system_random();

}  // namespace tenace
