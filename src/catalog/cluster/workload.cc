#include "catalog/cluster/workload.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include <climits>

namespace tenace {
namespace {

bool is_running(const Candidate& candidate) { return candidate.passed_over.empty(); }

// Keeps those with the highest score.
void keep_best(std::vector<Candidate>& candidates, std::string_view why, const auto& score) {
  int32_t best = INT32_MIN;
  for (const Candidate& candidate : candidates) {
    if (is_running(candidate)) best = std::max<int32_t>(best, score(candidate));
  }
  for (Candidate& candidate : candidates) {
    if (is_running(candidate) && score(candidate) < best) candidate.passed_over = why;
  }
}

auto of_channel(Selector selector) {
  return [selector](const Candidate& candidate) { return candidate.receiver->definition().number(selector); };
}

auto of_instance(Selector selector, int32_t sign = 1) {
  return [=](const Candidate& each) {
    return each.instance != nullptr ? sign * each.instance->number(selector) : 0;
  };
}

void keep_best_networks(std::vector<Candidate>& candidates) {
  const auto priority = of_channel(MQIACH_NETWORK_PRIORITY);
  if (std::ranges::all_of(candidates, [&](const Candidate& candidate) { return priority(candidate) == 0; }))
    return;
  std::map<std::string_view, int32_t> best;
  for (const Candidate& candidate : candidates) {
    int32_t& of_member = best[candidate.receiver->key.owner];
    if (is_running(candidate)) of_member = std::max(of_member, priority(candidate));
  }
  keep_best(candidates, "another channel to it has a higher NETPRTY",
            [&](const Candidate& each) { return priority(each) - best[each.receiver->key.owner]; });
}

template <typename Map>
typename Map::mapped_type value_or_zero(const Map& map, std::string_view key) {
  const auto found = map.find(key);
  return found == map.end() ? typename Map::mapped_type{} : found->second;
}

}  // namespace

void Workload::narrow(std::vector<Candidate>& candidates, const Preferences& preferences) const {
  TENACE_CHECK(!candidates.empty());
  if (candidates.size() == 1) return;
  keep_best(candidates, "its channel has a lower CLWLRANK", of_channel(MQIACH_CLWL_CHANNEL_RANK));
  keep_best(candidates, "it has a lower CLWLRANK", of_instance(MQIA_CLWL_Q_RANK));
  keep_best(candidates, "it has PUT(DISABLED)", of_instance(MQIA_INHIBIT_PUT, -1));
  if (preferences.local)
    keep_best(candidates, "the local instance comes first",
              [](const Candidate& each) -> int32_t { return each.local; });
  keep_best(candidates, "it is suspended",
            [](const Candidate& each) -> int32_t { return !each.receiver->suspended; });
  keep_best(candidates, "its channel is retrying or stopped", [this](const Candidate& each) {
    return each.local ? 0 : -static_cast<int32_t>(health(each.receiver->key.name));
  });
  keep_best_networks(candidates);
  keep_best(candidates, "its channel has a lower CLWLPRTY", of_channel(MQIACH_CLWL_CHANNEL_PRIORITY));
  keep_best(candidates, "it has a lower CLWLPRTY", of_instance(MQIA_CLWL_Q_PRIORITY));
  if (std::cmp_greater(candidates.size(), preferences.most_channels)) keep_recent(candidates, preferences);
}

void Workload::keep_recent(std::vector<Candidate>& candidates, const Preferences& preferences) const {
  // Among those never used, each member starts at another place, or all would pick the same few.
  std::vector<std::tuple<uint64_t, size_t, Candidate*>> remote;
  for (Candidate& candidate : candidates) {
    if (!is_running(candidate) || candidate.local) continue;
    const std::string& channel = candidate.receiver->key.name;
    remote.emplace_back(value_or_zero(last_turn_, channel),
                        std::hash<std::string>()(channel + std::string(preferences.own_name)), &candidate);
  }
  std::ranges::sort(remote, std::greater());
  for (size_t i = preferences.most_channels; i < remote.size(); ++i)
    std::get<Candidate*>(remote[i])->passed_over = "CLWLMRUC limits the channels in use";
}

// A smooth weighted round robin: each turn credits all with their weights, and charges the richest the total.
size_t Workload::next(std::string_view name, const std::vector<Candidate>& candidates) const {
  const auto credits = credits_.find(name);
  size_t richest = 0;
  int64_t most = INT64_MIN;
  for (size_t i = 0; i < candidates.size(); ++i) {
    if (!is_running(candidates[i])) continue;
    int64_t credit = candidates[i].weight();
    if (credits != credits_.end()) credit += value_or_zero(credits->second, candidates[i].receiver->key.name);
    if (credit > most) std::tie(richest, most) = std::pair(i, credit);
  }
  return richest;
}

void Workload::take_turn(const std::string& name, const std::vector<Candidate>& candidates, size_t chosen) {
  const std::string& channel = candidates[chosen].receiver->key.name;
  last_turn_[channel] = ++turns_;
  if (candidates.size() == 1) return;
  ByName<int64_t>& credits = credits_[name];
  int64_t total = 0;
  for (const Candidate& candidate : candidates) {
    if (!is_running(candidate)) continue;
    credits[candidate.receiver->key.name] += candidate.weight();
    total += candidate.weight();
  }
  credits[channel] -= total;
}

size_t Workload::for_group(const std::string& name, const std::string& group,
                           const std::vector<Candidate>& candidates) const {
  std::string channel = value_or_zero(newer_groups_, group + name);
  if (channel.empty()) channel = value_or_zero(older_groups_, group + name);
  // A race in which each runs for a random time, at the speed of its weight.
  const auto time_of = [&](const Candidate& each) -> double {
    const std::string& own = each.receiver->key.name;
    if (own == channel) return -1;
    if (!is_running(each)) return HUGE_VAL;
    const auto draw = static_cast<uint32_t>(std::hash<std::string>()(group + own));
    return -std::log(std::ldexp(draw + 0.5, -32)) / each.weight();
  };
  return std::ranges::min_element(candidates, {}, time_of) - candidates.begin();
}

void Workload::note_group(const std::string& name, const std::string& group, const Candidate& chosen) {
  if (newer_groups_.size() == kRememberedGroups) older_groups_ = std::exchange(newer_groups_, {});
  newer_groups_[group + name] = chosen.receiver->key.name;
}

ChannelHealth Workload::health(std::string_view channel) const { return value_or_zero(troubled_, channel); }

bool Workload::set_health(const std::string& channel, ChannelHealth health) {
  if (health == ChannelHealth::kReady) return troubled_.erase(channel) > 0;
  return std::exchange(troubled_[channel], health) != health;
}

}  // namespace tenace
