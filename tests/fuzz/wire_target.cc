// The framing, and every decoder of a segment or call, as the server and the library use them.
#include "fuzz/sample_calls.h"
#include "fuzz/targets.h"
#include "wire/calls.h"
#include "wire/consumer_flows.h"
#include "wire/flows.h"
#include "wire/initial_data.h"
#include "wire/message_flows.h"
#include "wire/spi.h"
#include "wire/xa_flows.h"

namespace tenace::fuzz {
namespace {

constexpr size_t kMaxJoinedBytes = 1 << 16;

// Whatever decodes must encode to something that decodes again.
template <typename AnyCall>
void decode_if_it_is(const Call& call) {
  if (call.header.type == reply_to(AnyCall::kType)) {
    AnyCall request;
    (void)decode_reply(call.body, call.header.order, request);
  }
  if (call.header.type != AnyCall::kType) return;
  Result<AnyCall> request = decode_request<AnyCall>(call.body, call.header.order);
  if (!request.ok()) return;
  const SharedBytes again(encode_request(*request, call.header.order));
  TENACE_CHECK(decode_request<AnyCall>(again, call.header.order).ok());
  (void)decode_reply(SharedBytes(encode_reply(*request, call.header.order)), call.header.order, *request);
}

template <typename... AnyCalls>
void decode_as_any_of(const Call& call) {
  (decode_if_it_is<AnyCalls>(call), ...);
}

void decode_flows(const Segment& segment) {
  (void)read_initial_data(segment);
  (void)read_status(segment);
  (void)read_user_id(segment);
  (void)read_connection_auth(segment);
  (void)read_sealed_auth(segment);
  (void)read_socket_action(segment);
  (void)read_resync(segment);
  (void)read_reset(segment);
  (void)read_ping(segment);
  (void)read_message_request(segment.reader());
  (void)read_notification(segment.reader());
}

// Returns the number of segments.
size_t read_in_chunks(std::string_view input, size_t chunk_bytes, bool decode) {
  SegmentReader reader;
  reader.allow_compression();
  CallJoiner joiner;
  MessageJoiner messages;
  size_t segments = 0;
  for (size_t offset = 0; offset < input.size(); offset += chunk_bytes) {
    std::string_view chunk = input.substr(offset, chunk_bytes);
    for (;;) {
      const auto segment = reader.next(chunk);
      if (!segment.ok()) return segments;
      if (!*segment) break;
      ++segments;
      if (!decode) continue;
      decode_flows(**segment);
      if (!messages.add(**segment, kMaxJoinedBytes).ok()) messages = {};
      const auto call = joiner.add(**segment, kMaxJoinedBytes);
      if (!call.ok()) joiner = {};
      if (!call.ok() || !*call) continue;
      (void)decode_spi_request((*call)->body, (*call)->header.order);
      if (is_xa((*call)->header.type))
        (void)decode_xa_request((*call)->header.type, (*call)->body, (*call)->header.order);
      (void)decode_xa_reply(xa::Verb::kRecover, (*call)->body, (*call)->header.order);
      (void)decode_stat_request((*call)->body, (*call)->header.order);
      decode_as_any_of<ConnectCall, DisconnectCall, OpenCall, CloseCall, PutCall, Put1Call, GetCall,
                       InquireCall, SetCall, CommitCall, BackoutCall, ControlCall, AwaitCall>(**call);
    }
  }
  return segments;
}

}  // namespace

void fuzz_wire(std::string_view input) {
  TENACE_CHECK(read_in_chunks(input, input.size(), true) == read_in_chunks(input, 61, false));
}

std::vector<std::string> wire_seeds() {
  std::vector<std::string> seeds;
  for (const ByteOrder order : {ByteOrder::kLittle, ByteOrder::kBig}) {
    seeds.push_back(sample_greeting(order));
    for (std::string& request : sample_requests(order)) seeds.push_back(std::move(request));
  }
  append_status(seeds.emplace_back(), {}, {StatusCode::kProtocolError, 1, MQRC_NOT_AUTHORIZED, "why"});
  append_user_id(seeds.emplace_back(), {}, {"user", "password"});
  append_connection_auth(seeds.emplace_back(), {}, {.user = "user", .secret = "password"});
  append_connection_auth(seeds.emplace_back(), {}, {MQCSP_AUTH_ID_TOKEN, "", "a.b.c"});
  append_sealed_auth(seeds.emplace_back(), {}, {"user", "key", "sealed"});
  append_socket_action(seeds.emplace_back(), {.kind = HeaderKind::kSocket}, {2, 0, 1});
  append_message(seeds.emplace_back(), {}, 1, std::string(kMinTransmissionBytes, 'x'), kMinTransmissionBytes);
  seeds.push_back(seeds.back());
  compress_segments(seeds.back(), 0, Compression::kFast);
  append_resync(seeds.emplace_back(), {1, 2});
  append_reset(seeds.emplace_back(), 1, 2);
  append_ping(seeds.emplace_back(), "ping");
  append_notification(seeds.emplace_back(), {}, {1, Notification::kQueueState});
  return seeds;
}

}  // namespace tenace::fuzz
