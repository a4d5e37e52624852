#pragma once

#include <optional>
#include <string>
#include <vector>

#include "transfer/mqi_connection.h"

namespace tenace::bridge {

// Finds a message again on the queue that it came from. Ids alone would not do: they need not be unique.
struct Fingerprint {
  std::string message_id, correlation_id, digest;

  static Fingerprint of(const Parcel& parcel);
};

// How far --copy has got with one queue and one target.
struct CopyMark {
  std::string source, target;
  uint64_t count = 0;  // Messages at the head of the source,
  std::string digest;  // and a digest of them all.
};
inline constexpr size_t kMaxCopyMarks = 1000;

// What one end knows of a lane's last batch.
struct BatchRecord {
  uint64_t pairing = 0;  // Random, and the same at both ends.
  uint64_t sequence = 0;
  // The rest is kept at the receiving end only.
  std::string source;
  std::vector<Fingerprint> moved;
  std::vector<CopyMark> copies;

  std::string encode() const;
  static std::optional<BatchRecord> decode(std::string_view bytes);
};

// The queue that holds one end's record. It is opened exclusively, which keeps a second bridge out, and this
// one too until the queue manager has seen its last connection end.
class Ledger {
 public:
  static Result<Ledger> open(MqiConnection& connection, const std::string& queue);

  // None if there never was one. Call it again after a backout.
  Result<std::optional<BatchRecord>> read();
  // In the connection's unit of work.
  Status replace(const BatchRecord& record);

 private:
  Ledger(MqiConnection& connection, MqiConnection::Queue queue)
      : connection_(&connection), queue_(std::move(queue)) {}

  MqiConnection* connection_;
  MqiConnection::Queue queue_;
  std::optional<MQMD> current_;
};

std::string sha256(std::initializer_list<std::string_view> parts);

}  // namespace tenace::bridge
