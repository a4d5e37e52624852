#pragma once

#include <functional>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "log/log_reader.h"
#include "store/checkpoint.h"
#include "store/records.h"

namespace tenace {

// Works out what a store holds, from a checkpoint and the log after it. It changes no file. The tail is read
// first and the indexes are streamed past it, so memory follows the tail and not the number of messages.
class Replay {
 public:
  struct Observer {
    DamageHandler on_damage = refuse_damage;
    std::function<void(const Error&)> on_harmless;  // Damage that loses nothing, such as a bad index.
  };
  // `committed` is false for a piece that was staged and is neither added nor removed.
  using PieceSink = std::function<Status(const PlacedPiece& piece, bool committed, uint32_t backout_count)>;

  Replay(const LogDirectory& directory, Checkpoint checkpoint, Observer observer)
      : directory_(directory), checkpoint_(std::move(checkpoint)), observer_(std::move(observer)) {}

  // First. It brings state(), next_number() and the ordinals of segments() up to date.
  Result<LogEnd> read_tail();
  // Between the two, for tools that take a member's store by itself: every entry in it counts.
  void apply_pending_entries();
  // Second. The newest copy of every piece that has not been removed, in no particular order.
  Status read_pieces(const PieceSink& sink);

  StateMap& state() { return checkpoint_.state; }
  std::optional<History>& history() { return checkpoint_.history; }
  MessageNumber next_number() const { return checkpoint_.next_number; }
  const std::map<SegmentNumber, Checkpoint::Segment>& segments() const { return segments_; }
  // Whether a full segment's index file served. Known once a piece of the segment has reached the sink.
  bool has_final_index(SegmentNumber segment) const {
    return segments_.at(segment).indexed && segment < directory_.segment_of(checkpoint_.cursor.position);
  }

 private:
  static constexpr size_t kSegmentsPrefetched = 8;

  struct TailPiece {
    PlacedPiece piece;  // Without the summary.
    std::string summary;
  };
  // What the tail does to one message.
  struct Effect {
    bool live = false;
    bool removed = false;
    bool found = false;
    uint32_t backouts = 0;
    std::map<uint32_t, TailPiece> pieces;
  };

  Result<std::optional<PlacedPiece>> decode_piece(const Record& record) const;
  Status take(const Record& record);
  Status take_transaction_part(const Record& record);
  Status take_membership(const Record& record);
  Status take_entry(const Record& record, std::string_view bytes);
  Status refuse(const Record& record, const Error& error) const;
  void apply_entries_through(uint64_t index);
  void apply(LoggedTransaction transaction);
  void prefetch(const Checkpoint::Segment& segment) const;
  Status read_segment(Checkpoint::Segment& segment, const PieceSink& sink);
  Status scan_segment(const Checkpoint::Segment& segment, std::string& entries);
  Status offer(const PlacedPiece& piece, bool live, const PieceSink& sink);
  uint32_t backouts_at_checkpoint(MessageNumber number) const;

  const LogDirectory& directory_;
  Checkpoint checkpoint_;
  const Observer observer_;
  std::map<SegmentNumber, Checkpoint::Segment> segments_;
  std::unordered_map<MessageNumber, Effect> effects_;
  // By a number's low bits. It spares most messages of a deep queue a look-up that would miss the CPU's
  // cache.
  std::vector<bool> maybe_affected_;
  std::string transaction_;  // The parts so far.
};

}  // namespace tenace
