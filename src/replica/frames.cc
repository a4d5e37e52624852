#include "replica/frames.h"

#include <fmt/core.h>

#include "log/checksum.h"

namespace tenace::group {
namespace {

constexpr size_t kTrailerBytes = sizeof(uint32_t);
// So that adding to a term or an index never wraps.
constexpr uint64_t kMaxCounter = uint64_t{1} << 62;

// Reads the fields of a frame, and remembers whether all were in range.
class FieldReader : public ByteReader {
 public:
  FieldReader(std::string_view bytes, size_t piece_limit) : ByteReader(bytes), piece_limit_(piece_limit) {}

  void require(bool condition) { sound_ = sound_ && condition; }
  bool sound() const { return sound_ && ok(); }

  bool flag() { return u8() != 0; }
  uint64_t counter() {
    const uint64_t value = u64();
    require(value < kMaxCounter);
    return value;
  }
  EntryId id() { return {counter(), counter()}; }
  template <typename Enum>
  Enum choice(Enum first, Enum last) {
    const auto value = static_cast<Enum>(u8());
    require(value >= first && value <= last);
    return value;
  }
  Piece piece() {
    const std::optional<PieceHead> head = decode_piece_head(*this);
    const Piece piece{head.value_or(PieceHead{}), counted()};
    require(head && head->number > 0 && head->number < kMaxMessageNumber &&
            piece.bytes.size() <= piece_limit_);
    return piece;
  }

