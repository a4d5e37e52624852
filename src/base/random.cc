#include "base/random.h"

#include <unistd.h>

#include "base/bytes.h"

namespace tenace {
namespace {

class SystemRandom final : public Random {
 public:
  uint64_t next() override {
    uint64_t value = 0;
    TENACE_CHECK(getentropy(&value, sizeof value) == 0);
    return value;
  }
};

}  // namespace

std::string Random::bytes(size_t count) {
  std::string out;
  while (out.size() < count) out += bytes_of(next());
  out.resize(count);
  return out;
}

// SplitMix64.
uint64_t SeededRandom::next() {
  uint64_t mixed = state_ += 0x9E3779B97F4A7C15;
  mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9;
  mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EB;
  return mixed ^ (mixed >> 31);
}

Random& system_random() {
  static SystemRandom random;
  return random;
}

}  // namespace tenace
