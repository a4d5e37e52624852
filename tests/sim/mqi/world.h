#pragma once

#include <cstdint>
#include <cstdio>
#include <initializer_list>
#include <optional>
#include <string>

#include <fmt/core.h>

#include "base/logger.h"
#include "base/random.h"
#include "sim/mqi/plan.h"
#include "support/fakes.h"

namespace tenace::sim::mqi {

// The order in which calls and answers happened. It is finer than the clock, which mostly stands still.
using Tick = uint64_t;
inline constexpr Tick kNever = UINT64_MAX;

struct Violation {
  std::string rule;  // The same words whenever the same rule is broken.
  std::string details;
};

// What all parts of one run share: the plan, chance, time, the trace and the verdict.
class World {
 public:
  World(const Plan& plan, bool tracing) : plan(plan), random(plan.seed), tracing_(tracing) {}

  bool has(Feature feature) const { return plan.has(feature); }
  bool chance(int percent) { return below(100) < percent; }
  bool chance(Feature feature, int percent) { return has(feature) && chance(percent); }
  int below(size_t bound) { return static_cast<int>(random.below(bound)); }
  template <typename T>
  T one_of(std::initializer_list<T> values) {
    return values.begin()[below(values.size())];
  }

  // Later than every tick before.
  Tick tick() { return ++ticks_; }
  int64_t now_ms() const { return clock.steady_ms(); }

  bool tracing() const { return tracing_; }
  void trace(const std::string& line) const {
    fmt::print("{:>6} {:>7} ms  {}\n", ticks_, now_ms(), line);
    std::fflush(stdout);
  }

  // Only the first counts.
  void object(std::string rule, std::string details = {}) {
    if (!violation_) violation_ = {std::move(rule), std::move(details)};
  }
  const std::optional<Violation>& violation() const { return violation_; }

  const Plan plan;
  SeededRandom random;
  ManualClock clock;

 private:
  const bool tracing_;
  Tick ticks_ = 0;
  std::optional<Violation> violation_;
};

// The arguments are not even worked out unless the run is traced.
#define SIM_TRACE(world, ...) ((world).tracing() ? (world).trace(fmt::format(__VA_ARGS__)) : void())

// A queue manager's error log, as part of the trace.
class TracingLogger final : public Logger {
 public:
  TracingLogger(const World& world, std::string name) : world_(world), name_(std::move(name)) {}

 private:
  void write(Severity /*severity*/, std::string_view id, const std::string& line) override {
    SIM_TRACE(world_, "{} logs {}: {}", name_, id, line);
  }

  const World& world_;
  const std::string name_;
};

// Queue managers are numbered from 0. Each one's name is also its host name.
inline std::string node_name(int node) { return node == 0 ? "A" : "B"; }

}  // namespace tenace::sim::mqi