 private:
  const size_t piece_limit_;
  bool sound_ = true;
};

void encode_id(ByteWriter& out, EntryId id) {
  out.u64(id.term);
  out.u64(id.index);
}

void encode_body(ByteWriter& out, const RaftFrame& frame) {
  const RaftMessage& message = frame.message;
  out.u8(message.type);
  out.u64(message.term);
  encode_id(out, {message.log_term, message.log_index});
  out.u64(message.commit);
  out.u64(message.rejected);
  for (const bool flag : {message.pre_vote, message.disrupts, message.granted}) out.u8(flag);
  for (const std::string_view entry : frame.entries) out.counted(entry);
}

void decode_body(FieldReader& in, RaftFrame& frame) {
  RaftMessage& message = frame.message;
  message = {in.u8(),      0, in.counter(), in.counter(), in.counter(), in.counter(),
             in.counter(), 0, in.flag(),    in.flag(),    in.flag()};
  while (in.remaining() > 0) frame.entries.push_back(in.counted());
  message.count = static_cast<uint32_t>(frame.entries.size());
  in.require(message.type >= kRaftAppend && message.type <= kRaftTimeoutNow &&
             message.type != kRaftNeedsSnapshot && (message.type == kRaftAppend || message.count == 0));
}

void encode_body(ByteWriter& out, const Report& report) {
  out.u64(report.incarnation);
  out.u64(report.echo);
  out.u8(static_cast<uint8_t>(report.standing));
  out.u64(report.term);
  encode_id(out, report.last);
  out.u64(report.synced);
  out.u64(report.applied);
  out.u8(report.leader);
  out.u8(report.copying_from);
  out.u8(static_cast<uint8_t>(report.wants));
  for (const bool flag : {report.voting, report.in_sync, report.has_room}) out.u8(flag);
}

void decode_body(FieldReader& in, Report& report) {
  report = {in.u64(),
            in.u64(),
            in.choice(Standing::kBlank, Standing::kWhole),
            in.counter(),
            in.id(),
            in.counter(),
            in.counter(),
            in.u8(),
            in.u8(),
            in.choice(CopyKind::kNone, CopyKind::kFounding),
            in.flag(),
            in.flag(),
            in.flag()};
  in.rest();  // A later release may say more.
}

void encode_body(ByteWriter& out, const Offer& offer) {
  const Manifest& manifest = offer.manifest;
  out.u8(static_cast<uint8_t>(offer.kind));
  out.u64(offer.echo);
  out.u64(offer.term);
  encode_id(out, manifest.at);
  out.u64(manifest.number_limit);
  encode_state(out, manifest.state);
  encode_numbers(out, manifest.live);
  encode_piece_names(out, manifest.staged);
  for (const auto& [number, count] : manifest.backouts) {
    out.u64(number);
    out.u32(count);
  }
}

void decode_body(FieldReader& in, Offer& offer) {
  offer = {in.choice(CopyKind::kCatchUp, CopyKind::kFounding), in.u64(), in.counter(), {in.id(), in.u64()}};
  Manifest& manifest = offer.manifest;
  Result<StateMap> state = decode_state(in, "");
  in.require(state.ok() && manifest.at.term > 0 && manifest.at.term <= offer.term && manifest.at.index > 0 &&
             manifest.number_limit <= kMaxMessageNumber);
  if (state.ok()) manifest.state = std::move(*state);
  manifest.live = decode_numbers(in);
  manifest.staged = decode_piece_names(in);
  while (in.remaining() > 0) manifest.backouts.push_back({in.u64(), in.u32()});
}

void encode_body(ByteWriter& out, const Fetch& fetch) {
  out.u64(fetch.id);
  out.u32(fetch.first_piece);
  encode_numbers(out, fetch.numbers);
}

void decode_body(FieldReader& in, Fetch& fetch) {
  fetch = {in.u64(), in.u32(), decode_numbers(in)};
  in.require(fetch.numbers.size() <= Fetch::kMaxNumbers);
}

void encode_body(ByteWriter& out, const Fetched& fetched) {
  out.u64(fetched.id);
  for (const Piece& piece : fetched.pieces) encode_piece(out, piece);
}

void decode_body(FieldReader& in, Fetched& fetched) {
  fetched.id = in.u64();
  while (in.remaining() > 0 && in.sound()) fetched.pieces.push_back(in.piece());
}

void encode_body(ByteWriter& out, const Fragment& fragment) {
  out.u64(fragment.id);
  out.u64(fragment.offset);
  out.u8(fragment.last);
  out.bytes(fragment.bytes);
}

void decode_body(FieldReader& in, Fragment& fragment) {
  fragment = {in.u64(), in.u64(), in.flag(), in.rest()};
}

template <size_t kType = 0>
void decode_any_body(FieldReader& in, size_t type, Frame& frame) {
  if constexpr (kType < std::variant_size_v<decltype(frame.body)>) {
    type == kType ? decode_body(in, frame.body.emplace<kType>())
                  : decode_any_body<kType + 1>(in, type, frame);
  } else {
    in.require(false);
  }
}

// The bytes before a trailer, and the trailer.
std::pair<std::string_view, uint32_t> split_trailer(std::string_view bytes) {
  const size_t before = bytes.size() - std::min(bytes.size(), kTrailerBytes);
  return {bytes.substr(0, before), ByteReader(bytes.substr(before)).u32()};
}

}  // namespace

void encode_piece(ByteWriter& out, const Piece& piece) {
  PieceHead head = piece.head;
  head.ordinal = 0;  // Each member has its own.
  encode_piece_head(out, head);
  out.counted(piece.bytes);
}

std::string join_entry(std::string_view pieces, std::string_view encoded) {
  std::string bytes;
  bytes.reserve(pieces.size() + encoded.size() + kTrailerBytes);
  ByteWriter out(bytes);
  out.bytes(pieces);
  out.bytes(encoded);
  out.u32(static_cast<uint32_t>(encoded.size()));
  return bytes;
}

Result<FullEntry> decode_full_entry(std::string_view bytes, size_t piece_limit) {
  const Error malformed{kBadFrame, "an entry is malformed"};
  const auto [rest, size] = split_trailer(bytes);
  if (size > rest.size()) return malformed;
  const std::string_view encoded = rest.substr(rest.size() - size);
  Result<LogEntry> entry = decode_entry(encoded, "an entry");
  if (!entry.ok()) return Error{kBadFrame, entry.error().text};
  FullEntry full{std::move(*entry), encoded};
  FieldReader in(rest.substr(0, rest.size() - size), piece_limit);
  for (const PieceName& name : full.entry.pieces) {
    const Piece& piece = full.pieces.emplace_back(in.piece());
    if (!in.sound() || piece.head.number != name.number || piece.head.index != name.index) return malformed;
  }
  if (in.remaining() > 0 || full.entry.kind == EntryKind::kRebase) return malformed;
  return full;
}

std::string encode_frame(const Frame& frame) {
  constexpr size_t kUsualBytes = 128;
  size_t size = kUsualBytes;
  if (const auto* raft = std::get_if<RaftFrame>(&frame.body)) {
    for (const std::string_view entry : raft->entries) size += sizeof(uint32_t) + entry.size();
  }
  std::string bytes;
  bytes.reserve(size);
  ByteWriter out(bytes);
  out.u8(kProtocolVersion);
  out.u8(static_cast<uint8_t>(frame.body.index()));
  out.u64(frame.group_id);
  out.u32(frame.shape);
  std::visit([&](const auto& body) { encode_body(out, body); }, frame.body);
  out.u32(checksum(bytes));
  return bytes;
}

Result<Frame> decode_frame(std::string_view bytes, size_t piece_limit) {
  const auto [covered, sum] = split_trailer(bytes);
  if (covered.empty() || sum != checksum(covered))
    return Error{kBadFrame, "a frame's checksum does not match"};
  FieldReader in(covered, piece_limit);
  if (const uint8_t version = in.u8(); version != kProtocolVersion) {
    return Error{kBadFrame, fmt::format("it speaks version {} of the replicas' protocol, and this release {}",
                                        version, kProtocolVersion)};
  }
  const uint8_t type = in.u8();
  Frame frame{in.u64(), in.u32()};
  decode_any_body(in, type, frame);
  if (!in.sound() || in.remaining() > 0) return Error{kBadFrame, "a frame is malformed"};
  return frame;
}

}  // namespace tenace::group
