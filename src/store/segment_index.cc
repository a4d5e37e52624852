#include "store/segment_index.h"

namespace tenace {

void append_index_entry(std::string& entries, const LogDirectory& directory, const PlacedPiece& piece) {
  ByteWriter out(entries);
  out.u32(static_cast<uint32_t>(directory.offset_of(piece.extent.position)));
  out.u32(piece.extent.size);
  encode_piece_head(out, piece.head);
}

std::vector<PlacedPiece> select_index_entries(std::string_view entries, const LogDirectory& directory,
                                              SegmentNumber segment, const Bitmap& held) {
  std::vector<PlacedPiece> pieces;
  pieces.reserve(held.count());
  for (ByteReader in(entries); in.remaining() > 0;) {
    const uint64_t offset = in.u32();
    const uint32_t size = in.u32();
    const std::optional<PieceHead> head = decode_piece_head(in);
    if (!head || offset + size > directory.segment_bytes || size < kRecordHeaderBytes) break;
    if (held.test(head->ordinal))
      pieces.push_back({*head, {segment * directory.segment_bytes + offset, size}});
  }
  return pieces;
}

Status write_index(const LogDirectory& directory, SegmentNumber segment, std::string_view entries,
                   const Bitmap& held) {
  std::string body;
  ByteWriter(body).u64(segment);
  for (const PlacedPiece& piece : select_index_entries(entries, directory, segment, held)) {
    append_index_entry(body, directory, piece);
  }
  return write_and_sync(directory.files, directory.path(kIndexPrefix, segment),
                        seal(FileKind::kIndex, directory.identity, body));
}

Result<std::string> read_index(const LogDirectory& directory, SegmentNumber segment) {
  const std::string path = directory.path(kIndexPrefix, segment);
  TENACE_ASSIGN(const auto file, directory.files.open(path, OpenMode::kRead));
  TENACE_ASSIGN(std::string body, directory.read_own(*file, path, FileKind::kIndex));
  if (ByteReader(body).u64() != segment) return damage_at(path, 0, "it is the index of another segment");
  body.erase(0, sizeof segment);
  return body;
}

}  // namespace tenace
