#include "wire/flows.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"

namespace tenace {
namespace {

constexpr std::string_view kStatusDetailId = "TNST";
constexpr size_t kMaxStatusTextBytes = 1024;
constexpr size_t kMaxSealOverheadBytes = 32;
constexpr size_t kShortUserBytes = 12;

struct StatusMeaning {
  StatusCode code;
  Reason reason;
  std::string_view text;
};

constexpr StatusMeaning kStatusMeanings[] = {
    {StatusCode::kNoSuchChannel, MQRC_UNKNOWN_CHANNEL_NAME, "the queue manager has no channel of that name"},
    {StatusCode::kWrongChannelType, MQRC_CHANNEL_CONFIG_ERROR, "the channel is of the wrong type"},
    {StatusCode::kQueueManagerUnavailable, MQRC_Q_MGR_NOT_AVAILABLE, "the queue manager is not available"},
    {StatusCode::kQueueManagerEnding, MQRC_Q_MGR_QUIESCING, "the queue manager is ending"},
    {StatusCode::kSecurityFailure, MQRC_NOT_AUTHORIZED, "the queue manager does not admit this connection"},
    {StatusCode::kChannelUnavailable, MQRC_CHANNEL_NOT_AVAILABLE, "the channel is stopped or full"},
    {StatusCode::kCipherMismatch, MQRC_SSL_INITIALIZATION_ERROR, "the two ends disagree about TLS"},
    {StatusCode::kPeerNameMismatch, MQRC_SSL_INITIALIZATION_ERROR, "the certificate does not match SSLPEER"},
    {StatusCode::kBadClientCertificate, MQRC_SSL_INITIALIZATION_ERROR, "the client certificate was refused"},
};

}  // namespace

void append_status(std::string& out, SegmentHeader header, const StatusData& status) {
  std::string body;
  ByteWriter writer(body, header.order);
  if (status != StatusData()) {
    writer.u32(status.value ? 12 : 8);
    writer.u32(static_cast<uint32_t>(status.code));
    if (status.value) writer.u32(*status.value);
  }
  if (status.reason != MQRC_NONE || !status.text.empty()) {
    writer.bytes(kStatusDetailId);
    writer.i32(status.reason);
    writer.counted(std::string_view(status.text).substr(0, kMaxStatusTextBytes));
  }
  header.type = SegmentType::kStatus;
  append_segment(out, header, body);
}

Result<StatusData> read_status(const Segment& segment) {
  StatusData status;
  if (segment.body.empty()) return status;
  ByteReader in = segment.reader();
  const uint32_t length = in.u32();
  status.code = static_cast<StatusCode>(in.u32());
  if (length >= 12) status.value = in.u32();
  if (in.remaining() >= 4 && in.bytes(4) == kStatusDetailId) {
    status.reason = in.i32();
    status.text = in.counted().substr(0, kMaxStatusTextBytes);
  }
  if (!in.ok()) return protocol_error("a status segment is cut short");
  return status;
}

Error connect_error(const StatusData& status) {
  Error error{MQRC_Q_MGR_NOT_AVAILABLE,
              fmt::format("the queue manager ended the connection with status {:#04x}",
                          static_cast<uint32_t>(status.code))};
  const auto* meaning = std::ranges::find(kStatusMeanings, status.code, &StatusMeaning::code);
  if (meaning != std::end(kStatusMeanings)) error = {meaning->reason, std::string(meaning->text)};
  if (status.reason != MQRC_NONE) error.reason = status.reason;
  if (!status.text.empty()) error.text = status.text;
  return error;
}

void append_user_id(std::string& out, SegmentHeader header, const UserId& id) {
  std::string body = "UID ";
  ByteWriter writer(body);
  writer.padded(to_upper(id.user), kShortUserBytes);
  writer.padded(id.password, kShortUserBytes);
  writer.padded(id.user, 64);
  writer.zeros(40);  // A Windows security id.
  header.type = SegmentType::kUserId;
  append_segment(out, header, body);
}

Result<UserId> read_user_id(const Segment& segment) {
  ByteReader in = segment.reader();
  const bool identified = in.bytes(4) == "UID ";
  UserId id;
  id.user = in.padded(kShortUserBytes);
  id.password = in.padded(kShortUserBytes);
  if (!identified || !in.ok()) return protocol_error("the user id segment is malformed");
  if (const std::string_view long_user = in.padded(64); !long_user.empty()) id.user = long_user;
  return id;
}

void append_connection_auth(std::string& out, SegmentHeader header, const ConnectionAuth& auth) {
  std::string body = "CAUT";
  ByteWriter writer(body, header.order);
  writer.i32(auth.type);
  const auto secret_bytes = static_cast<uint32_t>(auth.secret.size());
  for (int copy = 0; copy < 2; ++copy) {
    writer.u32(static_cast<uint32_t>(auth.user.size()));
    writer.u32(auth.is_token() ? 0 : secret_bytes);
  }
  for (int copy = 0; copy < 2; ++copy) writer.u32(auth.is_token() ? secret_bytes : 0);
  header.type = SegmentType::kConnectionAuth;
  append_segment(out, header, body, auth.user + auth.secret);
}

Result<ConnectionAuth> read_connection_auth(const Segment& segment) {
  ByteReader in = segment.reader();
  const bool identified = in.bytes(4) == "CAUT";
  ConnectionAuth auth;
  auth.type = in.i32();
  const size_t user_bytes = in.u32();
  const size_t password_bytes = in.u32();
  in.skip(8);
  size_t token_bytes = 0;
  if (in.remaining() >= 8 + user_bytes + password_bytes) {  // Older clients lack these two lengths.
    token_bytes = in.u32();
    in.skip(4);
  }
  auth.user = in.bytes(user_bytes);
  auth.secret = in.bytes(password_bytes);
  if (auth.is_token()) auth.secret = in.bytes(token_bytes);
  if (!identified || !in.ok() || std::max(user_bytes, password_bytes) > kMaxCredentialBytes ||
      auth.secret.size() > kMaxTokenBytes) {
    return protocol_error("the credentials segment is malformed");
  }
  return auth;
}

void append_sealed_auth(std::string& out, SegmentHeader header, const SealedAuth& auth) {
  std::string body;
  ByteWriter writer(body, header.order);
  for (const std::string* field : {&auth.user, &auth.client_key, &auth.sealed_secret}) writer.counted(*field);
  writer.i32(auth.type);
  header.type = SegmentType::kSealedAuth;
  append_segment(out, header, body);
}

Result<SealedAuth> read_sealed_auth(const Segment& segment) {
  ByteReader in = segment.reader();
  SealedAuth auth;
  for (std::string* field : {&auth.user, &auth.client_key, &auth.sealed_secret}) *field = in.counted();
  auth.type = in.i32();
  const size_t longest = auth.type == MQCSP_AUTH_ID_TOKEN ? kMaxTokenBytes : kMaxCredentialBytes;
  if (!in.ok() || auth.user.size() > kMaxCredentialBytes ||
      auth.sealed_secret.size() > longest + kMaxSealOverheadBytes)
    return protocol_error("the credentials segment is malformed");
  return auth;
}

void append_heartbeat(std::string& out, SegmentHeader header, bool asks) {
  header.type = SegmentType::kHeartbeat;
  header.flags = asks ? header.flags | kConfirmFlag : header.flags & ~kConfirmFlag;
  append_segment(out, header);
}

void append_socket_action(std::string& out, SegmentHeader header, const SocketAction& action) {
  std::string body;
  ByteWriter writer(body, header.order);
  writer.u32(action.conversation);
  writer.u32(action.request);
  writer.u32(action.action);
  writer.u32(action.first_parameter);
  writer.u32(action.second_parameter);
  header.type = SegmentType::kSocketAction;
  append_segment(out, header, body);
}

Result<SocketAction> read_socket_action(const Segment& segment) {
  ByteReader in = segment.reader();
  const SocketAction action{in.u32(), in.u32(), in.u32(), in.u32(), in.u32()};
  if (!in.ok()) return protocol_error("a socket action is cut short");
  return action;
}

}  // namespace tenace
