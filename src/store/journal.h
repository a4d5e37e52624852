#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "base/logger.h"
#include "log/jobs.h"
#include "log/log_writer.h"
#include "log/segment_supply.h"
#include "store/history.h"
#include "store/message_table.h"
#include "store/open_store.h"

namespace tenace {

// The log, together with what it says so far. Every record is appended here, so the two cannot part. The
// checkpointer, the relocator and the bodies all work on it. Engine thread only.
class Journal {
 public:
  // The space that is held beyond the end of the log, in segments. Each use stops short of the next one's.
  static constexpr uint64_t kRoomForCommits = 3;  // Two to take turns, and one for a checkpoint that grows.
  static constexpr uint64_t kRoomForReports = 5;  // And for relocation, which packs them.
  static constexpr uint64_t kRoomWanted = 6;

  Journal(LogDirectory log_directory, Jobs& store_jobs, Logger& store_logger)
      : directory(std::move(log_directory)), jobs(store_jobs), logger(store_logger) {}

  // Appends a persistent payload, staged. The caller has secured the room.
  Slot stage(MessageNumber number, std::string_view summary, std::string_view payload);
  Slot stage_piece(const PieceHead& head, std::string_view bytes);
  // Appends a copy of a piece, which takes the place of the old one.
  void move(Slot piece_slot, const PieceHead& head, std::string_view bytes);
  // Each of the transaction's backouts raises a count by `backout_rise`.
  void commit(Transaction transaction, uint32_t backout_rise = 1);
  // The parts of applying a transaction that change more than the table. They write nothing.
  void back_out(Slot slot, uint32_t rise);
  void remove(Slot slot);
  // For a member. The first only writes.
  void log_entry(std::string_view encoded);
  void save(Membership membership);

  // The position up to which space must be held, to have that many segments free after `bytes` more of
  // payload.
  Position horizon(uint64_t segments, uint64_t bytes = 0) const;
  SegmentNumber open_segment() const { return directory.segment_of(log.end()); }
  size_t piece_limit() const { return directory.batch_limit() / 8; }

  const LogDirectory directory;
  Jobs& jobs;
  Logger& logger;
  SegmentSupply supply{directory, jobs};
  LogWriter log{directory, supply, jobs};
  MessageTable table{directory};
  StateMap state;
  std::unordered_map<MessageNumber, uint32_t> backouts;
  MessageNumber next_number = 1;
  std::optional<History> history;  // None for a lone queue manager.
  uint64_t room_wanted = kRoomWanted;
  StoreStats counters;
  // Told of a piece that background work could not read.
  std::function<void(MessageNumber, const Error&)> on_damage = [this](MessageNumber, const Error& error) {
    logger.error("TEN1006", error.text + ". Its segment is kept; 'tenace verify' checks the rest");
  };

 private:
  void log_encoded(RecordType last_part);
  PlacedPiece append_piece(PieceHead head, std::string_view bytes);

  std::string encoded_;  // Reused, to spare each record an allocation.
};

}  // namespace tenace
