// Keeps the fuzz targets working between runs of scripts/fuzz.
#include "fuzz/targets.h"

#include <gtest/gtest.h>

#include "base/random.h"

namespace tenace::fuzz {
namespace {

TEST(FuzzTargets, HoldTheirPropertiesForSeedsAndSmallChanges) {
  constexpr int kChangedInputs = 12;
  SeededRandom random(1);
  for (const Target& target : kTargets) {
    const std::vector<std::string> seeds = target.seeds();
    ASSERT_FALSE(seeds.empty()) << target.name;
    target.run("");
    for (const std::string& seed : seeds) target.run(seed);
    for (int i = 0; i < kChangedInputs; ++i) {
      std::string input = seeds[random.below(seeds.size())];
      input[random.below(input.size())] = static_cast<char>(random.next());
      target.run(input);
    }
  }
}

}  // namespace
}  // namespace tenace::fuzz
