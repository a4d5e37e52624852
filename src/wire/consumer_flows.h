#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "message/descriptor.h"
#include "wire/segment.h"

// How IBM's clients receive on a shared socket, in place of MQGET.
namespace tenace {

// The request id of a segment that no thread of the client waits for.
inline constexpr uint32_t kUnsolicitedRequest = 1;

// What a consumer wants. It is sent when it changes, and each delivery echoes its index.
struct MessageSelection {
  uint16_t index = 0;
  MQMD md = default_descriptor();  // The version, character set and encoding wanted, and the values to match.
  int32_t match_options = 0;
  uint64_t token = 0;
};

// REQUEST_MSGS: credit for one message, and perhaps room for more.
struct MessageRequest {
  MQHOBJ handle = 0;
  int32_t max_length = -1;  // -1 for any.
  int32_t options = 0;      // MQGMO_*.
  int32_t wait_ms = 0;
  bool for_listener = false;         // Otherwise an application thread waits in a get.
  bool transaction_allowed = false;  // As Notification::kTransactionAllowed.
  uint32_t last_delivery = 0;        // The latest on this conversation that the client knows of.
  std::optional<MessageSelection> selection;
  bool reads_ahead = false;
  // These count each message with its descriptor.
  uint32_t received_bytes = 0;  // Since the last request.
  uint32_t room_bytes = 0;
};
Result<MessageRequest> read_message_request(ByteReader in);

// ASYNC_MESSAGE.
struct Delivery {
  MQHOBJ handle = 0;
  uint32_t handle_index = 0;  // Both count from 1.
  uint32_t conversation_index = 0;
  uint16_t selection_index = 0;
  Reason reason = MQRC_NONE;  // Of a warning.
  uint32_t whole_length = 0;
  uint64_t token = 0;
  std::string_view queue;
  MQMD md;
  std::string_view data;
};
void append_delivery(std::string& out, SegmentHeader header, const Delivery& delivery,
                     uint32_t transmission_bytes);

struct Notification {
  enum Code : int32_t {
    kConnectionState = 3,
    kConnectionStateReply = 4,
    kQueueState = 5,
    kQueueStateReply = 6,
    kTransactionAllowed = 8,
    kCheckResult = 11,
    kGetFailed = 14,
    kReconnected = 17,
  };
  static constexpr int32_t kConnectionStarted = 2;  // Else it is stopped or suspended.
  static constexpr int32_t kListenerRegistered = 16;

  MQHOBJ handle = 0;
  int32_t code = 0;
  int32_t value = 0;
};
void append_notification(std::string& out, SegmentHeader header, const Notification& notification);
Result<Notification> read_notification(ByteReader in);

}  // namespace tenace
