#include "store/piece_reader.h"

namespace tenace {

std::optional<LoadedPiece> check_piece(const LogDirectory& directory, MessageNumber number, Extent extent,
                                       const SharedBytes& bytes) {
  const std::optional<Record> record = decode_record(bytes.view(), directory.identity, extent.position);
  if (!record || record->type != kPieceRecord || record->size() != extent.size) return std::nullopt;
  ByteReader in(record->payload);
  const std::optional<PieceHead> head = decode_piece_head(in);
  if (!head || head->number != number) return std::nullopt;
  return LoadedPiece{*head, bytes.slice(kRecordHeaderBytes + in.position())};
}

Result<std::shared_ptr<File>> PieceReader::file_of(SegmentNumber segment) {
  std::shared_ptr<File>& file = open_[segment];
  if (file) return file;
  TENACE_ASSIGN(file, directory_.files.open(directory_.segment_path(segment), OpenMode::kRead));
  return file;
}

Result<LoadedPiece> PieceReader::read_piece(MessageNumber number, Extent extent) {
  const auto damage = [&](const std::string& what) {
    return directory_.damage(extent.position, "message " + std::to_string(number) + " " + what);
  };
  const auto file = file_of(directory_.segment_of(extent.position));
  if (is_shortage(file.reason())) return file.error();
  if (!file.ok()) return damage("is out of reach: " + file.error().text);

  for (const bool second_try : {false, true}) {
    // Read-ahead can race with a direct write and leave an old page in the cache.
    if (second_try) (*file)->forget_cache();
    Result<std::string> read = (*file)->read_string(directory_.offset_of(extent.position), extent.size);
    if (!read.ok()) return damage("is unreadable: " + read.error().text);
    if (auto piece = check_piece(directory_, number, extent, SharedBytes(std::move(*read))))
      return std::move(*piece);
  }
  return damage("is damaged");
}

Result<SharedBytes> PieceReader::read_payload(MessageNumber number, const std::vector<Extent>& pieces) {
  if (pieces.size() == 1) {
    TENACE_ASSIGN(LoadedPiece piece, read_piece(number, pieces.front()));
    return std::move(piece.bytes);
  }
  std::string payload;
  payload.reserve(pieces.size() * pieces.front().size);
  for (const Extent& extent : pieces) {
    TENACE_ASSIGN(const LoadedPiece piece, read_piece(number, extent));
    payload.append(piece.bytes.view());
  }
  return SharedBytes(std::move(payload));
}

}  // namespace tenace
