#include "mqi/connection/link.h"

#include <algorithm>

#include "mqi/connection/dial.h"

namespace tenace {
namespace {

constexpr size_t kLinkInputBytes = size_t{64} << 10;
constexpr size_t kKeptOutputBytes = size_t{128} << 10;
// A control reply, such as a DISPLAY of every queue, may be longer than any message.
constexpr size_t kMaxReplyBytes = size_t{256} << 20;

}  // namespace

Link::Link(std::unique_ptr<BlockingStream> stream)
    : stream_(std::move(stream)),
      outbox_(std::make_unique<Outbox>(*stream_)),
      silence_limit_ms_(connect_timeout_ms()),
      input_(kLinkInputBytes) {}

Result<xa::Reply> Link::exchange_xa(const XaCall& call) {
  const xa::Request& request = call.request;
  const SegmentHeader header = header_for(segment_type_of(request.verb));
  output_.assign(header.size(), '\0').append(encode_xa_request(call, kOrder));
  TENACE_TRY(send_output(header, false));
  TENACE_ASSIGN(const Call answer, receive_reply(header.type, false));
  Result<xa::Reply> reply = decode_xa_reply(request.verb, answer.body, answer.header.order);
  if (reply.ok() && std::ssize(reply->xids) <= request.room &&
      std::ranges::all_of(reply->xids, &xa::Xid::valid)) {
    return reply;
  }
  return fail(protocol_error("the queue manager's reply is malformed"));
}

void Link::interject(SegmentType type) {
  std::string bytes;
  append_segment(bytes, header_for(type, kWholeFlags));
  // The thread that waits for a reply learns of a failure by itself.
  (void)outbox_->send(bytes, silence_limit_ms_);
}

bool Link::alive() {
  const auto segment = poll_segment(0);
  if (segment.ok() && segment->has_value()) fail(protocol_error("the queue manager sent a segment unasked"));
  return !broken();
}

void Link::forget() {
  (void)outbox_.release();  // Its thread, which may have held its lock, did not survive the fork.
  stream_->forget();
  std::construct_at(&failure_, Error{MQRC_CONNECTION_BROKEN});  // An assignment would free what was there.
}

Status Link::send_output(const SegmentHeader& header, bool may_gather) {
  if (failure_) return *failure_;
  frame_call(output_, 0, header, agreed_.transmission_bytes);
  compress_segments(output_, 0, agreed_.compression());
  Status sent = send_bytes(output_, may_gather);
  if (output_.capacity() > kKeptOutputBytes) std::string().swap(output_);
  return sent;
}

Status Link::send_bytes(std::string_view bytes, bool may_gather) {
  if (failure_) return *failure_;
  may_hold_output_ = may_gather;
  const Status sent =
      may_gather ? outbox_->send_soon(bytes, silence_limit_ms_) : outbox_->send(bytes, silence_limit_ms_);
  if (sent.ok()) return {};
  // The queue manager may have said why before it closed.
  for (auto segment = poll_segment(0); segment.ok() && segment->has_value();) segment = poll_segment(0);
  return fail(sent.error());
}

Result<Call> Link::receive_reply(SegmentType request, bool kept) {
  // An exception or a cancelled thread must not leave this reply to be taken for the next call's.
  std::unique_ptr<Link, void (*)(Link*)> unless_received(
      this, [](Link* link) { link->fail({MQRC_CONNECTION_BROKEN}); });
  Result<Call> reply = receive_call(reply_to(request), kept);
  (void)unless_received.release();
  return reply;
}

Result<Call> Link::receive_call(SegmentType type, bool kept) {
  if (failure_) return *failure_;
  // The call may still be held. If that fails, the reply may have come all the same, or the reason.
  if (std::exchange(may_hold_output_, false) && !outbox_->send("", silence_limit_ms_).ok())
    stream_->shut_down();
  while (true) {
    TENACE_ASSIGN(const Segment segment, receive_segment());
    if (segment.header.type != type) return fail(protocol_error("the queue manager answered another call"));
    if (!kept && segment.header.is_whole() && !joiner_.joining()) {
      return Call{segment.header, SharedBytes::borrowed(segment.body)};
    }
    auto joined = joiner_.add(segment, kMaxReplyBytes);
    if (!joined.ok()) return fail(joined.error());
    std::optional<Call>& call = *joined;
    if (!call) continue;
    if (call->too_long) return fail(protocol_error("the queue manager's reply is too long"));
    return std::move(*call);
  }
}

Result<std::optional<Segment>> Link::poll_segment(int64_t timeout_ms) {
  while (!failure_) {
    const auto next = segments_.next(unread_);
    if (!next.ok()) return fail(next.error());
    const std::optional<Segment>& segment = *next;
    if (!segment) {
      const auto count = stream_->receive(input_.data(), input_.size(), timeout_ms);
      if (!count.ok()) return fail(count.error());
      if (*count == 0) return segment;
      ++receipts_;
      unread_ = {input_.data(), *count};
    } else if (segment->header.type == SegmentType::kHeartbeat) {
      if (segment->header.has(kConfirmFlag)) interject(SegmentType::kHeartbeat);
    } else if (segment->header.type == SegmentType::kStatus && segment->header.has(kErrorFlag | kCloseFlag)) {
      const auto status = read_status(*segment);
      if (!status.ok()) return fail(status.error());
      dismissed_ = status->reason != MQRC_RECONNECTING;
      Error refusal = connect_error(*status);
      if (!dismissed_) refusal.reason = MQRC_Q_MGR_STOPPING;
      return fail(established_ ? Error{MQRC_CONNECTION_BROKEN, refusal.text} : refusal);
    } else if (segment->header.kind == HeaderKind::kSocket) {
      told_to_quiesce_ = true;  // Calls learn of it as on any other socket.
    } else {
      return segment;
    }
  }
  return *failure_;
}

Result<Segment> Link::receive_segment() {
  TENACE_ASSIGN(const std::optional<Segment> segment,
                has_successor_ ? await_segment_or_successor() : poll_segment(silence_limit_ms_));
  if (segment) return *segment;
  return fail({established_ ? MQRC_CONNECTION_BROKEN : MQRC_Q_MGR_NOT_AVAILABLE,
               "the queue manager sent nothing for " + std::to_string(silence_limit_ms_ / 1000) + " s"});
}

Error Link::fail(Error error) {
  if (failure_) return *failure_;
  stream_->shut_down();
  unshared_claim_.reset();
  return failure_.emplace(std::move(error));
}

}  // namespace tenace
