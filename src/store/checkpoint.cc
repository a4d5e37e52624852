#include "store/checkpoint.h"

namespace tenace {
namespace {

std::string encode_checkpoint(const Checkpoint& checkpoint) {
  std::string bytes;
  ByteWriter out(bytes);
  out.u32(checkpoint.segment_bytes);
  out.u64(checkpoint.sequence);
  out.u64(checkpoint.cursor.position);
  out.u32(checkpoint.cursor.chain);
  out.u32(checkpoint.cursor.epoch);
  out.u64(checkpoint.next_number);
  encode_state(out, checkpoint.state);
  out.u32(static_cast<uint32_t>(checkpoint.segments.size()));
  for (const Checkpoint::Segment& segment : checkpoint.segments) {
    out.u64(segment.number);
    out.u32(segment.ordinals);
    out.u8(segment.indexed ? 1 : 0);
    out.counted(segment.held.bytes());
    out.counted(segment.staged.bytes());
  }
  out.u32(static_cast<uint32_t>(checkpoint.backouts.size()));
  for (const auto& [number, count] : checkpoint.backouts) {
    out.u64(number);
    out.u32(count);
  }
  out.u8(checkpoint.history ? 1 : 0);
  if (checkpoint.history) checkpoint.history->encode(out);
  return bytes;
}

bool is_coherent(const Checkpoint& checkpoint) {
  if (!is_segment_size(checkpoint.segment_bytes)) return false;
  const Position position = checkpoint.cursor.position;
  if (position % kBlockBytes != 0 || position % checkpoint.segment_bytes == 0 || position > INT64_MAX)
    return false;
  SegmentNumber previous = 0;
  for (const Checkpoint::Segment& segment : checkpoint.segments) {
    if (segment.number <= previous || segment.number > position / checkpoint.segment_bytes) return false;
    if (segment.ordinals > max_ordinals(checkpoint.segment_bytes)) return false;
    previous = segment.number;
  }
  return true;
}

Result<Checkpoint> read_checkpoint_copy(FileSystem& files, const std::string& path) {
  TENACE_ASSIGN(const auto file, files.open(path, OpenMode::kRead));
  file->forget_cache();
  TENACE_ASSIGN(const Sealed sealed, read_sealed(*file, path, FileKind::kCheckpoint));
  ByteReader in(sealed.body);
  Checkpoint checkpoint{sealed.identity, in.u32(), in.u64(), {in.u64(), in.u32(), in.u32()}, in.u64()};
  TENACE_ASSIGN(checkpoint.state, decode_state(in, path));
  for (uint32_t left = in.u32(); left > 0 && in.ok(); --left) {
    checkpoint.segments.push_back(
        {in.u64(), in.u32(), in.u8() != 0, Bitmap(in.counted()), Bitmap(in.counted())});
  }
  for (uint32_t left = in.u32(); left > 0 && in.ok(); --left) {
    const MessageNumber number = in.u64();
    checkpoint.backouts[number] = in.u32();
  }
  if (sealed.version > 1 && in.u8() != 0) {
    TENACE_ASSIGN(checkpoint.history, History::decode(in, path));
  }
  if (!in.ok() || in.remaining() > 0 || !is_coherent(checkpoint)) {
    return damage_at(path, kSealHeaderBytes, "the checkpoint is malformed");
  }
  return checkpoint;
}

}  // namespace

Result<LoadedCheckpoint> load_checkpoint(FileSystem& files, const std::string& root) {
  Result<Checkpoint> copies[] = {read_checkpoint_copy(files, root + "/" + kCheckpointNames[0]),
                                 read_checkpoint_copy(files, root + "/" + kCheckpointNames[1])};
  for (const Result<Checkpoint>& copy : copies) {
    if (copy.reason() == kNewerFormat) return copy.error();
  }
  if (!copies[0].ok() && !copies[1].ok()) {
    return Error{kDamaged, "neither copy of the checkpoint can be read: " + copies[0].error().text + "; " +
                               copies[1].error().text};
  }
  for (const size_t bad : {0, 1}) {
    if (!copies[bad].ok()) return LoadedCheckpoint{std::move(*copies[1 - bad]), bad, copies[bad].status()};
  }
  if (copies[0]->identity != copies[1]->identity) {
    return Error{kDamaged, "the two checkpoints in " + root + " belong to different queue managers"};
  }
  if (copies[0]->sequence == copies[1]->sequence) return LoadedCheckpoint{std::move(*copies[0])};
  const size_t older = copies[0]->sequence < copies[1]->sequence ? 0 : 1;
  return LoadedCheckpoint{std::move(*copies[1 - older]), older};
}

Status write_checkpoint(const LogDirectory& directory, const Checkpoint& checkpoint, size_t first_copy) {
  const std::string bytes = seal(FileKind::kCheckpoint, directory.identity, encode_checkpoint(checkpoint));
  std::vector<std::unique_ptr<File>> copies;
  for (const size_t copy : {first_copy, 1 - first_copy}) {
    TENACE_ASSIGN(auto file, directory.files.open(directory.path(kCheckpointNames[copy]), OpenMode::kCreate));
    TENACE_TRY(file->allocate(bytes.size()));
    copies.push_back(std::move(file));
  }
  for (const std::unique_ptr<File>& file : copies) {
    // Room to grow, taken while the disk has it.
    const Status headroom = file->allocate(2 * bytes.size() + directory.segment_bytes / 16);
    if (headroom.reason() != kDiskFull) TENACE_TRY(headroom);
    // Past this point a copy may be torn, so no failure may pass for a mere shortage.
    if (const Status status = file->write(0, bytes); !status.ok())
      return Error{kFileError, status.error().text};
    TENACE_TRY(file->sync());
  }
  return {};
}

}  // namespace tenace
