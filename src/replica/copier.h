#pragma once

#include <optional>

#include "replica/consensus.h"

namespace tenace::group {

// Takes a copy of another member's store. It fetches only the messages that are not here, about a batch at a
// time, and stages them beside its own. One record then makes the store what the manifest says.
class Copier {
 public:
  static constexpr int kPatienceTimeouts = 5;

  Copier(const Member& member, Consensus& consensus) : member_(member), consensus_(consensus) {}

  // `wanted` is what this member is asking its sender for.
  void receive(MemberId from, uint64_t group_id, Offer offer, CopyKind wanted);
  void receive(MemberId from, const Fetched& fetched);
  void poll();

  MemberId source() const { return copy_ ? copy_->source : kNobody; }
  uint64_t rebases() const { return rebases_; }

 private:
  struct Copy {
    MemberId source = kNobody;
    Offer offer;
    bool restores_vote = false;
    int64_t give_up_ms = 0;
    size_t next = 0;  // Of the manifest's live and then staged messages. Those before it were here.
    uint64_t request = 0;
    int64_t ask_again_ms = 0;
  };

  bool is_useful(const Copy& copy) const;
  bool find_next_missing();
  void ask();
  void install();

  const Member& member_;
  Consensus& consensus_;
  std::optional<Copy> copy_;
  bool has_strays_ = false;  // They stay for as long as another offer may name them.
  uint64_t rebases_ = 0;
};

}  // namespace tenace::group
