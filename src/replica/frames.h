#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "replica/raft_core.h"
#include "store/member_store.h"

// What members say to each other. docs/store-format.md describes the bytes. Decoded views point into them.
namespace tenace::group {

inline constexpr uint8_t kProtocolVersion = 1;
inline constexpr Reason kBadFrame = MQRC_FORMAT_ERROR;

struct Piece {
  PieceHead head;
  std::string_view bytes;
};

// An entry with its pieces, as it travels.
struct FullEntry {
  LogEntry entry;
  std::string_view encoded;  // Of `entry` alone.
  std::vector<Piece> pieces;
};

void encode_piece(ByteWriter& out, const Piece& piece);
// From the encodings of its pieces, and its own.
std::string join_entry(std::string_view pieces, std::string_view encoded);
Result<FullEntry> decode_full_entry(std::string_view bytes, size_t piece_limit);

struct RaftFrame {
  RaftMessage message{};
  std::vector<std::string_view> entries;
};

enum class CopyKind : uint8_t {
  kNone,
  kCatchUp,   // For a voter that is behind the entries in memory.
  kVouched,   // Taken after an entry that was proposed once the request had come, and committed without it.
  kFounding,  // Of a group that has not held an election.
};

// Sent to each member every heartbeat, and when it changes.
struct Report {
  uint64_t incarnation = 0;  // Drawn at each start.
  uint64_t echo = 0;         // The receiver's, which proves that this was sent after the receiver started.
  Standing standing = Standing::kBlank;
  uint64_t term = 0;
  EntryId last;
  uint64_t synced = 0;
  uint64_t applied = 0;
  MemberId leader = kNobody;
  MemberId copying_from = kNobody;
  CopyKind wants = CopyKind::kNone;  // From the receiver.
  bool voting = false;
  bool in_sync = false;
  bool has_room = false;
};

struct Offer {
  CopyKind kind = CopyKind::kNone;
  uint64_t echo = 0;
  uint64_t term = 0;
  Manifest manifest;
};

// Any member may answer: a number never names two messages.
struct Fetch {
  static constexpr size_t kMaxNumbers = 4096;

  uint64_t id = 0;
  uint32_t first_piece = 0;  // Of the first message.
  std::vector<MessageNumber> numbers;
};

struct Fetched {
  uint64_t id = 0;
  std::vector<Piece> pieces;
};

// Of a frame that is too long to send whole.
struct Fragment {
  uint64_t id = 0;
  uint64_t offset = 0;
  bool last = false;
  std::string_view bytes;
};

struct Frame {
  uint64_t group_id = 0;
  uint32_t shape = 0;  // A checksum of the members' names and the segment size.
  std::variant<RaftFrame, Report, Offer, Fetch, Fetched, Fragment> body;
};

std::string encode_frame(const Frame& frame);
// Fails with kBadFrame.
Result<Frame> decode_frame(std::string_view bytes, size_t piece_limit);

}  // namespace tenace::group
