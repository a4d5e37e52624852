#pragma once

#include <concepts>
#include <memory>
#include <string>
#include <vector>

#include "mqi/connection/outbox.h"
#include "mqi/connection/shared_socket.h"
#include "mqi/connection/target.h"
#include "net/blocking_stream.h"
#include "wire/calls.h"
#include "wire/flows.h"
#include "wire/initial_data.h"
#include "wire/xa_flows.h"

namespace tenace {

class SocketPool;

// One conversation with a queue manager, on a socket of its own or a shared one. Replies come in the order of
// their requests. After the first failure every operation fails the same way. For one thread at a time,
// except interject().
class Link {
 public:
  // Tries each address of the target in turn, up to and including MQCONN.
  // An address that has not answered in `reach_ms`, or in connect_timeout_ms(), is given up.
  static Result<std::unique_ptr<Link>> connect(const ConnectTarget& target, int64_t reach_ms = INT64_MAX);
  // A local connection without MQCONN.
  static Result<std::unique_ptr<Link>> connect_for_control(const std::string& queue_manager);

  explicit Link(std::unique_ptr<BlockingStream> stream);
  Link(SharedSocket::Seat seat, int64_t reach_ms);

  // A machine that vanishes closes no connection. So from now on, if this is a link to a replicated group, it
  // fails once it is silent and an address of `targets` leads to an instance that was elected later.
  void watch_for_successor(const std::vector<ConnectTarget>& targets);

  // These fail only if the link does. How the call went is in `call`.
  template <typename AnyCall>
  Status send(const AnyCall& call) {
    return send_call(call, false);
  }
  // For a call behind others that are still unanswered: it may wait a moment, and travel with the next.
  template <typename AnyCall>
  Status send_behind(const AnyCall& call) {
    return send_call(call, true);
  }
  // With another `type`, a BareCall reads just the outcome of that reply.
  template <typename AnyCall>
  Status receive(AnyCall& call, SegmentType type = AnyCall::kType) {
    TENACE_ASSIGN(const Call reply, receive_reply(type, std::same_as<AnyCall, GetCall>));
    const Status decoded = decode_reply(reply.body, reply.header.order, call);
    return decoded.ok() ? decoded : fail(protocol_error("the queue manager's reply is malformed"));
  }
  template <typename AnyCall>
  Status exchange(AnyCall& call) {
    TENACE_TRY(send(call));
    return receive(call);
  }
  Result<xa::Reply> exchange_xa(const XaCall& call);

  // From any thread: sends a segment that has no body and gets no reply.
  void interject(SegmentType type);
  // Whether the queue manager is still there, as far as can be told without waiting. No reply may be due.
  bool alive();
  bool broken() const { return failure_.has_value(); }
  // The queue manager ended the connection on purpose, and did not invite the client back.
  bool dismissed() const { return dismissed_; }
  // As BlockingStream's. The link is then broken, and must never be destroyed.
  void forget();

  // The queue manager's side of the negotiation.
  const InitialData& agreed() const { return agreed_; }
  const std::string& connection_id() const { return connection_id_; }

 private:
  static constexpr ByteOrder kOrder = ByteOrder::kLittle;

  static Result<std::unique_ptr<Link>> connect_locally(const ConnectTarget& target, bool as_application);
  static Result<std::unique_ptr<Link>> connect_to(const ConnectTarget& target, const Endpoint& endpoint,
                                                  int64_t reach_ms);
  // As greet(), on a shared socket if the channel allows. Null if that needs a socket that proposes no
  // sharing.
  static Result<std::unique_ptr<Link>> share(SocketPool& pool, const ConnectTarget& target,
                                             const Endpoint& endpoint, int64_t reach_ms);
  // Negotiates, and proposes this many conversations.
  static Result<std::unique_ptr<Link>> greet(Result<std::unique_ptr<BlockingStream>> stream,
                                             const ConnectTarget& target, int64_t reach_ms,
                                             uint32_t conversations = 0);
  // What follows that: the MQCONN of `application`, unless it is null.
  static Result<std::unique_ptr<Link>> establish(std::unique_ptr<Link> link,
                                                 const ConnectTarget* application);
  Status negotiate_with(InitialData proposal);
  void agree_to(const InitialData& terms);
  Status start_conversation();
  Status introduce(const ConnectTarget& target);
  Status present_credentials(const ConnectTarget& target);
  Result<SealedAuth> seal_credentials(const Credentials& credentials);

  SegmentHeader header_for(SegmentType type, uint8_t flags = 0) const {
    return {conversation_ == 0 ? HeaderKind::kPlain : HeaderKind::kConversation, type, flags, conversation_};
  }
  template <typename AnyCall>
  Status send_call(const AnyCall& call, bool may_gather) {
    const SegmentHeader header = header_for(AnyCall::kType);
    output_.assign(header.size(), '\0');
    if constexpr (std::derived_from<AnyCall, PutCall>)
      output_.reserve(framed_bytes(kUsualCallOverhead + call.data.size()));
    append_request(output_, call, kOrder);
    return send_output(header, may_gather);
  }
  Status send_output(const SegmentHeader& header, bool may_gather);
  Status send_bytes(std::string_view bytes, bool may_gather = false);
  // Unless it is `kept`, the body lasts only until the next operation.
  Result<Call> receive_reply(SegmentType request, bool kept);
  Result<Call> receive_call(SegmentType type, bool kept);
  // Deals with heartbeats and farewells. None if nothing else came in `timeout_ms`.
  Result<std::optional<Segment>> poll_segment(int64_t timeout_ms);
  Result<Segment> receive_segment();
  // As poll_segment(), for silence_limit_ms_.
  Result<std::optional<Segment>> await_segment_or_successor();
  Error fail(Error error);

  std::unique_ptr<BlockingStream> stream_;
  std::unique_ptr<Outbox> outbox_;
  std::shared_ptr<SocketPool> pool_;
  std::shared_ptr<void> unshared_claim_;
  uint32_t conversation_ = 0;  // 0 on a socket of its own.
  InitialData agreed_;
  std::string connection_id_;
  bool established_ = false;
  int64_t silence_limit_ms_;
  std::optional<Error> failure_;
  bool dismissed_ = false;
  bool told_to_quiesce_ = false;
  Endpoint endpoint_;
  BlockingStream::Verdict has_successor_;  // Empty unless it is watching for one.
  uint64_t receipts_ = 0;                  // How often bytes have come.

  std::string output_;
  bool may_hold_output_ = false;  // In the outbox.
  std::vector<char> input_;
  std::string_view unread_;
  SegmentReader segments_;
  CallJoiner joiner_;
};

}  // namespace tenace
