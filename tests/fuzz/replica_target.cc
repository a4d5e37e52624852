// What members say to each other, and what only a member's store holds. An input is a frame without its
// checksum, and is also read as a history.
#include "fuzz/targets.h"
#include "log/checksum.h"
#include "replica/frames.h"

namespace tenace::fuzz {
namespace {

constexpr size_t kPieceLimit = 64;

std::string encoded(const History& history) {
  std::string bytes;
  ByteWriter out(bytes);
  history.encode(out);
  return bytes;
}

void read_as_history(std::string_view input) {
  ByteReader in(input);
  Result<History> history = History::decode(in, "");
  if (!history.ok() || !in.ok()) return;
  const std::string bytes = encoded(*history);
  ByteReader again(bytes);
  TENACE_CHECK(encoded(*History::decode(again, "")) == bytes);
  while (!history->pending().empty()) history->take_next();
}

void read_as_entry(std::string_view bytes) {
  const Result<group::FullEntry> full = group::decode_full_entry(bytes, kPieceLimit);
  if (!full.ok()) return;
  TENACE_CHECK(full->pieces.size() == full->entry.pieces.size());
  for (const group::Piece& piece : full->pieces) {
    TENACE_CHECK(piece.head.index < piece.head.count && piece.bytes.size() <= kPieceLimit);
  }
  const std::string entry = encode_entry(full->entry);
  TENACE_CHECK(encode_entry(*decode_entry(entry, "")) == entry);
}

}  // namespace

void fuzz_replica(std::string_view input) {
  read_as_history(input);
  const std::string checked = std::string(input).append(bytes_of(checksum(input)));
  const Result<group::Frame> frame = group::decode_frame(checked, kPieceLimit);
  if (!frame.ok()) return TENACE_CHECK(frame.reason() == group::kBadFrame);
  const std::string bytes = group::encode_frame(*frame);
  TENACE_CHECK(group::encode_frame(*group::decode_frame(bytes, kPieceLimit)) == bytes);
  if (const auto* raft = std::get_if<group::RaftFrame>(&frame->body)) {
    for (const std::string_view entry : raft->entries) read_as_entry(entry);
  }
}

std::vector<std::string> replica_seeds() {
  const group::Piece piece{{7, 0, 0, 1, "summary"}, "body"};
  const LogEntry entry{
      {2, 2}, EntryKind::kPlain, 100, {{7, 0}}, {{7}, {3}, {{4, 1}}, {{StateKind::kObject, "k", "v"}}}, {5}};
  std::string pieces;
  ByteWriter out(pieces);
  group::encode_piece(out, piece);
  const std::string full = group::join_entry(pieces, encode_entry(entry));
  const Manifest manifest{{2, 2}, 100, {{{StateKind::kChannel, "k"}, "v"}}, {1, 2}, {{3, 0}}, {{1, 2}}};

  std::vector<std::string> seeds;
  for (const group::Frame& frame : std::vector<group::Frame>{
           {1, 2, group::RaftFrame{{.type = kRaftAppend, .term = 2, .log_term = 1, .log_index = 1}, {full}}},
           {1, 2, group::Report{}},
           {1, 2, group::Offer{group::CopyKind::kVouched, 1, 2, manifest}},
           {1, 2, group::Fetch{1, 0, {1, 2}}},
           {1, 2, group::Fetched{1, {piece}}},
           {1, 2, group::Fragment{1, 0, true, "part"}}}) {
    std::string& seed = seeds.emplace_back(group::encode_frame(frame));
    TENACE_CHECK(group::decode_frame(seed, kPieceLimit).ok());
    seed.resize(seed.size() - sizeof(uint32_t));
  }
  History history = History::founded(1, 1);
  history.append(entry);
  seeds.push_back(encoded(history));
  return seeds;
}

}  // namespace tenace::fuzz
