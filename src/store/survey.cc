#include "store/survey.h"

#include <algorithm>
#include <tuple>

#include "store/replay.h"

namespace tenace {
namespace {

// Beside a running queue manager, each copy can be caught while it is being written.
constexpr int kCheckpointReadTries = 5;

}  // namespace

Status Survey::note_damage(const Error& error) {
  if (strict_) return error;
  ++report_.damage_count;
  if (report_.damage.size() < kMaxListedFindings) report_.damage.push_back(error.text);
  return {};
}

void Survey::note(const std::string& text) {
  if (report_.notes.size() < kMaxListedFindings) report_.notes.push_back(text);
}

Result<Checkpoint> Survey::find_checkpoint() {
  TENACE_TRY(files_.list(root_));
  Result<LoadedCheckpoint> loaded = load_checkpoint(files_, root_);
  for (int tries = 1; tries < kCheckpointReadTries && loaded.reason() == kDamaged; ++tries) {
    loaded = load_checkpoint(files_, root_);
  }
  if (loaded.reason() == kDamaged) return invent_checkpoint(loaded.error());
  TENACE_TRY(loaded);
  if (!loaded->problem.ok()) note(loaded->problem.error().text + ". The other copy of the checkpoint serves");
  return std::move(loaded->checkpoint);
}

// An empty one, before the oldest segment that is left. If none was ever reclaimed, that is the whole truth.
Result<Checkpoint> Survey::invent_checkpoint(const Error& why) {
  TENACE_TRY(note_damage(why));
  TENACE_ASSIGN(const std::vector<std::string> names, files_.list(root_));
  for (const std::string& name : names) {
    if (!name.starts_with(kSegmentPrefix)) continue;
    const std::string path = root_ + "/" + name;
    TENACE_ASSIGN(const auto file, files_.open(path, OpenMode::kRead));
    const Result<Sealed> sealed = read_sealed(*file, path, FileKind::kSegment);
    if (sealed.reason() == kNewerFormat) return sealed.error();
    if (!sealed.ok()) continue;
    const uint32_t segment_bytes = decode_segment_header(sealed->body).segment_bytes;
    const std::vector<SegmentNumber> segments = numbered_files(names, kSegmentPrefix);
    if (!is_segment_size(segment_bytes) || segments.empty()) continue;
    report_.history_has_gaps = segments.front() != kFirstSegment;
    return Checkpoint{.identity = sealed->identity,
                      .segment_bytes = segment_bytes,
                      .cursor = {segments.front() * segment_bytes + kBlockBytes}};
  }
  return Error{kDamaged, why.text + ". There is no readable segment either"};
}

Status Survey::read_log() {
  TENACE_ASSIGN(Checkpoint checkpoint, find_checkpoint());
  directory_.emplace(LogDirectory{files_, root_, checkpoint.identity, checkpoint.segment_bytes});
  Replay replay(
      *directory_, std::move(checkpoint),
      {.on_damage = [this](const Error& error) { return note_damage(error); },
       .on_harmless = [this](const Error& error) { note(error.text + ". Nothing is lost by it"); }});
  const uint64_t damage_before = report_.damage_count;
  TENACE_ASSIGN(const LogEnd end, replay.read_tail());
  report_.history_has_gaps = report_.history_has_gaps || report_.damage_count > damage_before;
  if (!end.discarded.empty()) note(describe_discarded_tail(*directory_, end));
  if (replay.history() && !replay.history()->membership().has_copy()) {
    const std::string text = root_ + " is the store of a member that has not yet copied its group's";
    if (strict_) return Error{MQRC_Q_MGR_NOT_ACTIVE, text + ". Use the active instance"};
    note(text);
  }
  replay.apply_pending_entries();
  report_.state = std::move(replay.state());
  next_number_ = replay.next_number();

  TENACE_TRY(replay.read_pieces([this](const PlacedPiece& piece, bool committed, uint32_t backout_count) {
    const PieceHead& head = piece.head;
    if (committed || report_.history_has_gaps) {
      pieces_.push_back({head.number, head.index, head.count, piece.extent, backout_count, committed,
                         std::string(head.summary)});
    }
    return Status();
  }));
  std::ranges::sort(pieces_, {},
                    [](const FoundPiece& piece) { return std::pair(piece.number, piece.index); });
  return {};
}

Status Survey::read_messages(const std::function<Status(const FoundMessage&)>& sink,
                             const Progress& progress) {
  uint64_t total = 0;
  for (const FoundPiece& piece : pieces_) total += piece.extent.size;
  PieceReader reader(*directory_);
  uint64_t done = 0;
  for (auto first = pieces_.begin(), last = first; first != pieces_.end(); first = last) {
    for (; last != pieces_.end() && last->number == first->number; ++last) done += last->extent.size;
    TENACE_TRY(read_message({first, last}, reader, sink));
    if (progress) progress(done, total);
  }
  return {};
}

Status Survey::read_message(std::span<const FoundPiece> pieces, PieceReader& reader,
                            const std::function<Status(const FoundMessage&)>& sink) {
  const FoundPiece& first = pieces.front();
  std::vector<Extent> extents;
  for (const FoundPiece& piece : pieces) extents.push_back(piece.extent);
  const Result<SharedBytes> payload =
      pieces.size() == first.count
          ? reader.read_payload(first.number, extents)
          : directory_->damage(first.extent.position,
                               "another part of message " + std::to_string(first.number) + " is missing");
  if (payload.ok()) {
    report_.messages += first.committed ? 1 : 0;
    report_.message_bytes += first.committed ? payload->size() : 0;
    return sink({first.number, first.summary, *payload, first.backout_count, first.committed});
  }
  if (strict_ || payload.reason() != kDamaged) return payload.error();
  if (!first.committed) return {};  // Its commit, if there was one, is among the damage that is listed.
  ++report_.damage_count;
  if (report_.lost.size() < kMaxListedFindings) {
    report_.lost.push_back({first.number, first.summary, payload.error().text});
  }
  return {};
}

Status Survey::read_kept(const std::function<Status(const KeptRecord&)>& sink) {
  return read_kept_file(
      *directory_,
      [&](const KeptRecord& record) {
        ++report_.kept_messages;
        return sink(record);
      },
      [this](const Error& error) { return note_damage(error); });
}

}  // namespace tenace
