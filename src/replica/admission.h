#pragma once

#include <string>

#include "replica/consensus.h"

namespace tenace::group {

// Decides when the member may take part. Raft trusts a member to keep what it has synced, so one that may not
// have is kept out until that can do no harm:
//
//   whole       at once; in a new group, once all members have a copy
//   blank, lost after a copy that a leader vouches for; or a founding one, if all report that no election has
//               been held. If all are blank, the first founds the group
//   doubtful    after a vouched copy; or, if all have reported and none leads, in a term above all theirs,
//               and with a vote only for a log as recent as the best of theirs
class Admission {
 public:
  Admission(const Member& member, Consensus& consensus) : member_(member), consensus_(consensus) {}

  void poll();
  // The copy that this member is asking that one for.
  CopyKind wanted_from(MemberId member) const { return member == source_ ? wanted_ : CopyKind::kNone; }
  bool founding() const { return founding_; }  // Then it sends no report.
  // For people. Empty if there is a leader, and this member has a vote.
  std::string waiting_for() const;

 private:
  struct Canvass {
    bool complete = true;
    uint64_t term = 0;
    EntryId last;
    MemberId leader = kNobody;
    MemberId holder = kNobody;  // One that is whole.
    bool all_blank = true;
    bool all_whole = true;
  };

  Canvass canvass() const;
  void want(CopyKind kind, MemberId source);
  void admit_without_copy(const Canvass& others);
  void found_group();
  void admit_doubtful(const Canvass& others);
  void settle_doubt(const Canvass& others);
  void set_standing(Standing standing);

  const Member& member_;
  Consensus& consensus_;
  CopyKind wanted_ = CopyKind::kNone;
  MemberId source_ = kNobody;
  bool founding_ = false;
  bool on_floor_ = false;  // It is doubtful, and takes part.
};

}  // namespace tenace::group
