#include "log/format.h"

#include <cstring>

#include "base/byte_io.h"
#include "base/bytes.h"
#include "log/checksum.h"

namespace tenace {
namespace {

constexpr uint32_t kBatchMagic = 0x48435442;  // "BTCH"
constexpr uint16_t kEndsSegmentFlag = 1;

// The machine is little-endian, as the format is.
struct StoredBatchHeader {
  uint32_t magic;
  uint16_t version;
  uint16_t flags;
  uint64_t identity;
  uint64_t position;
  uint64_t durable;
  uint64_t replication_term;
  uint64_t replication_index;
  uint32_t epoch;
  uint32_t chain;
  uint32_t payload_bytes;
  uint32_t payload_checksum;
  uint32_t reserved;
  uint32_t header_checksum;
};
static_assert(sizeof(StoredBatchHeader) == kBatchHeaderBytes);

uint32_t checksum_of(const StoredBatchHeader& stored) {
  return checksum(bytes_of(stored).substr(0, offsetof(StoredBatchHeader, header_checksum)));
}

StoredBatchHeader stored_header(std::string_view bytes) {
  StoredBatchHeader stored;
  ByteReader(bytes).copy_to(&stored, sizeof stored);
  return stored;
}

uint64_t trailer_of(uint64_t identity, Position position) { return identity ^ position; }

}  // namespace

Error newer_format(const std::string& where, const std::string& what) {
  return {kNewerFormat, where + " holds " + what +
                            ", which a newer release of Tenace wrote. Nothing was changed: use that release"};
}

void seal_batch(BatchHeader& header, char* batch) {
  char* const payload = batch + kBatchHeaderBytes;
  header.payload_checksum = checksum({payload, header.payload_bytes});
  StoredBatchHeader stored{.magic = kBatchMagic,
                           .version = header.version,
                           .flags = header.ends_segment ? kEndsSegmentFlag : uint16_t{0},
                           .identity = header.identity,
                           .position = header.position,
                           .durable = header.durable,
                           .replication_term = header.replication_term,
                           .replication_index = header.replication_index,
                           .epoch = header.epoch,
                           .chain = header.chain,
                           .payload_bytes = header.payload_bytes,
                           .payload_checksum = header.payload_checksum};
  header.header_checksum = stored.header_checksum = checksum_of(stored);
  std::memcpy(batch, &stored, sizeof stored);

  char* const padding = payload + header.payload_bytes;
  char* const trailer = batch + batch_bytes(header.payload_bytes) - kBatchTrailerBytes;
  std::memset(padding, 0, static_cast<size_t>(trailer - padding));
  const uint64_t tag = trailer_of(header.identity, header.position);
  std::memcpy(trailer, &tag, sizeof tag);
}

std::optional<BatchHeader> decode_batch_header(std::string_view bytes, uint64_t identity, Position position) {
  const StoredBatchHeader stored = stored_header(bytes);
  if (stored.magic != kBatchMagic || stored.identity != identity || stored.position != position ||
      stored.header_checksum != checksum_of(stored)) {
    return std::nullopt;
  }
  return BatchHeader{.version = stored.version,
                     .ends_segment = (stored.flags & kEndsSegmentFlag) != 0,
                     .identity = stored.identity,
                     .position = stored.position,
                     .durable = stored.durable,
                     .replication_term = stored.replication_term,
                     .replication_index = stored.replication_index,
                     .epoch = stored.epoch,
                     .chain = stored.chain,
                     .payload_bytes = stored.payload_bytes,
                     .payload_checksum = stored.payload_checksum,
                     .header_checksum = stored.header_checksum};
}

bool has_batch_remains(std::string_view window, uint64_t identity, Position position) {
  const StoredBatchHeader stored = stored_header(window);
  if (stored.identity == identity && stored.position == position) return true;
  for (size_t end = kBlockBytes; end <= window.size(); end += kBlockBytes) {
    if (ByteReader(window.substr(end - kBatchTrailerBytes)).u64() == trailer_of(identity, position))
      return true;
  }
  return false;
}

void encode_record(char* out, uint64_t identity, Position position, RecordType type, std::string_view head,
                   std::string_view body) {
  const auto payload_bytes = static_cast<uint32_t>(head.size() + body.size());
  std::memcpy(out + 4, &payload_bytes, 4);
  out[8] = static_cast<char>(type.code);
  out[9] = static_cast<char>(type.version);
  head.copy(out + kRecordHeaderBytes, head.size());
  body.copy(out + kRecordHeaderBytes + head.size(), body.size());
  const uint32_t sum =
      checksum({out + 4, kRecordHeaderBytes - 4 + payload_bytes}, checksum_seed(identity, position));
  std::memcpy(out, &sum, 4);
}

uint64_t claimed_record_bytes(std::string_view header) {
  ByteReader in(header);
  in.skip(4);
  return kRecordHeaderBytes + uint64_t{in.u32()};
}

std::optional<Record> decode_record(std::string_view bytes, uint64_t identity, Position position) {
  ByteReader in(bytes);
  const uint32_t sum = in.u32();
  const uint32_t payload_bytes = in.u32();
  const Record record{position, {in.u8(), in.u8()}, in.bytes(payload_bytes)};
  if (!in.ok() || record.type.code == 0) return std::nullopt;
  if (sum != checksum(bytes.substr(4, record.size() - 4), checksum_seed(identity, position)))
    return std::nullopt;
  return record;
}

}  // namespace tenace
