#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <boost/unordered/unordered_flat_set.hpp>

#include "store/log_store.h"
#include "store/roster.h"

namespace tenace {

// All that the applied entries have left, but for the messages' bytes.
struct Manifest {
  EntryId at;
  MessageNumber number_limit = 0;
  StateMap state;
  std::vector<MessageNumber> live;
  std::vector<PieceName> staged;  // The last piece of each, so far.
  std::vector<std::pair<MessageNumber, uint32_t>> backouts;
};

struct PieceRead {
  PieceName name;
  Result<LoadedPiece> piece;
};

// The store of a group's member. Appending an entry writes it to the log; applying it, later, changes the
// table and the state. So a checkpoint, and the space that it frees, never depend on an entry that may yet be
// superseded. It decides nothing: it is told what to append and how far to apply. Engine thread only.
class MemberStore {
 public:
  // Held beyond a lone store's reserve, for the entries that are on their way when the disk fills.
  static constexpr uint64_t kRoomForEntriesUnderWay = 4;

  // Without an executor, every call waits for its files.
  MemberStore(FileSystem& files, std::string root, Executor* executor, Logger& logger, StoreOptions options)
      : store_(files, std::move(root), executor, logger, std::move(options)) {}

  // `admit` sees the history before anything is changed. It is none for a lone store, which can only be
  // converted.
  Status open(const std::function<Status(const std::optional<History>&)>& admit);
  // Applies every entry, and makes the store a seed of this group, or else a lone one. It ends closed.
  Status convert(std::optional<uint64_t> group_id);

  // For the log's durability, room, statistics and idle work.
  LogStore& disk() { return store_; }
  const LogStore& disk() const { return store_; }
  const History& history() const { return *journal().history; }
  const Membership& membership() const { return history().membership(); }
  const Roster& roster() const { return *roster_; }
  uint32_t segment_bytes() const { return journal().directory.segment_bytes; }
  size_t piece_limit() const { return journal().piece_limit(); }
  bool failed() const { return journal().jobs.failed(); }
  // `done` runs once all that has been written so far is synced, and never inside the call.
  void when_synced(std::function<void()> done) { journal().log.when_durable(std::move(done)); }
  void defer(std::function<void()> done) { journal().jobs.defer(std::move(done)); }

  // The log.

  void save(Membership membership);
  // Takes effect with the next record of its membership, which is in time for any promise.
  void name_as(std::string name, std::vector<std::string> members);
  // Whether it has all its reserve; and whether it can take that many bytes of pieces, if need be out of it.
  bool has_room() const { return !journal().supply.exhausted(); }
  bool secure_room(size_t piece_bytes);
  // False if it is here already, or does not fit the roster.
  bool add_piece(const PieceHead& head, std::string_view bytes);
  // `encoded` is the entry's own encoding. Its pieces have been added.
  void append(LogEntry entry, std::string_view encoded);
  // An entry that does not fit what is here fails the store.
  void apply_through(uint64_t index);

  // Copies.

  Manifest manifest() const;
  // Messages below this number stay readable after their removal. Zero ends that.
  void pin_below(MessageNumber number);
  // Becomes what the manifest describes, in one step. All its messages must be here.
  void rebase(const Manifest& manifest);
  // Drops the staged pieces that no entry names.
  void drop_strays();
  // From that piece of the first message on, up to about a batch. Messages that are not here are left out.
  void read_pieces(const std::vector<MessageNumber>& numbers, uint32_t first_piece,
                   std::function<void(std::vector<PieceRead>)> done);
  // For entries that are pending at the start. It waits for the files.
  Result<LoadedPiece> read_piece_now(PieceName name);

  // Damage.

  // Told of each message that turns out to be damaged.
  void on_damage(std::function<void(MessageNumber, const Error&)> observer) {
    journal().on_damage = std::move(observer);
  }
  // Reads about a batch of pieces from this slot on, to find damage. `done` gets the next slot, or kNoSlot.
  void scrub(Slot from, std::function<void(Slot)> done);
  // Writes a good copy of each piece, if the message is still held. False if there is no room.
  bool replace(const std::vector<LoadedPiece>& pieces);

  // The engine's side. While one is attached, no slot that it may know is freed behind its back.

  void attach() { attached_ = true; }
  void detach();
  Status visit(RecoveryVisitor& visitor) const;
  bool is_persistent(Slot slot) const { return journal().table[slot].persistent(); }
  bool is_staged(Slot slot) const { return journal().table[slot].stage == Stage::kStaged; }
  Result<Slot> add_in_memory(MessageNumber number, SharedBytes payload);
  void cache(Slot slot, SharedBytes payload) { store_.bodies().add(slot, std::move(payload)); }
  // `done` does not run after detach().
  void read(Slot slot, std::function<void(Result<SharedBytes>)> done);
  // Of a non-persistent message, or of one whose removal has been applied.
  void release(Slot slot);

 private:
  struct PiecePlace {
    PieceName name;
    Extent extent;
  };

  Journal& journal() { return store_.journal(); }
  const Journal& journal() const { return store_.journal(); }
  Status load_pieces(Replay& replay);
  Status apply_next();
  Result<Slot> find_in(Stage stage, MessageNumber number) const;
  void drop(MessageNumber number, bool engine_may_know);
  void retire(Slot slot, bool engine_may_know);
  void free_lingering();
  void read_on_lane(std::vector<PiecePlace> places, std::function<void(std::vector<PieceRead>)> done);

  LogStore store_;
  std::optional<Roster> roster_;  // From open() on.
  std::optional<PieceReader> start_reader_;

  // Removed messages whose slots are not free yet.
  boost::unordered_flat_set<Slot> awaiting_release_;
  std::vector<Slot> lingering_;  // For a pin, or for the reads of an engine that has gone.
  MessageNumber pinned_below_ = 0;

  bool attached_ = false;
  uint64_t attachment_ = 0;
  size_t reads_ = 0;
  size_t orphaned_reads_ = 0;
};

}  // namespace tenace
