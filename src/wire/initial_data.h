#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "wire/compression.h"

// INITIAL_DATA, the first exchange on every socket, local ones included.
//
// The initiator sends its proposal in a plain header with kWholeFlags | kConfirmFlag. The responder answers
// with a STATUS (a refusal), or with its own INITIAL_DATA. If that has kErrorFlag it is a counter-proposal:
// the initiator sends adopt(proposal, answer) and waits again. If the agreed `conversations` is above 0,
// every segment after the first answer has a conversation or socket header, and the first conversation is 1.
namespace tenace {

inline constexpr uint8_t kFapLevel = 17;
inline constexpr uint8_t kLowestFapLevel = 7;
inline constexpr int kMaxNegotiationRounds = 4;

// Bits of InitialData::capabilities: the three bytes on the wire, the first lowest.
inline constexpr uint32_t kSequenceNumbersCapability = 0x01;
inline constexpr uint32_t kConversionCapability = 0x02;
inline constexpr uint32_t kSplitMessagesCapability = 0x04;
inline constexpr uint32_t kRequestInitiationCapability = 0x08;
inline constexpr uint32_t kMqiCapability = 0x20;
inline constexpr uint32_t kRuntimeApplicationCapability = 0x80;
inline constexpr uint32_t kFastMessagesCapability = 0x0200;
inline constexpr uint32_t kXaCapability = 0x1000;
inline constexpr uint32_t kSpiCapability = 0x4000;
inline constexpr uint32_t kPropertiesCapability = 0x010000;
inline constexpr uint32_t kConnectionTagCapability = 0x200000;
// Tenace's own: its queue manager tells its library, unasked, that it takes a SealedAuth.
inline constexpr uint32_t kSealedAuthCapability = 0x800000;
// And that its library may share a socket, without answering heartbeats while it makes no call.
inline constexpr uint32_t kSharingCapability = 0x400000;
inline constexpr uint32_t kClientCapabilities =
    kConversionCapability | kSplitMessagesCapability | kMqiCapability;

// Bits of InitialData::changed, which say what a counter-proposal altered: both error bytes, the first
// lowest.
inline constexpr uint16_t kCcsidChanged = 0x01;
inline constexpr uint16_t kTransmissionSizeChanged = 0x04;
inline constexpr uint16_t kFapLevelChanged = 0x08;
inline constexpr uint16_t kMessageSizeChanged = 0x10;
inline constexpr uint16_t kBatchSizeChanged = 0x20;
inline constexpr uint16_t kSequenceWrapChanged = 0x40;
inline constexpr uint16_t kHeartbeatChanged = 0x80;
inline constexpr uint16_t kHeaderCompressionChanged = 0x0100;
inline constexpr uint16_t kCompressionChanged = 0x0200;

// Tenace's own product id: "TNCE" and its version as VVRRMMFF.
std::string tenace_product_id();

struct InitialData {
  uint8_t fap_level = kFapLevel;
  uint32_t capabilities = 0;
  uint32_t refused = 0;  // Capabilities that the responder lacks.
  uint16_t changed = 0;
  uint16_t batch_size = 0;
  uint32_t transmission_bytes = kTransmissionBytes;
  uint32_t max_message_bytes = 0;
  uint32_t sequence_wrap = 0;
  std::string channel;  // Empty on a local connection.
  uint16_t ccsid = kWireCcsid;
  std::string queue_manager;
  uint32_t heartbeat_s = 0;
  uint32_t conversations = 0;  // On one socket. 0 means one, with plain headers throughout.
  uint32_t process_id = 0;
  uint32_t thread_id = 0;
  std::string product = tenace_product_id();
  std::string queue_manager_id;
  std::vector<uint8_t> compressions{MQCOMPRESS_NONE};  // By preference, and never empty. An answer has one.
  bool asks_header_compression = false;                // Tenace has none, and so never sends this.

  // Of an answer.
  Compression compression() const;
  bool from_tenace() const;
  // Of the election that made the answering instance the active one; 0 outside a replicated group. It
  // travels as the thread id.
  uint32_t term() const { return from_tenace() ? thread_id : 0; }
  // Otherwise the initiator is a message channel.
  bool is_client() const { return (capabilities & kMqiCapability) != 0; }
  bool operator==(const InitialData&) const = default;
};

// It always offers no password protection.
void append_initial_data(std::string& out, SegmentHeader header, const InitialData& data);
// The fields that an older, shorter structure lacks are zero or empty.
Result<InitialData> read_initial_data(const Segment& segment);

// The responder's answer: `own`, with the lower level, sizes, batch and conversations, the longer heartbeat
// (0 beats all), the capabilities that both have, and the first compression that both have. A sequence wrap
// that differs is marked as changed.
InitialData negotiate(const InitialData& proposal, const InitialData& own);
// Whether an answer from negotiate() is a counter-proposal, and so takes kErrorFlag.
bool is_counter_proposal(const InitialData& answer);
// The initiator's proposal with the values of the answer.
InitialData adopt(const InitialData& proposal, const InitialData& answer);

}  // namespace tenace
