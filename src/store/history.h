#pragma once

#include <compare>
#include <cstdint>
#include <deque>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "store/records.h"

// What the store of a group's member holds beyond a lone one's. docs/store-format.md describes the bytes.
namespace tenace {

// Of two logs, the one that ends with the greater is the more recent.
struct EntryId {
  uint64_t term = 0;
  uint64_t index = 0;

  auto operator<=>(const EntryId&) const = default;
};

// A seed's store stands for this entry. No election is held for its term.
inline constexpr EntryId kFoundingEntry{1, 1};

struct PieceName {
  MessageNumber number = 0;
  uint32_t index = 0;
};

void encode_piece_names(ByteWriter& out, const std::vector<PieceName>& names);
std::vector<PieceName> decode_piece_names(ByteReader& in);

enum class EntryKind : uint8_t {
  kPlain = 1,
  kBegin = 2,   // A new engine starts here, so all that is staged is backed out.
  kRebase = 3,  // Never sent. It stands for all entries up to its own, and is applied at once.
};

// Its pieces are in the log before it. When it is applied they are staged, then its transaction takes effect,
// and then its aborts.
struct LogEntry {
  EntryId id;
  EntryKind kind = EntryKind::kPlain;
  // Once this is committed, the leader may give out numbers below it. Later leaders start from it, so no two
  // messages ever share a number, not even in entries that are never committed.
  MessageNumber number_limit = 0;
  std::vector<PieceName> pieces;
  LoggedTransaction transaction;
  std::vector<MessageNumber> aborts;
};

std::string encode_entry(const LogEntry& entry);
Result<LogEntry> decode_entry(std::string_view bytes, const std::string& where);

enum class Standing : uint8_t {
  kBlank = 1,     // It has never been in a group, as far as it knows.
  kLost = 2,      // It is in a group, and has no copy.
  kDoubtful = 3,  // Its last batch was discarded, and may have been one that it had acknowledged.
  kWhole = 4,
};

// A place among the sorted names of a group, from 1.
using MemberId = uint8_t;
inline constexpr MemberId kNobody = 0;

struct Membership {
  uint64_t group_id = 0;
  Standing standing = Standing::kBlank;
  uint64_t term = 0;
  MemberId voted_for = kNobody;
  // Both are empty until the store is first opened as a member's.
  std::string name;
  std::vector<std::string> members;

  bool has_copy() const { return standing >= Standing::kDoubtful; }
};

void encode_membership(ByteWriter& out, const Membership& membership);
std::optional<Membership> decode_membership(ByteReader& in);

// The group's log as this member has it: what the applied entries have left, and the entries after them.
class History {
 public:
  History() = default;
  static History founded(uint64_t group_id, MessageNumber next_number);

  const Membership& membership() const { return membership_; }
  // One that gains a copy with no entry has founded an empty group.
  void set_membership(Membership membership);

  EntryId applied() const { return applied_; }
  EntryId last() const { return pending_.empty() ? applied_ : pending_.back().id; }
  MessageNumber applied_limit() const { return number_limit_; }
  MessageNumber last_limit() const { return pending_.empty() ? number_limit_ : pending_.back().number_limit; }
  // By applied entries.
  const std::set<MessageNumber>& staged() const { return staged_; }
  const std::deque<LogEntry>& pending() const { return pending_; }

  bool can_append(const LogEntry& entry) const;
  // It supersedes the entries from its index on, or all if it is a rebase. They are returned.
  std::vector<LogEntry> append(LogEntry entry);
  // The first pending entry counts as applied, and the caller carries it out.
  LogEntry take_next();
  // For reading on past damage.
  void skip_to(EntryId applied) { applied_ = applied; }

  void encode(ByteWriter& out) const;
  static Result<History> decode(ByteReader& in, const std::string& where);

 private:
  Membership membership_;
  EntryId applied_;
  MessageNumber number_limit_ = 1;
  std::set<MessageNumber> staged_;
  std::deque<LogEntry> pending_;
};

}  // namespace tenace
