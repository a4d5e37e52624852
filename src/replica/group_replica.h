#pragma once

#include <memory>

#include "replica/admission.h"
#include "replica/copier.h"
#include "replica/copy_source.h"
#include "replica/handover.h"

namespace tenace::group {

// A member of a group. It owns the parts, hands each its frames, and gives them their turns.
class GroupReplica final : public Replica {
 public:
  static constexpr int64_t kStoreTickMs = 1000;

  // The store is open, and the options' members are sorted.
  GroupReplica(const ReplicaParts& parts, ReplicaOptions options, std::unique_ptr<MemberStore> store);
  // Once, first. It waits for the files.
  Status load() { return consensus_.load(); }
  // Runs once, when the member is seen to be whole and that is synced.
  void on_whole(std::function<void()> observer) { on_whole_ = std::move(observer); }

  void poll() override;
  int64_t next_deadline_ms() const override;
  bool serving() const override { return !store_->failed() && leader_.serving(); }
  DiskStore& attach() override;
  void detach() override;
  uint64_t group_id() const override { return admission_.founding() ? 0 : store_->membership().group_id; }
  void link_up(const std::string& name) override { set_linked(name, true); }
  void link_down(const std::string& name) override { set_linked(name, false); }
  Status receive(const std::string& name, std::string_view bytes) override;
  Status hand_over() override;
  ReplicaStatus status() const override;
  StoreStats store_stats() const override { return leader_.stats(); }
  void stop() override;
  bool busy() const override { return handover_.under_way() || store_->disk().busy(); }
  Status close() override;

 private:
  void set_linked(const std::string& name, bool linked);
  Status dispatch(MemberId from, std::string_view bytes);
  void apply();
  void beat();
  void note_leader();
  Report own_report() const;
  MemberStatus status_of(MemberId member, const Report* report) const;
  bool silent() const { return store_->failed() || (stopping_ && !handover_.under_way()); }

  const ReplicaOptions options_;
  const std::unique_ptr<MemberStore> store_;
  Peers peers_;
  const Member member_;
  Consensus consensus_{member_, [this] { apply(); }};
  Admission admission_{member_, consensus_};
  Repairer repairer_{member_};
  LeaderStore leader_{member_, consensus_, repairer_};
  CopySource source_{member_, consensus_, leader_};
  Copier copier_{member_, consensus_};
  Handover handover_{member_, consensus_, leader_};

  std::function<void()> on_whole_;
  int64_t next_beat_ms_ = 0;
  int64_t next_store_tick_ms_ = 0;
  bool poll_due_ = false;
  bool stopping_ = false;
  uint64_t led_term_ = 0;  // The latest that is known to have had a leader.
  bool was_leading_ = false;
  uint64_t elections_ = 0;
  uint64_t refused_frames_ = 0;
};

}  // namespace tenace::group
