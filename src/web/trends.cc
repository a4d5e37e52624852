#include "web/trends.h"

#include <algorithm>
#include <cmath>

#include "catalog/walk.h"
#include "engine/engine.h"
#include "web/limits.h"

namespace tenace::web {
namespace {

constexpr size_t kDepthFigures = 2;
// Over less than this, one message would look like a great rate.
constexpr int64_t kShortestRateMs = 1000;

template <typename Figures>
Json trend_point(int64_t age_ms, int64_t span_ms, const Figures& figures) {
  const auto pair = [&](size_t first, auto value) {
    return Json::object(
        {{"persistent", value(figures[first + 1])}, {"non_persistent", value(figures[first])}});
  };
  const auto rate = [seconds =
                         static_cast<double>(std::max(span_ms, kShortestRateMs)) / 1000](uint64_t count) {
    return std::round(100 * static_cast<double>(count) / seconds) / 100;
  };
  return Json::object({{"age_seconds", age_ms / 1000},
                       {"depth", pair(0, std::identity())},
                       {"puts", pair(2, rate)},
                       {"gets", pair(4, rate)}});
}

}  // namespace

void Trends::start() {
  running_ = true;
  manager_.slices.run([this, walk = CatalogWalk(manager_.engine.catalog(), {ObjectType::kQueue})]() mutable {
    const Object* queue = running_ ? walk.next() : nullptr;
    queue != nullptr ? sample(queue->name()) : end_tick();
    return queue != nullptr;
  });
}

void Trends::stop() {
  running_ = false;
  alarm_->cancel();
}

std::optional<Trends::Figures> Trends::read(const std::string& queue) const {
  const std::optional<QueueStatus> status = manager_.engine.queue_status(queue);
  if (!status) return std::nullopt;
  const Tally& tally = *manager_.engine.queue_tally(queue);
  return Figures{status->non_persistent_depth, status->persistent_depth,   tally.at(counts::kPuts, 0),
                 tally.at(counts::kPuts, 1),   tally.at(counts::kGets, 0), tally.at(counts::kGets, 1)};
}

// A queue that was defined afresh counts from zero again.
Trends::Figures Trends::change(const Figures& from, const Figures& to) {
  Figures figures = to;
  for (size_t i = kDepthFigures; i < to.size(); ++i) figures[i] -= to[i] >= from[i] ? from[i] : 0;
  return figures;
}

void Trends::sample(const std::string& queue) {
  const std::optional<Figures> now = read(queue);
  if (!now || (*now == Figures{} && !queues_.contains(queue))) return;
  Series& series = queues_[queue];
  const Figures figures = change(series.last, *now);
  for (size_t i = 0; i < figures.size(); ++i) sum_[i] += figures[i];
  if (*now != series.last) add(series, figures);
  series.last = *now;
  series.seen = tick_;
}

void Trends::add(Series& series, const Figures& figures) {
  std::vector<Sample>& samples = series.samples;
  while (!samples.empty() && (samples.front().tick + kTrendTicks <= tick_ || samples_ >= kMaxTrendSamples)) {
    series.depth_before = {samples.front().figures[0], samples.front().figures[1]};
    series.known_from = samples.front().tick + 1;
    samples.erase(samples.begin());
    if (--samples_ < kMaxTrendSamples && samples.size() < samples.capacity() / 4) samples.shrink_to_fit();
  }
  Sample& added = samples.emplace_back(Sample{tick_});
  ++samples_;
  std::ranges::transform(figures, added.figures.begin(),
                         [](uint64_t figure) { return std::min<uint64_t>(figure, UINT32_MAX); });
}

void Trends::end_tick() {
  if (!running_) return;
  add(all_, std::exchange(sum_, {}));
  std::erase_if(queues_, [&](const auto& entry) {
    const bool deleted = entry.second.seen != tick_;
    samples_ -= deleted ? entry.second.samples.size() : 0;
    return deleted;
  });
  ends_.push_back(manager_.clock.steady_ms());
  if (ends_.size() > kTrendTicks) ends_.pop_front();
  ++tick_;
  alarm_->start(kTrendIntervalMs, [this] { start(); });
}

Json Trends::points_of(const std::string& queue) const {
  const auto found = queues_.find(queue);
  const Series& series = found != queues_.end() ? found->second : Series();
  const Figures now = change(series.last, read(queue).value_or(Figures{}));
  return points(series, &now);
}

Json Trends::points(const Series& series, const Figures* now) const {
  const int64_t now_ms = manager_.clock.steady_ms();
  Json points = Json::array();
  Sample current{.figures = {series.depth_before[0], series.depth_before[1]}};
  auto next = series.samples.begin();
  for (size_t i = 0; i < ends_.size(); ++i) {
    const size_t tick = tick_ - ends_.size() + i;
    while (next != series.samples.end() && next->tick <= tick) current = *next++;
    if (current.tick != tick) std::fill(current.figures.begin() + kDepthFigures, current.figures.end(), 0);
    const int64_t span_ms = i > 0 ? ends_[i] - ends_[i - 1] : kTrendIntervalMs;
    if (tick >= series.known_from) points.push(trend_point(now_ms - ends_[i], span_ms, current.figures));
  }
  if (now != nullptr && !ends_.empty()) points.push(trend_point(0, now_ms - ends_.back(), *now));
  return points;
}

}  // namespace tenace::web
