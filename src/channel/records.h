#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "engine/engine.h"

// What message channels keep in the log.
namespace tenace::mca {

// How many queue managers one channel keeps sequence numbers for.
inline constexpr size_t kMaxPartnersPerChannel = 4096;

// The identity of a batch. The zero value stands for "none yet".
struct BatchMark {
  uint64_t luwid = 0;
  uint32_t sequence = 0;  // Of its last message.

  bool operator==(const BatchMark&) const = default;
};

// How far a channel has got with one partner. It changes in the same transaction as the messages.
struct SyncRecord {
  std::string channel;
  std::string partner;     // Empty in the record that holds a RESET until the first partner connects.
  std::string partner_id;  // Its QMID, which changes when it is created again.
  std::string address;
  BatchMark last;
  std::optional<BatchMark> in_doubt;  // At a sending end only.
  uint32_t reset_to = 0;              // A RESET CHANNEL that waits for the next start.
  bool was_reset = false;             // At a receiving end: an operator chose last.sequence.
};

// What the operator last asked of a channel. The numbers are stored.
enum class ChannelMode : uint8_t { kInactive = 0, kStarted = 1, kStopped = 2 };

struct ControlRecord {
  ChannelMode mode = ChannelMode::kInactive;
  bool restore_trigger = false;  // Stopping the channel switched its transmission queue to NOTRIGGER.

  bool operator==(const ControlRecord&) const = default;
};

// After `wrap` comes 1.
inline uint32_t next_sequence(uint32_t sequence, uint32_t wrap) {
  return sequence >= wrap ? 1 : sequence + 1;
}

std::optional<SyncRecord> find_sync_record(const Engine& engine, const std::string& channel,
                                           const std::string& partner);
std::vector<SyncRecord> sync_records(const Engine& engine, const std::string& channel);
// A sending end has at most one batch in doubt, whatever partners it has had.
std::optional<SyncRecord> find_in_doubt(const Engine& engine, const std::string& channel);
// The partner's record. A new partner takes over a RESET that was waiting for one.
SyncRecord claim_sync_record(Engine& engine, const std::string& channel, const std::string& partner);
ChannelChange change_to(const SyncRecord& record);
// Commits or backs out the record's batch in doubt, together with the record that says so.
void settle_doubt(Engine& engine, SyncRecord record, bool commit, Done done);

ControlRecord control_record(const Engine& engine, const std::string& channel);
void save_control_record(Engine& engine, const std::string& channel, const ControlRecord& record);

void erase_records(Engine& engine, const std::string& channel);

}  // namespace tenace::mca
