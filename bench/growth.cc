// growth [--percent P] [SCENE...]: plays each scene at a size and at ten times that, and checks how the
// queue manager's cost grew and how long another client waited. It exits with 1 if a bound is missed.
#include <sys/resource.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <set>

#include <fmt/core.h>

#include "growth/trial.h"

namespace {

using namespace tenace::bench;

constexpr uint64_t kStep = 10;
constexpr double kLinearBound = 15, kConstantBound = 2, kMostDelayMs = 20;
constexpr double kResolutionMs = 1;  // A ratio to less than this would be one of noise.

std::vector<Cost> play(const Scene& scene, uint64_t size, bool watched) {
  Trial trial(size, watched);
  scene.play(trial);
  return trial.costs();
}

// Returns how many bounds were missed.
int print_row(const Cost& small, const Cost& large) {
  int misses = 0;
  const auto judged = [&](double value, double bound) {
    const bool missed = bound > 0 && value > bound;
    misses += missed ? 1 : 0;
    return fmt::format("{:.1f}{}", value, missed ? " MISSED" : "");
  };
  const double bound = large.growth == Growth::kLinear ? kLinearBound : kConstantBound;
  const Delays delays = large.delays.value_or(Delays{});
  fmt::print("| {} | {:.1f} | {:.1f} | {} of {} | {:.1f} | {}{} | {} | {:.1f} |\n", large.what,
             small.processor_ms, large.processor_ms,
             judged(large.processor_ms / std::max(small.processor_ms, kResolutionMs), bound), bound,
             small.peak_mib, judged(large.peak_mib, large.most_mib),
             large.most_mib > 0 ? fmt::format(" of {}", large.most_mib) : "",
             judged(delays.p999_ms, kMostDelayMs), delays.longest_ms);
  return misses;
}

void prepare_process() {
  setenv("TENACE_SPIN", "off", 1);  // Polling would count as work.
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

}  // namespace

int main(int argc, char** argv) {
  const bool scaled = argc > 2 && std::string_view(argv[1]) == "--percent";
  const uint64_t percent = scaled ? number_argument(argc, argv, 2, 0) : 100;
  const std::set<std::string_view> chosen(argv + (scaled ? 3 : 1), argv + argc);
  std::string names;
  for (const Scene& scene : all_scenes()) names += fmt::format(" {}", scene.name);
  for (const std::string_view name : chosen) {
    require(std::ranges::count(all_scenes(), name, &Scene::name) > 0,
            fmt::format("{} is no scene. There are:{}", name, names));
  }

  prepare_process();
  fmt::print(
      "| Work | Processor at N, ms | At 10 N | Times | Peak at N, MiB | At 10 N | Another client's p99.9, ms "
      "| Its longest |\n|---|---|---|---|---|---|---|---|\n");
  int misses = 0;
  for (const Scene& scene : all_scenes()) {
    if (chosen.empty() ? !scene.by_default : !chosen.contains(scene.name)) continue;
    const uint64_t size = std::max<uint64_t>(scene.size * percent / 100, 1);
    fmt::print("| **{}**: N is {} {} | | | | | | | |\n", scene.name, size, scene.counts);
    std::fflush(stdout);
    const std::vector<Cost> small = play(scene, size, false), large = play(scene, kStep * size, true);
    for (size_t i = 0; i < small.size(); ++i) misses += print_row(small[i], large[i]);
  }
  fmt::print("\nBounds missed: {}\n", misses);
  return misses == 0 ? 0 : 1;
}
