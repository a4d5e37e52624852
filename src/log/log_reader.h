#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "log/aligned_buffer.h"
#include "log/log_directory.h"

namespace tenace {

// Told of damage. It returns the error to end the reading, or success to go on with what can be read.
using DamageHandler = std::function<Status(const Error&)>;

inline Status refuse_damage(const Error& error) { return error; }

struct LogEnd {
  Cursor cursor;
  bool proven = true;     // Whether a marker follows the last batch with records.
  std::string discarded;  // The remains of a batch at the cursor, if there are any.
};

std::string describe_discarded_tail(const LogDirectory& directory, const LogEnd& end);

// Reads batches in order and hands their records to a sink. It changes no file. Where it finds no batch:
//
//   inside a range that a checkpoint covers         damage
//   a later batch was written after this was synced damage
//   no later batch, but remains of one here         the end; the remains are returned
//   no later batch, and no remains                  the end
//
// A batch that does not continue the chain of checksums is damage too, and so is a segment that is missing,
// short or foreign.
class LogReader {
 public:
  using Sink = std::function<Status(const Record&)>;

  LogReader(const LogDirectory& directory, Sink sink, DamageHandler on_damage)
      : directory_(directory), sink_(std::move(sink)), on_damage_(std::move(on_damage)) {}

  // The batches of one segment that lie before `until`, all known to have been synced.
  Status read_segment(SegmentNumber segment, Position until);
  // From `start` to the end of the log. Beside a writer, it reads at least what was durable when it began.
  Result<LogEnd> read_tail(Cursor start);

 private:
  Status load(SegmentNumber segment);
  Status load_what_is_readable(SegmentNumber segment);
  std::string_view bytes_at(Position position) const;
  Result<std::optional<BatchHeader>> batch_at(Position position);
  Result<std::optional<Position>> next_batch_after(Position position, SegmentNumber last);
  Status deliver(const BatchHeader& batch);
  Status scavenge(Position from, Position until);

  const LogDirectory& directory_;
  const Sink sink_;
  const DamageHandler on_damage_;
  std::optional<SegmentNumber> loaded_;
  const AlignedBuffer bytes_{directory_.segment_bytes};
  std::vector<SegmentNumber> reported_;
};

}  // namespace tenace
