#include "server/door/conversation.h"

#include <fmt/core.h>

#include "engine/engine.h"
#include "server/door/session.h"

namespace tenace {
namespace {

bool is_consumer_flow(SegmentType type) {
  return type == SegmentType::kRequestMessages || type == SegmentType::kNotification;
}

bool is_xa(SegmentType type) { return type >= SegmentType::kFirstXa && type <= SegmentType::kLastXa; }

bool is_call(SegmentType type, bool local) {
  if (type == SegmentType::kAwait || is_consumer_flow(type)) return true;
  if (type == SegmentType::kControl) return local;
  return (type >= SegmentType::kConnect && type <= SegmentType::kSubscriptionRequest) || is_xa(type);
}

}  // namespace

Conversation::Conversation(SocketSession& session, uint32_t id)
    : session_(&session),
      context_(session.doors().context()),
      engine_(context_.engine),
      id_(id),
      get_claim_(session.doors().new_claim()) {}

Status Conversation::receive(const Segment& segment) {
  const SegmentHeader& header = segment.header;
  if (header.type == SegmentType::kConnectionAuth) return on_credentials(segment);
  if (header.type == SegmentType::kCancelAwait) {
    cancel_await();
    return {};
  }
  if (!is_call(header.type, session_->peer().local)) {
    return protocol_error(
        fmt::format("a segment of type {:#04x} has no place here", static_cast<uint8_t>(header.type)));
  }
  if (serve_put_in_place(segment)) return {};
  // A call of one segment is always taken, so that a shortage of memory stops only large messages. A client
  // that has not connected gets no more than that.
  if (header.has(kFirstFlag)) {
    joiner_starved_ = false;
  } else if (!joiner_starved_) {
    joiner_starved_ = !session_->doors().has_memory();
  }
  const bool trusted = connected() || session_->peer().local;
  const size_t longest = trusted ? session_->terms().max_message_bytes + kMaxCallOverhead : kMaxSegmentBytes;
  TENACE_ASSIGN(auto call, joiner_.add(segment, joiner_starved_ ? 0 : longest));
  if (!call) return {};
  queued_bytes_ += call->body.size();
  queue_.push_back({std::move(*call), joiner_starved_});
  resume();
  return {};
}

// A stream of puts needs neither a copy nor a place in the queue, if each is over before the next is read.
bool Conversation::serve_put_in_place(const Segment& segment) {
  const SegmentHeader& header = segment.header;
  if (header.type != SegmentType::kPut || !header.is_whole() || joining() || !queue_.empty()) return false;
  if (current_ && current_->type == SegmentType::kPut) engine_.hurry(connection_);
  if (session_ == nullptr) return true;
  if (current_ || !session_->may_start_calls()) return false;
  start({{header, SharedBytes::borrowed(segment.body)}});
  return true;
}

Status Conversation::on_credentials(const Segment& segment) {
  TENACE_ASSIGN(credentials_, read_connection_auth(segment));
  SegmentHeader header = session_->header_for(id_);
  header.flags = kAcceptedFlag;
  std::string bytes;
  append_status(bytes, header, {});
  session_->send(std::move(bytes));
  return {};
}

bool Conversation::backlogged() const {
  return queue_.size() >= kMaxQueuedCalls || queued_bytes_ >= kMaxSessionBacklogBytes;
}

// A loop and not recursion, because a call that is refused ends inside start().
void Conversation::resume() {
  if (std::exchange(resuming_, true)) return;
  while (session_ != nullptr && !current_ && session_->may_start_calls()) {
    if (!queue_.empty()) {
      const Pending pending = std::move(queue_.front());
      queue_.pop_front();
      queued_bytes_ -= pending.call.body.size();
      start(pending);
    } else if (const auto handle = connected() ? feed_.next_due() : std::nullopt) {
      current_ = {.type = SegmentType::kRequestMessages};
      feed_.take(*handle);
    } else {
      break;
    }
  }
  resuming_ = false;
}

void Conversation::start(const Pending& pending) {
  const Call& call = pending.call;
  const SegmentType type = call.header.type;
  current_ = call.header;
  session_->on_call_started();
  if (is_consumer_flow(type) && (connected() || broken_)) return serve_consumer_flow(call);
  if (broken_) return refuse(MQRC_CONNECTION_BROKEN);
  if (!connected() && type != SegmentType::kConnect && type != SegmentType::kControl) {
    return session_->end({StatusCode::kProtocolError, "AMQ9207", "a call came before MQCONN"});
  }
  if (call.too_long) return refuse_too_long(pending);
  if (is_xa(type)) return refuse_xa();
  switch (type) {
      // clang-format off
    case SegmentType::kConnect: return decode_and_serve<ConnectCall>(call);
    case SegmentType::kDisconnect: return decode_and_serve<DisconnectCall>(call);
    case SegmentType::kControl: return decode_and_serve<ControlCall>(call);
    case SegmentType::kOpen: return decode_and_serve<OpenCall>(call);
    case SegmentType::kClose: return decode_and_serve<CloseCall>(call);
    case SegmentType::kPut: return decode_and_serve<PutCall>(call);
    case SegmentType::kPut1: return decode_and_serve<Put1Call>(call);
    case SegmentType::kGet: return decode_and_serve<GetCall>(call);
    case SegmentType::kSubscriptionRequest: return decode_and_serve<RetainedCall>(call);
    case SegmentType::kInquire: return decode_and_serve<InquireCall>(call);
    case SegmentType::kSet: return decode_and_serve<SetCall>(call);
    case SegmentType::kCommit: return decode_and_serve<CommitCall>(call);
    case SegmentType::kBackout: return decode_and_serve<BackoutCall>(call);
    case SegmentType::kSubscribe: return decode_and_serve<SubscribeCall>(call);
    case SegmentType::kAwait: return decode_and_serve<AwaitCall>(call);
    case SegmentType::kSpi: return serve_spi(call);
    case SegmentType::kStat: return serve_stat(call);
    // clang-format on
    default:
      return on_undecodable({MQRC_FUNCTION_NOT_SUPPORTED,
                             fmt::format("the verb {:#04x} is not supported", static_cast<uint8_t>(type))});
  }
}

void Conversation::serve_consumer_flow(const Call& call) {
  const bool is_request = call.header.type == SegmentType::kRequestMessages;
  const Status status = is_request ? feed_.on_request(call) : feed_.on_notification(call);
  if (!status.ok()) return session_->end({StatusCode::kProtocolError, "AMQ9207", status.error().text});
  if (broken_) feed_.fail_all(MQRC_CONNECTION_BROKEN);
  finish_call();
}

template <typename AnyCall>
void Conversation::decode_and_serve(const Call& call) {
  AnyCall decoded;
  const Status status = decode_request(call.body, call.header.order, decoded);
  if (status.ok()) return serve(std::move(decoded));
  on_undecodable(status.error());
}

// A structure with wrong values is the application's mistake. A call that is cut short is not.
void Conversation::on_undecodable(const Error& error) {
  if (error.reason == MQRC_DATA_LENGTH_ERROR || !connected()) {
    return session_->end({StatusCode::kProtocolError, "AMQ9207", error.text});
  }
  if (error.reason == MQRC_FUNCTION_NOT_SUPPORTED) {
    session_->doors().log_trouble(
        "TEN4003", fmt::format("Refused a call on {} with 2298: {}.", session_->describe(), error.text));
  }
  refuse(error.reason);
}

void Conversation::refuse_too_long(const Pending& pending) {
  if (unanswered_puts_) {
    // It may be an asynchronous put, whose unit of work must not commit without it.
    return session_->end({StatusCode::kCannotStore, "TEN4009",
                          "a put was too long for the channel or for the memory that is free"});
  }
  if (pending.out_of_memory) {
    engine_.count_failure(MQRC_STORAGE_NOT_AVAILABLE);
    return refuse(out_of_memory().reason);
  }
  if (connected()) return refuse(check_length(SIZE_MAX, "a message").reason());
  session_->end({StatusCode::kProtocolError, "AMQ9207", "a call is longer than its limit"});
}

Status Conversation::check_length(size_t length, std::string_view what) const {
  const uint32_t longest = session_->terms().max_message_bytes;
  if (length <= longest) return {};
  const std::string text = fmt::format(
      "{} is longer than the MAXMSGL of {} bytes that both ends of the channel agreed on. Raise MAXMSGL on "
      "the "
      "channel and in the client",
      length == SIZE_MAX ? std::string(what) : fmt::format("{} of {} bytes", what, length), longest);
  session_->doors().log_trouble(
      "TEN4004", fmt::format("Refused a call on {} with 2010: {}.", session_->describe(), text));
  engine_.count_failure(MQRC_DATA_LENGTH_ERROR);
  return Error{MQRC_DATA_LENGTH_ERROR, text};
}

Error Conversation::out_of_memory() const {
  const std::string text = fmt::format(
      "large messages on their way in or out already hold the {} MiB of TENACE_CONNECTION_MEMORY_MIB. Try "
      "again",
      session_->doors().limits().memory_bytes >> 20);
  session_->doors().log_trouble(
      "TEN4005", fmt::format("Refused a call on {} with 2071: {}.", session_->describe(), text));
  return {MQRC_STORAGE_NOT_AVAILABLE, text};
}

void Conversation::refuse(Reason reason) { reply_with(encode_refusal(reason, ByteOrder::kLittle)); }

void Conversation::reply_with(std::string_view payload) {
  if (session_ == nullptr || !current_) return;
  if (!is_consumer_flow(current_->type))
    send_reply(payload.size(), [payload](std::string& out) { out += payload; });
  finish_call();
}

void Conversation::send_reply(size_t expected, const std::function<void(std::string&)>& encode) {
  SegmentHeader header = session_->header_for(id_);
  header.type = reply_to(current_->type);
  header.request = current_->request;
  session_->send_call(header, expected, encode);
}

void Conversation::finish_call() {
  current_.reset();
  wait_.reset();
  carry_on();
}

void Conversation::carry_on() {
  resume();
  if (session_ != nullptr && !resuming_) session_->settle();
}

Status Conversation::check_quiescing(bool fail_if_quiescing) const {
  if (!session_->quiescing() || !fail_if_quiescing) return {};
  return Error{MQRC_CONNECTION_QUIESCING, "an operator is stopping the channel"};
}

void Conversation::sweep() {
  feed_.recheck(false);
  resume();
}

void Conversation::break_off() {
  feed_.fail_all(MQRC_CONNECTION_BROKEN);
  leave_engine();
  broken_ = true;
  refuse(MQRC_CONNECTION_BROKEN);
}

void Conversation::abandon() {
  if (connected()) engine_.abandon(connection_);
  leave_engine();
  session_ = nullptr;
}

void Conversation::leave_engine() {
  get_claim_->resize(0);
  if (std::exchange(connection_, 0) != 0) session_->doors().release_connection();
}

}  // namespace tenace
