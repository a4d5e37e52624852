#include "server/door/responder.h"

#include "server/door/session.h"
#include "wire/xa_flows.h"

namespace tenace {

SegmentHeader Responder::header() const { return session_->header_for(conversation_); }

void Responder::refuse(Reason reason) {
  // XA has no reason codes. This one leaves the outcome open.
  reply_with(current_ && is_xa(current_->type) ? encode_xa_reply({}, {xa::kUnavailable}, ByteOrder::kLittle)
                                               : encode_refusal(reason, ByteOrder::kLittle));
}

void Responder::reply_with_success() {
  if (!attached() || !current_) return;
  if (success_for_ != current_) {
    success_for_ = current_;
    success_ = frame_reply(0, [](std::string& out) { append_reply(out, BareCall(), ByteOrder::kLittle); });
  }
  session_->send_short_reply(success_);
  finish();
}

void Responder::reply_with(std::string_view payload) {
  if (!attached() || !current_) return;
  if (!is_consumer_flow(current_->type))
    send_reply(payload.size(), [payload](std::string& out) { out += payload; });
  finish();
}

SegmentHeader Responder::reply_header() const {
  SegmentHeader reply = header();
  reply.type = reply_to(current_->type);
  reply.request = current_->request;
  return reply;
}

void Responder::send_reply(size_t expected, const std::function<void(std::string&)>& encode) {
  session_->send_call(reply_header(), expected, encode);
}

std::string Responder::frame_reply(size_t expected, const std::function<void(std::string&)>& encode) const {
  const SegmentHeader reply = reply_header();
  std::string segments;
  segments.reserve(framed_bytes(expected));
  encode(segments.append(reply.size(), '\0'));
  frame_call(segments, 0, reply, session_->terms().transmission_bytes);
  return segments;
}

}  // namespace tenace
