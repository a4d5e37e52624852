#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/byte_io.h"
#include "base/bytes.h"
#include "base/result.h"
#include "message/descriptor.h"
#include "message/persistence.h"
#include "wire/segment.h"

// The MQI calls as they cross a connection. A payload is all that follows the segment header, the API header
// first, with the pieces of a long call joined.
//
// A reply is its request, updated. So one structure serves for both: the server decodes a request, sets the
// outputs and encodes the reply. MQI structures are whole and in the machine's byte order; their Version says
// how much of them travels, and their pointers are null.
namespace tenace {

inline constexpr size_t kMaxSelectors = 256;
inline constexpr size_t kMaxAttributeCharacters = size_t{64} << 10;
inline constexpr size_t kMaxVariableText = 10240;  // A topic string, a selector or a subscription's name.
inline constexpr size_t kMaxAwaitedGets = 4096;
inline constexpr size_t kMaxControlStrings = size_t{1} << 20;
// The most that a payload holds beside its message data.
inline constexpr size_t kMaxCallOverhead = size_t{128} << 10;
// And what most hold.
inline constexpr size_t kUsualCallOverhead = 896;

// What the MQI has no field for. It trails a call, and only between two Tenace ends. A request that has it,
// even empty, asks for it in the reply.
struct CallExtras {
  std::string text;  // Of a failure, for people.
  // In a put request: keep this decision, made by an earlier put. In a put or get reply: who decided.
  std::optional<ResolvedPersistence> persistence;
  std::string put_by;      // In a get reply.
  std::string properties;  // In the reply to a get with MQGMO_PROPERTIES_IN_HANDLE: an MQRFH2.
  // In a get request: read ahead, with up to this many replies. Only the first may wait, and a persistent
  // message gives 2080, with no data, and stays. In a reply: how many more may follow, and 0 in the last.
  int32_t read_ahead = 0;
};

struct CallHeader {
  int32_t completion = MQCC_OK;
  Reason reason = MQRC_NONE;
  MQHOBJ handle = 0;
  std::optional<CallExtras> extras;

  // Keeps `text` only if extras were asked for.
  void set_outcome(int32_t new_completion, Reason new_reason, std::string text = {});
  void fail(const Error& error) { set_outcome(MQCC_FAILED, error.reason, error.text); }
  bool failed() const { return completion == MQCC_FAILED; }
  // A warning is success.
  Status status() const;
};

// An MQOD with the contents of its MQCHARV fields, of which only ResObjectString.VSBufSize still counts.
struct ObjectDescriptor {
  MQOD od = {MQOD_DEFAULT};
  std::string object_string;
  std::string selection;
  std::string resolved_string;
};

// An MQSD with the contents of its MQCHARV fields.
struct SubscriptionDescriptor {
  MQSD sd = {MQSD_DEFAULT};
  std::string object_string;
  std::string name;
  std::string user_data;
  std::string selection;
  std::string resolved_string;
};

struct ConnectCall : CallHeader {
  static constexpr SegmentType kType = SegmentType::kConnect;
  std::string queue_manager;
  std::string application;
  int32_t application_type = MQAT_UNIX;
  std::string accounting_token;
  int32_t call_flags = 3;  // MQCONNX.
  int32_t options = 0;     // MQCNO_*.

  // The FCNO block. Its length depends on the FAP level, so the reply keeps the request's; 0 if there is
  // none.
  size_t fcno_length = 352;
  int32_t fcno_version = 4;
  int32_t fcno_flags = 0;
  std::string tag;           // Up to 128 bytes. In the reply, the 24-byte connection id.
  std::string returned_tag;  // Up to 128 bytes.
};

struct DisconnectCall : CallHeader {
  static constexpr SegmentType kType = SegmentType::kDisconnect;
};

struct OpenCall : CallHeader {
  static constexpr SegmentType kType = SegmentType::kOpen;
  ObjectDescriptor object;
  int32_t options = 0;

