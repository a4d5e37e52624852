#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/byte_io.h"
#include "log/format.h"
#include "store/store.h"

// The records that the store puts in the log. docs/store-format.md describes them.
namespace tenace {

inline constexpr RecordType kPieceRecord{1, 1};
inline constexpr RecordType kTransactionPartRecord{2, 1};
inline constexpr RecordType kCommitRecord{3, 1};  // The last or only part of a transaction.
inline constexpr RecordType kKeptRecord{4, 1};    // Only in the file of kept messages.
inline constexpr RecordType kEntryRecord{5, 1};   // The last or only part of an entry of a group's log.
inline constexpr RecordType kMembershipRecord{6, 1};

inline constexpr MessageNumber kMaxMessageNumber = (uint64_t{1} << 56) - 1;

void encode_numbers(ByteWriter& out, const std::vector<MessageNumber>& numbers);
std::vector<MessageNumber> decode_numbers(ByteReader& in);

// A payload is cut into pieces, so that each fits in a batch and can be moved by itself.
struct PieceHead {
  MessageNumber number = 0;
  uint32_t ordinal = 0;  // Among the pieces of its segment. A checkpoint has a bit for each.
  uint32_t index = 0;
  uint32_t count = 1;
  std::string_view summary;  // In the first piece only.

  size_t encoded_bytes() const { return 21 + summary.size(); }
};

inline constexpr uint32_t kMaxPieces = 1 << 20;
// No segment of this size holds more pieces.
constexpr uint32_t max_ordinals(uint32_t segment_bytes) { return segment_bytes / (kRecordHeaderBytes + 21); }

void encode_piece_head(ByteWriter& out, const PieceHead& head);
std::optional<PieceHead> decode_piece_head(ByteReader& in);

// Where a record lies, with its header.
struct Extent {
  Position position = 0;
  uint32_t size = 0;
};

struct PlacedPiece {
  PieceHead head;
  Extent extent;
};

using StateKey = std::pair<StateKind, std::string>;
using StateMap = std::map<StateKey, std::string>;

void apply_change(StateMap& state, StateChange change);
// Fails with kNewerFormat for a kind that this release does not know.
Result<StateKind> decode_state_kind(uint8_t code, const std::string& where);

void encode_state(ByteWriter& out, const StateMap& state);
// The caller checks `in`.
Result<StateMap> decode_state(ByteReader& in, const std::string& where);

struct LoggedTransaction {
  std::vector<MessageNumber> adds;
  std::vector<MessageNumber> removes;
  std::vector<std::pair<MessageNumber, uint32_t>> backouts;  // With the rise of the count.
  std::vector<StateChange> changes;
};

void encode_transaction(ByteWriter& out, const LoggedTransaction& transaction);
Result<LoggedTransaction> decode_transaction(std::string_view bytes, const std::string& where);

}  // namespace tenace
