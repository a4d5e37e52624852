#include "server/door/conversation.h"

#include <algorithm>

#include <fmt/core.h>

#include "engine/engine.h"
#include "server/door/calls/call_rules.h"
#include "server/door/calls/xa_calls.h"
#include "server/door/session.h"

namespace tenace {
namespace {

bool is_call(SegmentType type, bool local) {
  if (type == SegmentType::kAwait || is_consumer_flow(type)) return true;
  if (type == SegmentType::kControl) return local;
  return (type >= SegmentType::kConnect && type <= SegmentType::kSubscriptionRequest) || is_xa(type);
}

}  // namespace

Conversation::Conversation(SocketSession& session, uint32_t id)
    : responder_(session, id, *this),
      attachment_(session.services().engine, session.budget()),
      connects_(responder_, attachment_, session.services().admission, session.services().verbs),
      puts_(responder_, attachment_, session.services().random),
      reader_(responder_, attachment_, session.budget()),
      awaits_(responder_, reader_, session.services().alarms),
      feed_(responder_, reader_, session.services().clock) {}

Status Conversation::receive(const Segment& segment) {
  const SegmentHeader& header = segment.header;
  if (header.type == SegmentType::kPasswordKey) return connects_.offer_password_key();
  if (header.type == SegmentType::kConnectionAuth || header.type == SegmentType::kSealedAuth)
    return connects_.on_credentials(segment);
  if (header.type == SegmentType::kCancelAwait) {
    awaits_.cancel(std::ranges::any_of(
        queue_, [](const Pending& pending) { return pending.call.header.type == SegmentType::kAwait; }));
    return {};
  }
  if (!is_call(header.type, session().peer().local)) {
    return protocol_error(
        fmt::format("a segment of type {:#04x} has no place here", static_cast<uint8_t>(header.type)));
  }
  if (serve_put_in_place(segment)) return {};
  // A call of one segment is always taken, so that a shortage of memory stops only large messages. A client
  // that has not connected gets no more than that.
  if (header.has(kFirstFlag)) {
    joiner_starved_ = false;
  } else if (!joiner_starved_) {
    joiner_starved_ = !session().budget().has_memory();
  }
  const bool trusted = connected() || session().peer().local;
  const size_t longest = trusted ? session().terms().max_message_bytes + kMaxCallOverhead : kMaxSegmentBytes;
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
  if (busy() || !session().may_start_calls()) return false;
  start({{header, SharedBytes::borrowed(segment.body)}});
  return true;
}

bool Conversation::backlogged() const {
  return queue_.size() >= kMaxQueuedCalls || queued_bytes_ >= kMaxSessionBacklogBytes;
}

// A loop and not recursion, because a call that is refused ends inside start().
void Conversation::resume() {
  if (std::exchange(resuming_, true)) return;
  while (responder_.attached() && !busy() && session().may_start_calls()) {
    if (!queue_.empty()) {
      const Pending pending = std::move(queue_.front());
      queue_.pop_front();
      queued_bytes_ -= pending.call.body.size();
      start(pending);
    } else if (const auto handle = connected() ? feed_.next_due() : std::nullopt) {
      responder_.begin({.type = SegmentType::kRequestMessages});
      feed_.take(*handle);
    } else {
      break;
    }
  }
  resuming_ = false;
}

void Conversation::carry_on() {
  if (!busy()) turn_.reset();
  resume();
  if (responder_.attached() && !resuming_) session().settle();
}

void Conversation::start(const Pending& pending) {
  const Call& call = pending.call;
  const SegmentType type = call.header.type;
  responder_.begin(call.header);
  session().on_call_started();
  if (is_consumer_flow(type) && (connected() || broken_)) return serve_consumer_flow(call);
  if (broken_) return responder_.refuse(MQRC_CONNECTION_BROKEN);
  if (!connected() && type != SegmentType::kConnect && type != SegmentType::kControl)
    return end_for_protocol_error("a call came before MQCONN");
  if (call.too_long) return refuse_too_long(pending);
  if (call.body.size() >= LargeCalls::kLeastBytes && connected() && !is_xa(type))
    return dispatch_in_turn(call);
  if (!is_xa(type)) return dispatch(call);
  const Result<XaCall> xa_call = decode_xa_request(type, call.body, call.header.order);
  return xa_call.ok() ? serve_xa_call(responder_, attachment_, *xa_call) : on_undecodable(xa_call.error());
}

void Conversation::dispatch_in_turn(const Call& call) {
  awaiting_turn_ = call;
  session().doors().large_calls().await_turn([weak = weak_from_this()](LargeCalls::Turn turn) {
    const std::shared_ptr<Conversation> self = weak.lock();
    if (!self || !self->awaiting_turn_) return;
    self->turn_ = std::move(turn);
    self->dispatch(*std::exchange(self->awaiting_turn_, {}));
  });
}

void Conversation::dispatch(const Call& call) {
  switch (call.header.type) {
      // clang-format off
    case SegmentType::kConnect: return decode_and_serve<ConnectCall>(call, connects_);
    case SegmentType::kDisconnect: return decode_and_serve<DisconnectCall>(call, connects_);
    case SegmentType::kControl: return decode_and_serve<ControlCall>(call, connects_);
    case SegmentType::kOpen: return decode_and_serve<OpenCall>(call, objects_);
    case SegmentType::kClose: return decode_and_serve<CloseCall>(call, objects_);
    case SegmentType::kSubscriptionRequest: return decode_and_serve<RetainedCall>(call, objects_);
    case SegmentType::kInquire: return decode_and_serve<InquireCall>(call, objects_);
    case SegmentType::kSet: return decode_and_serve<SetCall>(call, objects_);
    case SegmentType::kCommit: return decode_and_serve<CommitCall>(call, objects_);
    case SegmentType::kBackout: return decode_and_serve<BackoutCall>(call, objects_);
    case SegmentType::kSubscribe: return decode_and_serve<SubscribeCall>(call, objects_);
    case SegmentType::kPut: return decode_and_serve<PutCall>(call, puts_);
    case SegmentType::kPut1: return decode_and_serve<Put1Call>(call, puts_);
    case SegmentType::kGet: return decode_and_serve<GetCall>(call, gets_);
    case SegmentType::kAwait: return decode_and_serve<AwaitCall>(call, awaits_);
    case SegmentType::kSpi: return serve_spi(call);
    // clang-format on
    case SegmentType::kStat: {
      const Result<StatCall> stat = decode_stat_request(call.body, call.header.order);
      return stat.ok() ? puts_.serve(*stat) : on_undecodable(stat.error());
    }
    default:
      return on_undecodable(
          {MQRC_FUNCTION_NOT_SUPPORTED,
           fmt::format("the verb {:#04x} is not supported", static_cast<uint8_t>(call.header.type))});
  }
}

template <typename AnyCall, typename Server>
void Conversation::decode_and_serve(const Call& call, Server& server) {
  AnyCall decoded;
  const Status status = decode_request(call.body, call.header.order, decoded);
  if (!status.ok()) return on_undecodable(status.error());
  if constexpr (std::same_as<AnyCall, CloseCall>) feed_.on_closed(decoded.handle);
  server.serve(std::move(decoded));
}

// The calls that only IBM's clients make.
void Conversation::serve_spi(const Call& call) {
  auto decoded = decode_spi_request(call.body, call.header.order);
  if (!decoded.ok()) return on_undecodable(decoded.error());
  const auto serve = [this]<typename Spi>(Spi& spi) {
    if constexpr (std::same_as<Spi, SpiQuery>) {
      responder_.reply(spi);
    } else if constexpr (std::same_as<Spi, SpiReserve> || std::same_as<Spi, SpiPut>) {
      puts_.serve(std::move(spi));
    } else if constexpr (std::same_as<Spi, SpiNotify>) {
      // The client sends it on the conversation that waits, so no other is looked for.
      if (spi.connection_id != attachment_.identifier()) return responder_.fail(spi, {MQRC_HCONN_ERROR});
      feed_.wake(spi.wake_reason);
      responder_.reply(spi);
    } else {
      objects_.serve(std::move(spi));
    }
  };
  std::visit(serve, *decoded);
}

void Conversation::serve_consumer_flow(const Call& call) {
  const bool is_request = call.header.type == SegmentType::kRequestMessages;
  const Status status = is_request ? feed_.on_request(call) : feed_.on_notification(call);
  if (!status.ok()) return end_for_protocol_error(status.error().text);
  if (broken_) feed_.fail_all(MQRC_CONNECTION_BROKEN);
  responder_.finish();
}

// A structure with wrong values is the application's mistake. A call that is cut short is not.
void Conversation::on_undecodable(const Error& error) {
  if (error.reason == MQRC_DATA_LENGTH_ERROR || !connected()) return end_for_protocol_error(error.text);
  if (error.reason == MQRC_FUNCTION_NOT_SUPPORTED) log_unsupported(session(), error.text);
  responder_.refuse(error.reason);
}

void Conversation::refuse_too_long(const Pending& pending) {
  if (puts_.may_go_unanswered()) {
    // It may be an asynchronous put, whose unit of work must not commit without it.
    return session().end({StatusCode::kCannotStore, "TEN4009",
                          "a put was too long for the channel or for the memory that is free"});
  }
  if (pending.out_of_memory) {
    attachment_.engine().count_failure(MQRC_STORAGE_NOT_AVAILABLE);
    return responder_.refuse(memory_shortage(session()).reason);
  }
  if (connected()) return responder_.refuse(check_length(session(), SIZE_MAX, "a message").reason());
  end_for_protocol_error("a call is longer than its limit");
}

void Conversation::end_for_protocol_error(std::string text) {
  if (responder_.attached()) session().end({StatusCode::kProtocolError, "AMQ9207", std::move(text)});
}

void Conversation::interrupt_waits() {
  if (!connected()) return;
  feed_.recheck(true);
  gets_.interrupt();
  awaits_.interrupt();
}

void Conversation::sweep() {
  feed_.recheck(false);
  resume();
}

void Conversation::break_off() {
  feed_.fail_all(MQRC_CONNECTION_BROKEN);
  attachment_.forget();
  reader_.on_connection_ended();
  awaits_.on_connection_ended();
  broken_ = true;
  awaiting_turn_.reset();
  responder_.refuse(MQRC_CONNECTION_BROKEN);
}

void Conversation::abandon() {
  attachment_.abandon();
  reader_.on_connection_ended();
  awaits_.on_connection_ended();
  responder_.detach();
  awaiting_turn_.reset();
  turn_.reset();
}

}  // namespace tenace
