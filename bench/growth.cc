// growth costs|delays [--percent P] [SCENE...]: `costs` plays each scene at a size and at ten times that, and
// checks how the queue manager's cost grew. `delays` plays the larger, and checks how long another client
// waited. It exits with 1 if a bound is missed.
#include <sched.h>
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

// Prints the rows of one table, and counts the bounds that they miss.
class Report {
 public:
  explicit Report(bool of_delays) : of_delays_(of_delays) {
    fmt::print(
        "{}\n",
        of_delays
            ? "| Work | Another client's p99.9, ms | Its longest |\n|---|---|---|"
            : "| Work | Processor at N, ms | At 10 N | Times | Peak at 10 N, MiB |\n|---|---|---|---|---|");
  }

  void add(const Scene& scene, uint64_t size) {
    fmt::print("| **{}**: {} {} {} |\n", scene.name, of_delays_ ? "with" : "N is",
               of_delays_ ? kStep * size : size, scene.counts);
    std::fflush(stdout);
    const std::vector<Cost> large = play(scene, kStep * size);
    if (of_delays_) {
      for (const Cost& cost : large)
        fmt::print("| {} | {} | {:.1f} |\n", cost.what, judged(cost.delays.p999_ms, kMostDelayMs),
                   cost.delays.longest_ms);
      return;
    }
    const std::vector<Cost> small = play(scene, size);
    for (size_t i = 0; i < small.size(); ++i) {
      const double times = large[i].processor_ms / std::max(small[i].processor_ms, kResolutionMs);
      fmt::print("| {} | {:.1f} | {:.1f} | {} | {} |\n", large[i].what, small[i].processor_ms,
                 large[i].processor_ms,
                 judged(times, large[i].growth == Growth::kLinear ? kLinearBound : kConstantBound),
                 judged(large[i].peak_mib, large[i].most_mib));
    }
  }

  int misses() const { return misses_; }

 private:
  std::vector<Cost> play(const Scene& scene, uint64_t size) const {
    Trial trial(size, of_delays_);
    scene.play(trial);
    return trial.costs();
  }

  // A bound of 0 is none.
  std::string judged(double value, double bound) {
    if (bound == 0) return fmt::format("{:.1f}", value);
    misses_ += value > bound ? 1 : 0;
    return fmt::format("{:.1f} of {}{}", value, bound, value > bound ? " MISSED" : "");
  }

  bool of_delays_;
  int misses_ = 0;
};

// Waking another core can cost several times as much as the call, and where a thread wakes is chance.
void keep_to_one_core() {
  cpu_set_t cores{};
  CPU_SET(sched_getcpu(), &cores);
  require(sched_setaffinity(0, sizeof cores, &cores) == 0, "cannot keep to one core");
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
  const std::string_view table = argc > 1 ? argv[1] : "";
  require(table == "costs" || table == "delays", "use: growth costs|delays [--percent P] [SCENE...]");
  const bool scaled = argc > 3 && std::string_view(argv[2]) == "--percent";
  const uint64_t percent = scaled ? number_argument(argc, argv, 3, 0) : 100;
  const std::set<std::string_view> chosen(argv + (scaled ? 4 : 2), argv + argc);
  std::string names;
  for (const Scene& scene : all_scenes()) names += fmt::format(" {}", scene.name);
  for (const std::string_view name : chosen) {
    require(std::ranges::count(all_scenes(), name, &Scene::name) > 0,
            fmt::format("{} is no scene. There are:{}", name, names));
  }

  prepare_process();
  if (table == "costs") keep_to_one_core();
  Report report(table == "delays");
  for (const Scene& scene : all_scenes()) {
    if (chosen.empty() ? scene.by_default : chosen.contains(scene.name))
      report.add(scene, std::max<uint64_t>(scene.size * percent / 100, 1));
  }
  fmt::print("\nBounds missed: {}\n", report.misses());
  return report.misses() == 0 ? 0 : 1;
}
