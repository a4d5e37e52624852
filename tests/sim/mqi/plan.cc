#include "sim/mqi/plan.h"

#include <algorithm>
#include <array>

#include "base/random.h"
#include "base/text.h"

namespace tenace::sim::mqi {
namespace {

constexpr std::array<std::string_view, kFeatureCount> kFeatureNames = {
    "waits",     "browsing",     "locks",      "marks",       "matching",   "truncation", "read-ahead",
    "held-gets", "watchers",     "selectors",  "properties",  "priorities", "groups",     "segments",
    "reports",   "held-reports", "expiry",     "expiry-caps", "triggers",   "topics",     "durable",
    "retained",  "levels",       "streams",    "limits",      "inhibits",   "purges",     "sub-commands",
    "channels",  "own-xqh",      "branches",   "heuristics",  "delays",     "door",       "hang-ups",
    "kills",     "power-cuts",   "full-disks", "link-cuts",   "depth"};

constexpr uint64_t kSeedsPerLongRun = 50;
constexpr uint64_t kSeedsPerDeepRun = 150;

}  // namespace

std::string describe(Features features) {
  std::string names;
  for (size_t i = 0; i < kFeatureCount; ++i) {
    if (features[i]) names.append(names.empty() ? "" : ",").append(kFeatureNames[i]);
  }
  return names;
}

Result<Features> parse_features(std::string_view names) {
  Features features;
  for (const std::string_view name : split(names, ',')) {
    const auto* found = std::ranges::find(kFeatureNames, name);
    if (found == kFeatureNames.end()) return Error{.text = "the features are " + describe(Features().set())};
    features.set(found - kFeatureNames.begin());
  }
  return features;
}

Plan::Plan(uint64_t seed, Features without) : seed(seed) {
  SeededRandom random(~seed);
  const auto one_of = [&](std::array<int, 4> values) { return values[random.below(values.size())]; };
  const auto percent = static_cast<uint64_t>(one_of({30, 45, 60, 80}));
  for (size_t i = 0; i < kFeatureCount; ++i) features[i] = random.below(100) < percent;
  features[static_cast<size_t>(Feature::kDepth)] = random.one_in(kSeedsPerDeepRun);
  features &= ~without;
  moves = random.one_in(kSeedsPerLongRun) ? 2500 : one_of({100, 150, 250, 400});
  applications = nodes() * one_of({2, 3, 3, 4});
  rest_percent = one_of({2, 15, 40, 90});
  persistent_percent = one_of({20, 60, 80, 100});
  syncpoint_percent = one_of({10, 30, 50, 80});
}

}  // namespace tenace::sim::mqi
