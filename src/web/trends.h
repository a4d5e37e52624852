#pragma once

#include <array>
#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "admin/command.h"
#include "base/json.h"

namespace tenace::web {

// The depth, puts and gets of each local queue and of all together, by persistence, over the last hour. Only
// what changed is kept. Past kMaxTrendSamples, a queue's new sample takes the place of its oldest.
class Trends {
 public:
  explicit Trends(const admin::QueueManager& manager)
      : manager_(manager), alarm_(manager.alarms.make_alarm()) {}

  // Takes a sample now, and at each kTrendIntervalMs.
  void start();
  void stop();

  // Oldest first. A queue's end with a point for this moment.
  Json points_of(const std::string& queue) const;
  Json points_of_all() const { return points(all_, nullptr); }

 private:
  // Depth, puts and gets; each non-persistent, then persistent.
  using Figures = std::array<uint64_t, 6>;
  struct Sample {
    uint32_t tick;
    std::array<uint32_t, 6> figures;  // The puts and gets are those since the tick before.
  };
  struct Series {
    Figures last{};
    std::vector<Sample> samples;
    std::array<uint32_t, 2> depth_before{};  // Before the first of the samples.
    uint32_t known_from = 0;
    uint32_t seen = 0;
  };

  std::optional<Figures> read(const std::string& queue) const;
  static Figures change(const Figures& from, const Figures& to);
  void sample(const std::string& queue);
  void add(Series& series, const Figures& figures);
  void end_tick();
  Json points(const Series& series, const Figures* now) const;

  const admin::QueueManager& manager_;
  const std::unique_ptr<Alarm> alarm_;
  std::map<std::string, Series> queues_;  // Without those that have never had a message.
  Series all_;
  Figures sum_{};             // Of the tick under way.
  uint32_t tick_ = 0;         // That one, or the next.
  std::deque<int64_t> ends_;  // Of the ticks before it, on the steady clock.
  size_t samples_ = 0;
  bool running_ = false;
};

}  // namespace tenace::web
