#include "replica/peers.h"

#include <algorithm>

#include "log/checksum.h"

namespace tenace::group {
namespace {

// The fields that make the receiver act.
auto essence(const Report& report) {
  return std::tuple(report.echo, report.standing, report.term, report.leader, report.copying_from,
                    report.wants, report.voting, report.in_sync, report.has_room,
                    report.leader == kNobody ? report.last : EntryId{});
}

}  // namespace

Peers::Peers(const ReplicaParts& parts, const ReplicaOptions& options, const MemberStore& store)
    : links_(*parts.links),
      clock_(parts.clock),
      options_(options),
      store_(store),
      incarnation_(parts.random.next() | 1),
      shape_(store.segment_bytes()),
      peers_(options.members.size()) {
  for (MemberId member = 1; member <= static_cast<MemberId>(size()); ++member) {
    shape_ = checksum(name(member) + '\n', shape_);
    if (name(member) == options.name) {
      self_ = member;
    } else {
      others_.push_back(member);
    }
  }
  TENACE_CHECK(self_ != kNobody);
}

MemberId Peers::find(const std::string& wanted) const {
  const auto found = std::ranges::find_if(others_, [&](MemberId member) { return name(member) == wanted; });
  return found == others_.end() ? kNobody : *found;
}

void Peers::set_linked(MemberId member, bool linked) { at(member) = {.linked = linked}; }

const Report* Peers::report(MemberId member) const {
  const Peer& peer = at(member);
  const bool fresh = peer.report && clock_.steady_ms() - peer.reported_ms < options_.election_timeout_ms;
  return fresh ? &*peer.report : nullptr;
}

bool Peers::all_have_reported() const {
  return std::ranges::all_of(others_, [this](MemberId member) { return report(member) != nullptr; });
}

std::string Peers::encode(decltype(Frame::body) body) const {
  return encode_frame({store_.membership().group_id, shape_, std::move(body)});
}

void Peers::send(MemberId member, decltype(Frame::body) body) {
  Peer& peer = at(member);
  if (!peer.linked || peer.queued_bytes > kMaxQueuedBytes) return;
  const auto enqueue = [&peer](std::string frame) {
    peer.queued_bytes += frame.size();
    peer.queue.push_back(std::move(frame));
  };
  std::string bytes = encode(std::move(body));
  const size_t limit = std::min<size_t>(kMaxReplicaFrameBytes, store_.segment_bytes() / 2);
  if (bytes.size() <= limit) {
    enqueue(std::move(bytes));
  } else {
    ++fragments_id_;
    for (size_t offset = 0, step = limit / 2; offset < bytes.size(); offset += step) {
      enqueue(encode(Fragment{fragments_id_, offset, offset + step >= bytes.size(),
                              std::string_view(bytes).substr(offset, step)}));
    }
  }
  pump(member);
}

void Peers::send_report(MemberId member, Report report, bool due) {
  Peer& peer = at(member);
  report.incarnation = incarnation_;
  report.echo = peer.incarnation;
  if (!peer.linked || (!due && peer.told && essence(*peer.told) == essence(report))) return;
  peer.told = report;
  // It goes ahead of the queue, where a long frame would make this member seem silent.
  if (links_.unsent_bytes(name(member)) < 2 * kMaxUnsentBytes) links_.send(name(member), encode(report));
  unpushed_ = true;
}

void Peers::pump(MemberId member) {
  Peer& peer = at(member);
  while (!peer.queue.empty() && links_.unsent_bytes(name(member)) < kMaxUnsentBytes) {
    peer.queued_bytes -= peer.queue.front().size();
    links_.send(name(member), std::move(peer.queue.front()));
    peer.queue.pop_front();
    unpushed_ = true;
  }
}

void Peers::pump() {
  for (const MemberId member : others_) pump(member);
}

void Peers::push() {
  if (std::exchange(unpushed_, false)) links_.push();
}

Result<Frame> Peers::admit(std::string_view bytes) const {
  TENACE_ASSIGN(Frame frame, decode_frame(bytes, store_.piece_limit()));
  const uint64_t group_id = store_.membership().group_id;
  if (group_id != 0 && frame.group_id != 0 && frame.group_id != group_id) {
    return Error{kBadFrame, "it belongs to another group. To make it join this one, give it an empty store"};
  }
  if (frame.shape != shape_) return Error{kBadFrame, "it names other members, or has another segment size"};
  const bool needs_group =
      !std::holds_alternative<Report>(frame.body) && !std::holds_alternative<Fragment>(frame.body);
  if (needs_group && frame.group_id == 0) return Error{kBadFrame, "it speaks for a group, and is in none"};
  return frame;
}

Result<std::optional<Frame>> Peers::receive(MemberId member, std::string_view bytes) {
  if (!joined_.empty()) std::string().swap(joined_);
  if (bytes.size() > kMaxReplicaFrameBytes) return Error{kBadFrame, "a frame is too long"};
  Peer& peer = at(member);
  TENACE_ASSIGN(Frame frame, admit(bytes));
  if (const auto* report = std::get_if<Report>(&frame.body)) {
    if (report->leader > size() || report->copying_from > size()) {
      return Error{kBadFrame, "a report names a member that does not exist"};
    }
    note(peer, frame, *report);
  }
  const auto* fragment = std::get_if<Fragment>(&frame.body);
  if (fragment == nullptr) return std::optional(std::move(frame));

  if (fragment->offset == 0) {
    peer.joining.clear();
    peer.joining_id = fragment->id;
  }
  // Otherwise one was lost, and the whole frame is.
  if (fragment->id != peer.joining_id || fragment->offset != peer.joining.size())
    return std::optional<Frame>();
  if (peer.joining.size() > kMaxJoinedBytes) return Error{kBadFrame, "a frame is too long"};
  peer.joining.append(fragment->bytes);
  if (!fragment->last) return std::optional<Frame>();
  joined_ = std::exchange(peer.joining, {});
  TENACE_ASSIGN(Frame whole, admit(joined_));
  return std::optional(std::move(whole));
}

void Peers::note(Peer& peer, const Frame& frame, const Report& report) {
  if (std::exchange(peer.incarnation, report.incarnation) != report.incarnation) peer.report.reset();
  if (report.echo != incarnation_) return;
  peer.group_id = frame.group_id;
  peer.report = report;
  peer.reported_ms = clock_.steady_ms();
}

}  // namespace tenace::group
