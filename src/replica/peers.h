#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "replica/frames.h"
#include "replica/replica.h"

namespace tenace::group {

// The other members: whether each is linked, what it last reported, and the frames that wait for its link.
class Peers {
 public:
  static constexpr size_t kMaxUnsentBytes = 4 << 20;
  static constexpr size_t kMaxQueuedBytes = 16 << 20;  // Beyond this, frames are dropped.
  static constexpr size_t kMaxJoinedBytes = size_t{1} << 30;

  // The options' members are sorted.
  Peers(const ReplicaParts& parts, const ReplicaOptions& options, const MemberStore& store);

  MemberId self() const { return self_; }
  size_t size() const { return peers_.size(); }  // With this member.
  size_t majority() const { return size() / 2 + 1; }
  const std::vector<MemberId>& others() const { return others_; }
  const std::string& name(MemberId member) const { return options_.members[member - 1]; }
  MemberId find(const std::string& name) const;  // kNobody unless it is another member's.
  uint64_t incarnation() const { return incarnation_; }

  void set_linked(MemberId member, bool linked);
  bool linked(MemberId member) const { return at(member).linked; }

  // Null unless it has reported lately, and since this member started.
  const Report* report(MemberId member) const;
  bool all_have_reported() const;
  uint64_t group_of(MemberId member) const { return at(member).group_id; }

  void send(MemberId member, decltype(Frame::body) body);
  // Fills in the incarnations. Unless it is `due`, it is sent only if it matters to the receiver.
  void send_report(MemberId member, Report report, bool due);
  bool backed_up(MemberId member) const { return !at(member).queue.empty(); }
  // Gives the links what they have room for.
  void pump();
  void push();

  // None for a fragment with more to come. The frame lasts until the next call, and as long as `bytes`.
  Result<std::optional<Frame>> receive(MemberId member, std::string_view bytes);

 private:
  struct Peer {
    bool linked = false;
    uint64_t incarnation = 0;
    uint64_t group_id = 0;
    std::optional<Report> report;
    int64_t reported_ms = 0;
    std::optional<Report> told;
    std::deque<std::string> queue;
    size_t queued_bytes = 0;
    uint64_t joining_id = 0;
    std::string joining;
  };

  Peer& at(MemberId member) { return peers_[member - 1]; }
  const Peer& at(MemberId member) const { return peers_[member - 1]; }
  std::string encode(decltype(Frame::body) body) const;
  void pump(MemberId member);
  Result<Frame> admit(std::string_view bytes) const;
  void note(Peer& peer, const Frame& frame, const Report& report);

  ReplicaLinks& links_;
  const Clock& clock_;
  const ReplicaOptions& options_;
  const MemberStore& store_;
  const uint64_t incarnation_;
  MemberId self_ = kNobody;
  uint32_t shape_ = 0;
  std::vector<Peer> peers_;
  std::vector<MemberId> others_;
  uint64_t fragments_id_ = incarnation_;
  std::string joined_;
  bool unpushed_ = false;
};

}  // namespace tenace::group
