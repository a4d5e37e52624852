#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/file_system.h"

// The bytes of batches and records. docs/store-format.md describes them.
namespace tenace {

inline constexpr uint16_t kFormatVersion = 2;

// The reasons of errors in what a file holds.
inline constexpr Reason kDamaged = MQRC_OBJECT_DAMAGED;
inline constexpr Reason kNewerFormat = MQRC_FUNCTION_NOT_SUPPORTED;

Error newer_format(const std::string& where, const std::string& what);

// A byte of the log: the segment's number times the segment size, plus the offset in the segment.
using Position = uint64_t;

// Where the next batch goes, and what it must follow.
struct Cursor {
  Position position = 0;
  uint32_t chain = 0;  // The header checksum of the batch before.
  uint32_t epoch = 0;  // Rises with each start of the queue manager.
};

inline constexpr size_t kBatchHeaderBytes = 72;
inline constexpr size_t kBatchTrailerBytes = 8;
inline constexpr size_t kMaxBatchBytes = 1 << 20;

struct BatchHeader {
  uint16_t version = kFormatVersion;
  bool ends_segment = false;
  uint64_t identity = 0;
  Position position = 0;
  Position durable = 0;  // All before it was synced when this batch was written.
  uint64_t replication_term = 0;
  uint64_t replication_index = 0;
  uint32_t epoch = 0;
  uint32_t chain = 0;
  uint32_t payload_bytes = 0;
  uint32_t payload_checksum = 0;
  uint32_t header_checksum = 0;
};

// With header, padding and trailer.
constexpr size_t batch_bytes(size_t payload_bytes) {
  return (kBatchHeaderBytes + payload_bytes + kBatchTrailerBytes + kBlockBytes - 1) / kBlockBytes *
         kBlockBytes;
}

// Completes the batch whose payload is already at `batch + kBatchHeaderBytes`, and sets both checksums.
void seal_batch(BatchHeader& header, char* batch);

// None unless `bytes` start with a whole header that was written for this log and this position.
std::optional<BatchHeader> decode_batch_header(std::string_view bytes, uint64_t identity, Position position);

// Whether `window` holds the remains of a header or a trailer of a batch that starts where it does.
bool has_batch_remains(std::string_view window, uint64_t identity, Position position);

inline constexpr size_t kRecordHeaderBytes = 10;

struct RecordType {
  uint8_t code = 0;  // Never 0.
  uint8_t version = 0;

  bool operator==(const RecordType&) const = default;
};

struct Record {
  Position position = 0;
  RecordType type;
  std::string_view payload;

  size_t size() const { return kRecordHeaderBytes + payload.size(); }
};

// The payload is `head`, then `body`. The checksum holds only for this log and this position.
void encode_record(char* out, uint64_t identity, Position position, RecordType type, std::string_view head,
                   std::string_view body);

// The size that a record's header claims, unchecked.
uint64_t claimed_record_bytes(std::string_view header);

// None unless `bytes` start with an intact record.
std::optional<Record> decode_record(std::string_view bytes, uint64_t identity, Position position);

}  // namespace tenace
