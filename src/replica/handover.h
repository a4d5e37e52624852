#pragma once

#include <optional>

#include "replica/leader_store.h"

namespace tenace::group {

// Passes the lead on: when it is asked to, and when the leader's disk is full or stuck and the others' are
// not.
class Handover {
 public:
  static constexpr int kRestTimeouts = 10;  // Between two that nobody asked for.

  Handover(const Member& member, Consensus& consensus, LeaderStore& leader)
      : member_(member), consensus_(consensus), leader_(leader) {}

  Status begin();
  void poll();
  bool under_way() const { return ends_ms_.has_value(); }

 private:
  bool can_follow_on(MemberId member) const;
  void watch_own_disk();

  const Member& member_;
  Consensus& consensus_;
  LeaderStore& leader_;
  std::optional<int64_t> ends_ms_;
  bool needs_room_ = false;
  int64_t rest_until_ms_ = 0;
  // An entry that the others had committed before it was synced here, and when that is too long ago.
  uint64_t overtaken_index_ = 0;
  int64_t overtaken_too_long_ms_ = 0;
};

}  // namespace tenace::group
