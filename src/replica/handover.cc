#include "replica/handover.h"

#include <algorithm>

namespace tenace::group {

bool Handover::can_follow_on(MemberId member) const {
  const Report* report = member_.peers.report(member);
  return report != nullptr && report->in_sync && (report->has_room || !needs_room_);
}

Status Handover::begin() {
  if (under_way()) return {};
  if (!consensus_.leading()) return Error{MQRC_STANDBY_Q_MGR, "this instance is not the active one"};
  if (std::ranges::none_of(member_.peers.others(), [this](MemberId other) { return can_follow_on(other); })) {
    return Error{MQRC_Q_MGR_NOT_AVAILABLE, "no other instance is in sync, so none can take over"};
  }
  leader_.resign();
  ends_ms_ = member_.after_timeouts(1);
  return {};
}

void Handover::poll() {
  if (!under_way()) return watch_own_disk();
  const bool succeeded = !consensus_.leading() && consensus_.leader() != kNobody;
  if (succeeded || member_.now_ms() >= *ends_ms_) {
    ends_ms_.reset();
    needs_room_ = false;
    return;
  }
  for (const MemberId other : member_.peers.others()) {
    if (consensus_.can_propose() && can_follow_on(other) &&
        consensus_.match(other) == consensus_.window().last().index) {
      consensus_.transfer_to(other);
    }
  }
}

void Handover::watch_own_disk() {
  if (!consensus_.leading() || consensus_.synced() >= overtaken_index_) {
    overtaken_index_ = consensus_.committed();
    overtaken_too_long_ms_ = member_.after_timeouts(1);
  }
  const bool stuck = member_.now_ms() >= overtaken_too_long_ms_;
  if (!consensus_.leading() || member_.now_ms() < rest_until_ms_ || (!stuck && member_.store.has_room()))
    return;
  needs_room_ = !stuck;
  const auto able =
      std::ranges::count_if(member_.peers.others(), [this](MemberId other) { return can_follow_on(other); });
  if (static_cast<size_t>(able) < member_.peers.majority() || !begin().ok()) {
    needs_room_ = false;
    return;
  }
  rest_until_ms_ = member_.after_timeouts(kRestTimeouts);
  member_.logger.warning("TEN1018", std::string("The disk of this instance is ") +
                                        (stuck ? "too slow" : "full") +
                                        ", so another instance is asked to take over");
}

}  // namespace tenace::group
