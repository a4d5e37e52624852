#include "replica/copier.h"

#include <fmt/core.h>

namespace tenace::group {
namespace {

size_t message_count(const Manifest& manifest) { return manifest.live.size() + manifest.staged.size(); }

MessageNumber message_at(const Manifest& manifest, size_t place) {
  return place < manifest.live.size() ? manifest.live[place]
                                      : manifest.staged[place - manifest.live.size()].number;
}

bool is_missing(const Roster& roster, const Manifest& manifest, size_t place) {
  if (place < manifest.live.size()) return roster.find_held(manifest.live[place]) == kNoSlot;
  const PieceName last = manifest.staged[place - manifest.live.size()];
  return roster.first_missing_piece(last.number) <= last.index;
}

}  // namespace

bool Copier::is_useful(const Copy& copy) const {
  const EntryId at = copy.offer.manifest.at;
  const EntryId applied = member_.store.history().applied();
  if (at.index < applied.index || at.term < applied.term) return false;
  if (copy.restores_vote) return consensus_.stopped();
  // With that entry here, those after it may have been acknowledged, and must stay.
  return consensus_.running() && !consensus_.leading() && at.index > applied.index &&
         !consensus_.window().has(at);
}

void Copier::receive(MemberId from, uint64_t group_id, Offer offer, CopyKind wanted) {
  if (offer.echo != member_.peers.incarnation()) return;
  const bool restores_vote = offer.kind == wanted;
  Copy copy{from, std::move(offer), restores_vote, member_.after_timeouts(kPatienceTimeouts)};
  if (!is_useful(copy)) return;
  if (Membership membership = member_.store.membership(); membership.group_id == 0) {
    // Before any piece: another group's numbers name other messages.
    membership.group_id = group_id;
    membership.standing = Standing::kLost;
    member_.store.save(std::move(membership));
  }
  member_.logger.info("TEN1015", fmt::format("Copying what is missing here of the {} messages that {} holds",
                                             message_count(copy.offer.manifest), member_.peers.name(from)));
  copy_ = std::move(copy);
}

void Copier::poll() {
  if (copy_ && (!is_useful(*copy_) || member_.now_ms() >= copy_->give_up_ms ||
                member_.peers.report(copy_->source) == nullptr)) {
    copy_.reset();
  }
  if (!copy_) {
    // A leader has staged messages that no entry names yet.
    if (has_strays_ && consensus_.in_sync() && !consensus_.leading()) {
      has_strays_ = false;
      member_.store.drop_strays();
    }
    return;
  }
  if (member_.now_ms() < copy_->ask_again_ms || member_.store.disk().congested()) return;
  if (find_next_missing()) return ask();
  // One that was here when it was passed may have gone with an entry that was superseded.
  copy_->next = 0;
  find_next_missing() ? ask() : install();
}

bool Copier::find_next_missing() {
  const Manifest& manifest = copy_->offer.manifest;
  for (size_t& next = copy_->next; next < message_count(manifest); ++next) {
    if (is_missing(member_.store.roster(), manifest, next)) return true;
  }
  return false;
}

void Copier::ask() {
  Copy& copy = *copy_;
  const Manifest& manifest = copy.offer.manifest;
  const Roster& roster = member_.store.roster();
  copy.request = member_.random.next();
  copy.ask_again_ms = member_.after_timeouts(1);
  Fetch fetch{copy.request, roster.first_missing_piece(message_at(manifest, copy.next))};
  const size_t end = std::min(message_count(manifest), copy.next + Fetch::kMaxNumbers);
  for (size_t place = copy.next; place < end; ++place) {
    if (is_missing(roster, manifest, place)) fetch.numbers.push_back(message_at(manifest, place));
  }
  member_.peers.send(copy.source, std::move(fetch));
}

void Copier::receive(MemberId from, const Fetched& fetched) {
  if (!copy_ || copy_->source != from || copy_->request != fetched.id || !is_useful(*copy_)) return;
  MemberStore& store = member_.store;
  copy_->request = 0;
  copy_->ask_again_ms = member_.now_ms() + member_.options.heartbeat_ms;
  size_t bytes = 0;
  for (const Piece& piece : fetched.pieces) bytes += piece.bytes.size();
  if (!store.secure_room(bytes)) return;
  for (const Piece& piece : fetched.pieces) {
    if (!store.add_piece(piece.head, piece.bytes)) continue;
    has_strays_ = true;
    copy_->ask_again_ms = 0;
    copy_->give_up_ms = member_.after_timeouts(kPatienceTimeouts);
  }
}

void Copier::install() {
  MemberStore& store = member_.store;
  const Copy copy = *std::exchange(copy_, std::nullopt);
  const Manifest& manifest = copy.offer.manifest;
  // libraft starts again from the new store, as after a crash. Each record below is safe without the next.
  consensus_.stop();
  Membership membership = store.membership();
  if (membership.term < copy.offer.term) {
    membership.term = copy.offer.term;
    membership.voted_for = kNobody;
    store.save(membership);
  }
  if (manifest.at.index > store.history().applied().index) {
    store.rebase(manifest);
    consensus_.rebased();
    has_strays_ = false;
  }
  if (copy.restores_vote) {
    membership.standing = Standing::kWhole;
    store.save(membership);
  }
  ++rebases_;
  member_.logger.info("TEN1016", "This instance has a whole copy, from " + member_.peers.name(copy.source));
}

}  // namespace tenace::group
