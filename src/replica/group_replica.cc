#include "replica/group_replica.h"

#include <fmt/core.h>

namespace tenace::group {

GroupReplica::GroupReplica(const ReplicaParts& parts, ReplicaOptions options,
                           std::unique_ptr<MemberStore> store)
    : options_(std::move(options)),
      store_(std::move(store)),
      peers_(parts, options_, *store_),
      member_{options_, parts.clock, parts.random, parts.logger, *store_, peers_},
      next_store_tick_ms_(member_.now_ms() + kStoreTickMs) {
  store_->on_damage([this](MessageNumber number, const Error& damage) { repairer_.repair(number, damage); });
}

void GroupReplica::apply() {
  // The reign ends before anything of another leader's is applied, and is answered after its own.
  leader_.follow_consensus();
  consensus_.apply(source_.oldest_offer());
  leader_.follow_consensus();
}

void GroupReplica::poll() {
  poll_due_ = false;
  leader_.forget_engine();
  if (silent()) {
    consensus_.stop();
    leader_.follow_consensus();
    return store_->disk().flush();
  }
  const bool beats = member_.now_ms() >= next_beat_ms_;
  if (beats) beat();
  apply();
  handover_.poll();
  if (!stopping_) {
    copier_.poll();
    admission_.poll();
    if (!handover_.under_way()) {
      consensus_.campaign_if_best();
      leader_.begin_if_possible();
    }
    source_.poll();
    repairer_.poll();
  }
  note_leader();
  if (on_whole_ && consensus_.running()) std::exchange(on_whole_, {})();
  Report report = own_report();
  for (const MemberId other : peers_.others()) {
    report.wants = admission_.wanted_from(other);
    if (!admission_.founding()) peers_.send_report(other, report, beats);
  }
  peers_.pump();
  leader_.flush();
}

void GroupReplica::beat() {
  next_beat_ms_ = member_.now_ms() + options_.heartbeat_ms;
  if (!stopping_ || consensus_.leading()) consensus_.tick();
  leader_.propose_leftovers();
  if (!stopping_) repairer_.tick();
  if (member_.now_ms() < next_store_tick_ms_) return;
  next_store_tick_ms_ = member_.now_ms() + kStoreTickMs;
  store_->disk().tick();
}

int64_t GroupReplica::next_deadline_ms() const {
  if (poll_due_) return member_.now_ms();
  if (silent()) return INT64_MAX;
  // A link does not say when it has room again.
  const bool backed_up =
      std::ranges::any_of(peers_.others(), [&](MemberId other) { return peers_.backed_up(other); });
  return backed_up ? std::min(next_beat_ms_, member_.now_ms() + 1) : next_beat_ms_;
}

void GroupReplica::note_leader() {
  const bool deposed = std::exchange(was_leading_, consensus_.leading()) && !consensus_.leading();
  if (deposed && !handover_.under_way()) {
    member_.logger.warning("TEN1019", "This instance has lost its majority, and no longer leads the group");
  }
  const MemberId leader = consensus_.leader();
  if (leader == kNobody || std::exchange(led_term_, consensus_.term()) == consensus_.term()) return;
  ++elections_;
  member_.logger.info("TEN1020",
                      fmt::format("{} leads the group in term {}", peers_.name(leader), led_term_));
}

DiskStore& GroupReplica::attach() {
  leader_.attach();
  return leader_;
}

void GroupReplica::detach() {
  leader_.detach();
  poll_due_ = true;
}

void GroupReplica::set_linked(const std::string& name, bool linked) {
  if (const MemberId member = peers_.find(name); member != kNobody) peers_.set_linked(member, linked);
  poll_due_ = true;
}

Status GroupReplica::receive(const std::string& name, std::string_view bytes) {
  if (silent()) return {};
  const MemberId from = peers_.find(name);
  const Status status =
      from == kNobody ? Error{kBadFrame, "it is no other member of this group"} : dispatch(from, bytes);
  if (!status.ok()) ++refused_frames_;
  poll_due_ = true;
  apply();
  return status;
}

Status GroupReplica::dispatch(MemberId from, std::string_view bytes) {
  TENACE_ASSIGN(std::optional<Frame> frame, peers_.receive(from, bytes));
  if (!frame) return {};
  if (const auto* raft = std::get_if<RaftFrame>(&frame->body)) return consensus_.receive(from, *raft);
  if (auto* offer = std::get_if<Offer>(&frame->body)) {
    copier_.receive(from, frame->group_id, std::move(*offer), admission_.wanted_from(from));
  } else if (const auto* fetch = std::get_if<Fetch>(&frame->body)) {
    source_.receive(from, *fetch);
  } else if (const auto* fetched = std::get_if<Fetched>(&frame->body)) {
    copier_.receive(from, *fetched);
    repairer_.receive(from, *fetched);
  }
  return {};
}

Status GroupReplica::hand_over() {
  poll_due_ = true;
  return handover_.begin();
}

void GroupReplica::stop() {
  stopping_ = true;
  poll_due_ = true;
  leader_.resign();
}

Status GroupReplica::close() {
  leader_.forget_engine();
  consensus_.stop();
  leader_.follow_consensus();
  return store_->disk().close({});
}

Report GroupReplica::own_report() const {
  const History& history = store_->history();
  return {.standing = history.membership().standing,
          .term = history.membership().term,
          .last = history.last(),
          .synced = consensus_.synced(),
          .applied = history.applied().index,
          .leader = consensus_.leader(),
          .copying_from = copier_.source(),
          .voting = consensus_.running(),
          .in_sync = consensus_.in_sync() && history.membership().standing == Standing::kWhole,
          .has_room = store_->has_room()};
}

MemberStatus GroupReplica::status_of(MemberId member, const Report* report) const {
  const bool self = member == peers_.self();
  MemberStatus status{peers_.name(member), self || peers_.linked(member)};
  if (report != nullptr) {
    // A member finds itself in sync for a while after it has fallen behind. Its leader may know better.
    const bool needs_copy =
        consensus_.leading() && !self && consensus_.match(member) < consensus_.window().base().index;
    status.in_sync = report->in_sync && !needs_copy;
    status.synced_index = report->synced;
    status.health = !report->has_room                 ? MemberHealth::kDiskFull
                    : report->copying_from != kNobody ? MemberHealth::kRebasing
                    : status.in_sync                  ? MemberHealth::kNormal
                    : report->leader != kNobody       ? MemberHealth::kSynchronizing
                                                      : MemberHealth::kChecking;
  }
  if (consensus_.leading() && !self) {
    status.synced_index = report != nullptr && !report->voting ? 0 : consensus_.match(member);
    status.backlog_bytes = consensus_.window().bytes_after(status.synced_index);
  }
  return status;
}

ReplicaStatus GroupReplica::status() const {
  const Report own = own_report();
  ReplicaStatus status{.role = consensus_.leading()    ? ReplicaRole::kLeader
                               : own.leader != kNobody ? ReplicaRole::kFollower
                                                       : ReplicaRole::kUnknown,
                       .leader = own.leader == kNobody ? "" : peers_.name(own.leader),
                       .waiting_for = admission_.waiting_for(),
                       .term = own.term,
                       .written_index = own.last.index,
                       .synced_index = own.synced,
                       .committed_index = consensus_.committed(),
                       .applied_index = own.applied,
                       .elections = elections_,
                       .rebases = copier_.rebases(),
                       .repaired_messages = repairer_.repaired(),
                       .refused_frames = refused_frames_};
  for (MemberId member = 1; member <= static_cast<MemberId>(peers_.size()); ++member) {
    status.members.push_back(status_of(member, member == peers_.self() ? &own : peers_.report(member)));
  }
  return status;
}

}  // namespace tenace::group