  // The FOPA block; version 0 if there is none.
  int32_t fopa_version = 2;
  int32_t default_persistence = -1;
  int32_t default_put_response = -1;
  int32_t default_read_ahead = -1;
  int32_t property_control = -1;
};

struct CloseCall : CallHeader {
  static constexpr SegmentType kType = SegmentType::kClose;
  int32_t options = 0;
};

struct PutCall : CallHeader {
  static constexpr SegmentType kType = SegmentType::kPut;
  MQMD md = default_descriptor();
  MQPMO pmo = {MQPMO_DEFAULT};
  SharedBytes data;         // Only the request carries it.
  int32_t data_length = 0;  // Set by decoding a request, and echoed in the reply.
};

struct Put1Call : PutCall {
  static constexpr SegmentType kType = SegmentType::kPut1;
  ObjectDescriptor object;
};

struct GetCall : CallHeader {
  static constexpr SegmentType kType = SegmentType::kGet;
  MQMD md = default_descriptor();
  MQGMO gmo = {MQGMO_DEFAULT};
  // In the request, the size of the buffer. In the reply, the length of the whole message.
  int32_t length = 0;
  SharedBytes data;  // Only the reply carries it: as much as fits the buffer.
};

// MQSUBRQ. CallHeader::handle is the subscription's.
struct RetainedCall : CallHeader {
  static constexpr SegmentType kType = SegmentType::kSubscriptionRequest;
  int32_t action = MQSR_ACTION_PUBLICATION;
  MQSRO sro = {MQSRO_DEFAULT};
};

struct InquireCall : CallHeader {
  static constexpr SegmentType kType = SegmentType::kInquire;
  std::vector<int32_t> selectors;
  // The caller's room. Only the request carries these, and only the reply the values.
  int32_t integer_room = 0;
  int32_t character_room = 0;
  std::vector<int32_t> integers;
  std::string characters;
};

struct SetCall : CallHeader {
  static constexpr SegmentType kType = SegmentType::kSet;
  std::vector<int32_t> selectors;
  std::vector<int32_t> integers;
  std::string characters;
};

struct CommitCall : CallHeader {
  static constexpr SegmentType kType = SegmentType::kCommit;
};

struct BackoutCall : CallHeader {
  static constexpr SegmentType kType = SegmentType::kBackout;
};

// CallHeader::handle is the destination queue's: the caller's, or in the reply a managed one.
struct SubscribeCall : CallHeader {
  static constexpr SegmentType kType = SegmentType::kSubscribe;
  SubscriptionDescriptor descriptor;
  MQHOBJ subscription = MQHO_NONE;
};

// How Tenace's commands reach a running queue manager. On a local connection it needs no MQCONN before it.
struct ControlCall : CallHeader {
  static constexpr SegmentType kType = SegmentType::kControl;
  std::string verb;
  std::vector<std::string> args;
  // The reply, with CallHeader::reason.
  std::string text;
  std::vector<std::string> values;
};

// Waits until one of the gets would find a message or fail, for `wait_ms`, or until a kCancelAwait segment
// comes. It takes no message. This is how the library's MQCB consumers wait.
struct AwaitCall : CallHeader {
  static constexpr SegmentType kType = SegmentType::kAwait;
  int32_t wait_ms = 0;
  std::vector<GetCall> gets;
};

// These exist for each call above. A payload's length is a multiple of 4. Decoding fails if the payload is
// malformed, with the reason code of the structure at fault.
template <typename AnyCall>
void append_request(std::string& out, const AnyCall& call, ByteOrder order);
template <typename AnyCall>
void append_reply(std::string& out, const AnyCall& call, ByteOrder order);
template <typename AnyCall>
Status decode_request(const SharedBytes& payload, ByteOrder order, AnyCall& fresh);
// Updates the request with its reply. A failure's reply may be the API header alone.
template <typename AnyCall>
Status decode_reply(const SharedBytes& payload, ByteOrder order, AnyCall& call);

template <typename AnyCall>
std::string encode_request(const AnyCall& call, ByteOrder order) {
  std::string payload;
  append_request(payload, call, order);
  return payload;
}
template <typename AnyCall>
std::string encode_reply(const AnyCall& call, ByteOrder order) {
  std::string payload;
  append_reply(payload, call, order);
  return payload;
}

template <typename AnyCall>
Result<AnyCall> decode_request(const SharedBytes& payload, ByteOrder order) {
  AnyCall call;
  TENACE_TRY(decode_request(payload, order, call));
  return call;
}

// A call with no fields, for the reply of any verb of which only the outcome matters.
using BareCall = CommitCall;

// An API header with the outcome and the handle, then `body`.
std::string encode_with_header(const CallHeader& header, std::string_view body, ByteOrder order);

// The reply that fails a call of any verb without having decoded it.
std::string encode_refusal(Reason reason, ByteOrder order);

}  // namespace tenace
