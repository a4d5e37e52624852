#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "catalog/cluster/directory.h"

namespace tenace {

// At least so many of the latest groups are remembered.
inline constexpr size_t kRememberedGroups = 10'000;

// How the sender to a member fares. The better come first.
enum class ChannelHealth : uint8_t { kReady, kRetrying, kStopped };

// One place where a message can go, with the channel that leads there.
struct Candidate {
  const Object* instance = nullptr;  // The queue or queue-manager alias. Null if a member was named.
  // For the local instance it is this queue manager's own, and only lends its weight, rank and priority.
  const ClusterRecord* receiver = nullptr;
  bool local = false;
  std::string_view passed_over;  // Why; empty while it is in the running.

  int32_t weight() const { return receiver->definition().number(MQIACH_CLWL_CHANNEL_WEIGHT); }
};

// The cluster workload algorithm, and what it remembers. None of that is stored.
class Workload {
 public:
  struct Preferences {
    bool local = false;  // The local instance wins whenever it takes puts.
    int32_t most_channels = INT32_MAX;
    std::string_view own_name;
  };

  // Marks those that the rules pass over. At least one is left.
  void narrow(std::vector<Candidate>& candidates, const Preferences& preferences) const;
  // The one of the rest whose turn it is. Each name has turns of its own, so that its shares are exact.
  size_t next(std::string_view name, const std::vector<Candidate>& candidates) const;
  void take_turn(const std::string& name, const std::vector<Candidate>& candidates, size_t chosen);
  // Where the group's last message went. Otherwise the id decides, so a restart chooses as before if it can.
  size_t for_group(const std::string& name, const std::string& group,
                   const std::vector<Candidate>& candidates) const;
  void note_group(const std::string& name, const std::string& group, const Candidate& chosen);
  void forget_turns() { credits_.clear(); }

  ChannelHealth health(std::string_view channel) const;
  // Returns whether it changed.
  bool set_health(const std::string& channel, ChannelHealth health);

 private:
  template <typename T>
  using ByName = std::map<std::string, T, std::less<>>;

  void keep_recent(std::vector<Candidate>& candidates, const Preferences& preferences) const;

  ByName<ByName<int64_t>> credits_;  // By name, and then by channel.
  ByName<uint64_t> last_turn_;
  uint64_t turns_ = 0;
  ByName<ChannelHealth> troubled_;
  ByName<std::string> newer_groups_, older_groups_;  // Channels, by group and name.
};

}  // namespace tenace
