#pragma once

#include <optional>
#include <vector>

#include "replica/leader_store.h"

namespace tenace::group {

// Gives copies to other members: a manifest when one needs it, and the pieces that anyone asks for. The
// manifest's messages stay readable until the member has them all, or has gone quiet.
class CopySource {
 public:
  static constexpr size_t kMaxReads = 8;
  static constexpr int kPatienceTimeouts = 3;

  CopySource(const Member& member, Consensus& consensus, LeaderStore& leader)
      : member_(member), consensus_(consensus), leader_(leader), sessions_(member.peers.size() + 1) {}

  void poll();
  void receive(MemberId from, const Fetch& fetch);
  // The earliest entry that a copy under way stands for.
  std::optional<uint64_t> oldest_offer() const;

 private:
  struct Session {
    CopyKind kind = CopyKind::kNone;
    uint64_t incarnation = 0;
    uint64_t term = 0;
    uint64_t index = 0;  // The entry that must be applied first, and then the one that was offered.
    MessageNumber pinned_below = 0;  // Zero until it is offered.
    int64_t ends_ms = 0;
  };

  void open(MemberId member, const Report& report);
  bool carry_on(MemberId member, Session& session, const Report& report);

  const Member& member_;
  Consensus& consensus_;
  LeaderStore& leader_;
  std::vector<std::optional<Session>> sessions_;  // By member.
  size_t reads_ = 0;
};

}  // namespace tenace::group
