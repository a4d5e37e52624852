#include "replica/copy_source.h"

#include <algorithm>

namespace tenace::group {
namespace {

MessageNumber highest_number(const Manifest& manifest) {
  return std::max(manifest.live.empty() ? 0 : std::ranges::max(manifest.live),
                  manifest.staged.empty() ? 0 : manifest.staged.back().number);
}

}  // namespace

void CopySource::poll() {
  MessageNumber pinned_below = 0;
  for (const MemberId other : member_.peers.others()) {
    std::optional<Session>& session = sessions_[other];
    const Report* report = member_.peers.report(other);
    if (report != nullptr && !session) open(other, *report);
    if (session && (report == nullptr || !carry_on(other, *session, *report))) session.reset();
    if (session) pinned_below = std::max(pinned_below, session->pinned_below);
  }
  member_.store.pin_below(pinned_below);
}

void CopySource::open(MemberId member, const Report& report) {
  Session session{report.wants, report.incarnation, consensus_.term()};
  if (report.wants == CopyKind::kFounding) {
    if (!member_.store.membership().has_copy() || member_.store.history().last() != kFoundingEntry) return;
  } else if (report.wants == CopyKind::kVouched) {
    if (!leader_.serving()) return;
    // The member is silent, so the others alone commit this. Any election in which it voted before it lost
    // its memory can then no longer be won, and all that it ever acknowledged is in the copy.
    session.index = leader_.propose_now();
  } else if (consensus_.take_need_for_copy(member) && consensus_.leading() && report.voting &&
             (report.applied < consensus_.window().base().index ||
              report.last.index < consensus_.match(member))) {
    // Even before it serves, since it may commit nothing without this member.
    session.kind = CopyKind::kCatchUp;
  } else {
    return;
  }
  sessions_[member] = session;
}

bool CopySource::carry_on(MemberId member, Session& session, const Report& report) {
  if (report.incarnation != session.incarnation || consensus_.term() != session.term) return false;
  if (session.pinned_below > 0) {
    if (report.copying_from == member_.peers.self() || member_.peers.backed_up(member)) {
      session.ends_ms = member_.after_timeouts(kPatienceTimeouts);
    }
    const bool done = report.applied >= session.index && report.standing == Standing::kWhole;
    return !done && member_.now_ms() < session.ends_ms;
  }
  if (session.kind != CopyKind::kFounding && !consensus_.leading()) return false;
  if (member_.store.history().applied().index < session.index || member_.peers.backed_up(member)) return true;
  Offer offer{session.kind, session.incarnation, session.term, member_.store.manifest()};
  session.index = offer.manifest.at.index;
  session.pinned_below = highest_number(offer.manifest) + 1;
  session.ends_ms = member_.after_timeouts(kPatienceTimeouts);
  member_.peers.send(member, std::move(offer));
  return true;
}

std::optional<uint64_t> CopySource::oldest_offer() const {
  std::optional<uint64_t> oldest;
  for (const std::optional<Session>& session : sessions_) {
    if (session && session->pinned_below > 0) oldest = std::min(oldest.value_or(UINT64_MAX), session->index);
  }
  return oldest;
}

void CopySource::receive(MemberId from, const Fetch& fetch) {
  if (reads_ >= kMaxReads || member_.store.membership().group_id == 0) return;
  ++reads_;
  member_.store.read_pieces(fetch.numbers, fetch.first_piece,
                            [this, from, id = fetch.id](const std::vector<PieceRead>& reads) {
                              --reads_;
                              Fetched fetched{id};
                              for (const auto& [name, piece] : reads) {
                                if (piece.ok()) fetched.pieces.push_back({piece->head, piece->bytes.view()});
                              }
                              member_.peers.send(from, std::move(fetched));
                            });
}

}  // namespace tenace::group
