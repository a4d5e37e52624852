#include "replica/admission.h"

namespace tenace::group {

Admission::Canvass Admission::canvass() const {
  Canvass result;
  uint64_t leader_term = 0;
  for (const MemberId other : member_.peers.others()) {
    const Report* report = member_.peers.report(other);
    if (report == nullptr) {
      result.complete = false;
      continue;
    }
    result.term = std::max(result.term, report->term);
    result.last = std::max(result.last, report->last);
    if (report->leader == other && report->term > leader_term) {
      result.leader = other;
      leader_term = report->term;
    }
    if (report->standing == Standing::kWhole && result.holder == kNobody) result.holder = other;
    result.all_blank = result.all_blank && report->standing == Standing::kBlank;
    result.all_whole = result.all_whole && report->standing == Standing::kWhole;
  }
  return result;
}

void Admission::want(CopyKind kind, MemberId source) {
  wanted_ = source == kNobody ? CopyKind::kNone : kind;
  source_ = source;
}

void Admission::set_standing(Standing standing) {
  Membership membership = member_.store.membership();
  membership.standing = standing;
  member_.store.save(std::move(membership));
}

void Admission::poll() {
  const Membership& membership = member_.store.membership();
  want(CopyKind::kNone, kNobody);
  if (membership.standing == Standing::kWhole && !consensus_.stopped()) return;
  const Canvass others = canvass();
  if (!membership.has_copy()) return admit_without_copy(others);
  if (membership.standing == Standing::kDoubtful) {
    on_floor_ ? settle_doubt(others) : admit_doubtful(others);
    if (!on_floor_) return;
  }
  // After its first election, a member with no copy needs a majority of the others.
  const bool founded = std::max(membership.term, others.term) > kFoundingEntry.term;
  if (consensus_.stopped() && (founded || (others.complete && others.all_whole))) consensus_.start();
}

void Admission::admit_without_copy(const Canvass& others) {
  if (!others.complete || others.term > kFoundingEntry.term) return want(CopyKind::kVouched, others.leader);
  if (others.all_blank && member_.store.membership().standing == Standing::kBlank &&
      member_.peers.self() == 1) {
    return found_group();
  }
  want(CopyKind::kFounding, others.holder);
}

// The others hear of the group only once it would outlast a crash here.
void Admission::found_group() {
  MemberStore& store = member_.store;
  Membership membership = store.membership();
  membership.group_id = member_.random.next() | 1;
  membership.term = kFoundingEntry.term;
  membership.standing = Standing::kWhole;
  store.save(std::move(membership));
  consensus_.rebased();
  founding_ = true;
  store.when_synced([this] { founding_ = false; });
  member_.logger.info("TEN1017", "All instances are linked and blank, so they form a new group");
}

void Admission::admit_doubtful(const Canvass& others) {
  if (!others.complete || others.leader != kNobody) return want(CopyKind::kVouched, others.leader);
  Membership membership = member_.store.membership();
  const uint64_t term = std::max(membership.term, others.term);
  if (term == kFoundingEntry.term) return set_standing(Standing::kWhole);
  // It cannot have voted in that term, since a candidate syncs its term before it asks.
  membership.term = term + 1;
  membership.voted_for = kNobody;
  member_.store.save(std::move(membership));
  consensus_.set_floor(others.last);
  on_floor_ = true;
}

void Admission::settle_doubt(const Canvass& others) {
  // What the others have since dropped was never committed.
  if (others.complete) consensus_.set_floor(std::min(consensus_.floor(), others.last));
  if (member_.store.history().last() < consensus_.floor()) return;
  consensus_.set_floor({});
  set_standing(Standing::kWhole);
}

std::string Admission::waiting_for() const {
  if (consensus_.leader() != kNobody) return "";
  std::string absent;
  for (const MemberId other : member_.peers.others()) {
    const Report* report = member_.peers.report(other);
    if (report != nullptr && report->voting) continue;
    absent += "; " + member_.peers.name(other) +
              (report == nullptr                        ? " does not answer, or is refused (see the log)"
               : report->standing < Standing::kDoubtful ? " has no copy"
                                                        : " has no vote yet");
  }
  if (!consensus_.stopped()) return "a majority to elect an active instance" + absent;
  switch (member_.store.membership().standing) {
    case Standing::kWhole:
      return "every instance to join the new group" + absent;
    case Standing::kDoubtful:
      return "an active instance, or else all instances, since the last write here was torn" + absent;
    case Standing::kLost:
      return "a copy from an active instance, since the store here is not whole" + absent;
    case Standing::kBlank:
      break;
  }
  return "a copy from an active instance, or all instances to form a new group" + absent;
}

}  // namespace tenace::group
