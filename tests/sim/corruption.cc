#include <fmt/core.h>

#include "engine/stored_names.h"
#include "sim/campaigns.h"
#include "store/kept_file.h"
#include "store/offline.h"
#include "store/replay.h"
#include "store/segment_index.h"

namespace tenace::sim {
namespace {

struct Stretch {
  std::string path;
  uint64_t offset;
  uint64_t size;
};

// The bytes that a start or a get depends on, by what they are.
class LiveBytes {
 public:
  explicit LiveBytes(SimulatedDisk& disk)
      : disk_(disk),
        checkpoint_(load_checkpoint(disk, kStoreDirectory)->checkpoint),
        directory_{disk, kStoreDirectory, checkpoint_.identity, checkpoint_.segment_bytes} {
    for (const char* name : kCheckpointNames) add_sealed("checkpoint", directory_.path(name));
    if (const std::string path = directory_.path(kKeptName); disk.open(path, OpenMode::kRead).ok()) {
      kinds_["kept file"].push_back({path, 0, disk.contents(path).size()});
    }
    for (const Checkpoint::Segment& segment : checkpoint_.segments) {
      if (segment.held.none()) continue;
      add_sealed("segment header", directory_.segment_path(segment.number));
      if (segment.indexed) add_sealed("index", directory_.path(kIndexPrefix, segment.number));
    }
    add_checkpointed_messages();
    add_tail();
  }

  const std::map<std::string, std::vector<Stretch>>& kinds() const { return kinds_; }

 private:
  void add(const std::string& kind, Position position, uint64_t size) {
    kinds_[kind].push_back(
        {directory_.segment_path(directory_.segment_of(position)), directory_.offset_of(position), size});
  }

  void add_sealed(const std::string& kind, const std::string& path) {
    constexpr size_t kLengthOffset = 20;
    const std::string bytes = disk_.contents(path);
    kinds_[kind].push_back({path, 0, kSealHeaderBytes + ByteReader(bytes.substr(kLengthOffset, 8)).u64()});
  }

  void add_checkpointed_messages() {
    Replay replay(directory_, checkpoint_, {});
    TENACE_CHECK(replay.read_tail().ok());
    const auto note = [this](const PlacedPiece& piece, bool committed, uint32_t) {
      if (committed && piece.extent.position < checkpoint_.cursor.position) {
        add("message before the checkpoint", piece.extent.position, piece.extent.size);
      }
      return Status();
    };
    TENACE_CHECK(replay.read_pieces(note).ok());
  }

  void add_tail() {
    const auto note = [this](const Record& record) {
      add(record.type == kPieceRecord    ? "message in the tail"
          : record.type == kCommitRecord ? "commit record"
                                         : "transaction part",
          record.position, record.size());
      return Status();
    };
    const Position end =
        LogReader(directory_, note, refuse_damage).read_tail(checkpoint_.cursor)->cursor.position;
    for (Position position = checkpoint_.cursor.position; position < end;) {
      const std::string segment = disk_.contents(directory_.segment_path(directory_.segment_of(position)));
      const BatchHeader batch = *decode_batch_header(
          std::string_view(segment).substr(directory_.offset_of(position)), directory_.identity, position);
      add(batch.payload_bytes == 0 ? "marker" : "batch header", position, kBatchHeaderBytes);
      position = directory_.cursor_after(batch).position;
    }
  }

  SimulatedDisk& disk_;
  const Checkpoint checkpoint_;
  const LogDirectory directory_;
  std::map<std::string, std::vector<Stretch>> kinds_;
};

// Even seeds end in a clean stop. Odd ones are killed when idle, so they leave a tail to replay.
void build_store(Simulation& simulation, uint64_t seed) {
  simulation.start();
  run_workload(simulation, 500);
  simulation.stop_cleanly();
  if (seed % 2 == 0) return;
  simulation.start();
  run_workload(simulation, 150);
  simulation.settle();
  simulation.put(0, {0, true, 100}, false);
  simulation.settle();
  simulation.tick();
  simulation.settle();
  simulation.kill();
}

// What salvage makes of a store that was refused must itself be sound.
Status check_salvage(SimulatedDisk& disk, Random& random) {
  const SalvageRules rules{
      [](const StateMap& state, std::string_view summary) {
        return StoredNames(state).queue_of(summary).has_value();
      },
      [](const StateMap&, const MessageFinding&, const SharedBytes&) { return Status(); }};
  TENACE_ASSIGN(const StoreReport salvaged, salvage_store(disk, kStoreDirectory, "/salvaged", random, rules));
  TENACE_ASSIGN(const StoreReport verified, verify_store(disk, "/salvaged"));
  if (salvaged.sound()) return Error{.text = "salvage saw no damage in a store that was refused"};
  if (!verified.sound() || verified.messages != salvaged.messages)
    return Error{.text = "the salvaged store is unsound"};
  return {};
}

Result<std::string> outcome_of(Simulation& simulation, const std::string& path) {
  TENACE_ASSIGN(const StoreReport report, verify_store(simulation.disk(), kStoreDirectory));
  const Status started = simulation.try_start();
  TENACE_TRY(simulation.violation());
  if (report.sound() && report.notes.empty()) return Error{.text = "verify saw nothing"};
  if (!started.ok()) {
    if (started.error().text.find(path + " at offset ") == std::string::npos) {
      return Error{.text = "the refusal does not name the place: " + started.error().text};
    }
    simulation.kill();
    TENACE_TRY(check_salvage(simulation.disk(), simulation.random()));
    return std::string("start refused");
  }
  const RecordingLogger& log = simulation.log();
  if (!log.contains(path + " at offset ")) return Error{.text = "the damage went unreported"};
  if (log.contains("TEN2001")) return std::string("one message set aside");
  if (log.contains("TEN1005")) return std::string("kept messages set aside");
  return std::string("reported, nothing lost");
}

}  // namespace

Status corrupt(uint64_t seed, int count, Tally& tally, Bug bug) {
  Simulation prepared(seed, bug);
  build_store(prepared, seed);
  TENACE_TRY(prepared.violation());
  const LiveBytes live(prepared.disk());
  Random& random = prepared.random();
  auto kind = live.kinds().begin();
  for (int trial = 0; trial < count; ++trial) {
    if (++kind == live.kinds().end()) kind = live.kinds().begin();
    const Stretch& stretch = kind->second[random.below(kind->second.size())];
    const uint64_t offset = stretch.offset + random.below(stretch.size);
    Simulation simulation(prepared, seed);
    std::string bytes = simulation.disk().contents(stretch.path);
    bytes[offset] = static_cast<char>(bytes[offset] ^ (1 + random.below(255)));
    simulation.disk().set_contents(stretch.path, std::move(bytes));

    const Result<std::string> outcome = outcome_of(simulation, stretch.path);
    if (!outcome.ok()) {
      return Error{.text = fmt::format("seed {}, trial {}, {} in {} at {}: {}", seed, trial, kind->first,
                                       stretch.path, offset, outcome.error().text)};
    }
    ++tally[kind->first + ": " + *outcome];
  }
  return {};
}

}  // namespace tenace::sim
