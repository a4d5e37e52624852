#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "wire/segment.h"

// The small flows of the channel protocol. Each append function sets the header's type and keeps its flags.
namespace tenace {

enum class StatusCode : uint32_t {
  kNone = 0,  // Travels as a STATUS without a body.
  kNoSuchChannel = 0x01,
  kWrongChannelType = 0x02,
  kQueueManagerUnavailable = 0x03,
  kSequenceMismatch = 0x04,
  kQueueManagerEnding = 0x05,
  kCannotStore = 0x06,
  kClosedByUser = 0x07,
  kTimedOut = 0x08,
  kUnknownTargetQueue = 0x09,
  kBadSegmentType = 0x0A,
  kProtocolError = 0x10,
  kBatchFailure = 0x11,
  kBadMessageLength = 0x12,
  kSecurityFailure = 0x14,
  kWrapMismatch = 0x15,
  kChannelUnavailable = 0x16,
  kCipherMismatch = 0x18,
  kPeerNameMismatch = 0x19,
  kBadClientCertificate = 0x1A,
  kUnsupportedCcsid = 0xF0,
  kUnsupportedFapLevel = 0xF2,
  kNegotiationFailed = 0xF3,
};

// With kErrorFlag | kCloseFlag it refuses or ends a connection. The server may send that at any time, also
// before it has read the initiator's INITIAL_DATA.
struct StatusData {
  StatusCode code = StatusCode::kNone;
  std::optional<uint32_t> value;
  // Tenace's own additions, after the structure. Leave them unset for any other peer.
  Reason reason = MQRC_NONE;
  std::string text;

  bool operator==(const StatusData&) const = default;
};
void append_status(std::string& out, SegmentHeader header, const StatusData& status);
Result<StatusData> read_status(const Segment& segment);
// What an MQCONN that was answered with this status fails with.
Error connect_error(const StatusData& status);

// UID: the client's unproven claim of identity. Sent once after negotiation, and never answered.
struct UserId {
  std::string user;
  std::string password;  // At most 12 characters, from clients that predate CAUT.
};
void append_user_id(std::string& out, SegmentHeader header, const UserId& id);
Result<UserId> read_user_id(const Segment& segment);

// CAUT: an MQCSP, sent before a conversation's MQCONN. The server answers with a STATUS that has
// kAcceptedFlag and no body; the verdict comes with the MQCONN reply.
struct ConnectionAuth {
  int32_t type = MQCSP_AUTH_USER_ID_AND_PWD;
  std::string user;
  std::string secret;  // The password, or the token.

  bool is_token() const { return type == MQCSP_AUTH_ID_TOKEN; }
};
inline constexpr size_t kMaxCredentialBytes = 1024;
inline constexpr size_t kMaxTokenBytes = MQ_CSP_TOKEN_LENGTH;
void append_connection_auth(std::string& out, SegmentHeader header, const ConnectionAuth& auth);
Result<ConnectionAuth> read_connection_auth(const Segment& segment);

// In place of a CAUT, between Tenace's library and Tenace. The client sends an empty kPasswordKey, and the
// answer, of that type too, holds the server's public key. Then comes this, which is answered as a CAUT is.
// net/password_seal.h has the cryptography.
struct SealedAuth {
  std::string user;
  std::string client_key;
  std::string sealed_secret;
  int32_t type = MQCSP_AUTH_USER_ID_AND_PWD;
};
void append_sealed_auth(std::string& out, SegmentHeader header, const SealedAuth& auth);
Result<SealedAuth> read_sealed_auth(const Segment& segment);

// A heartbeat has no body. One that asks has kConfirmFlag, and the peer answers with one that does not.
// Either side may ask at any time. The server asks after each quiet interval of a shared socket. On a socket
// that is not shared it only sends answers, unasked too: one for each quiet interval of a call that it has
// not yet replied to.
void append_heartbeat(std::string& out, SegmentHeader header, bool asks);

struct SocketAction {
  enum Action : uint32_t {
    kStartConversation = 1,
    kEndConversation = 2,
    kQuiesce = 3,
    kConversationStarted = 8
  };

  uint32_t conversation = 0;
  uint32_t request = 0;
  uint32_t action = 0;
  uint32_t first_parameter = 0;
  uint32_t second_parameter = 0;

  bool operator==(const SocketAction&) const = default;
};
void append_socket_action(std::string& out, SegmentHeader header, const SocketAction& action);
Result<SocketAction> read_socket_action(const Segment& segment);

}  // namespace tenace
