#include "wire/xa_flows.h"

#include "base/text.h"

namespace tenace {
namespace {

constexpr size_t kXaInformationBytes = 256;

bool names_manager(xa::Verb verb) { return verb == xa::Verb::kOpen || verb == xa::Verb::kClose; }

void write_xid(ByteWriter& out, const xa::Xid& xid) {
  const size_t length = xid.transaction.size() + xid.branch.size();
  out.i32(xid.format);
  out.u8(static_cast<uint8_t>(xid.transaction.size()));
  out.u8(static_cast<uint8_t>(xid.branch.size()));
  out.bytes(xid.transaction);
  out.bytes(xid.branch);
  out.zeros((4 - (length + 2) % 4) % 4);
}

xa::Xid read_xid(ByteReader& in) {
  xa::Xid xid{in.i32()};
  const size_t transaction_length = in.u8();
  const size_t branch_length = in.u8();
  xid.transaction = in.bytes(transaction_length);
  xid.branch = in.bytes(branch_length);
  in.skip(std::min(in.remaining(), (4 - in.position() % 4) % 4));
  return xid;
}

// The return value, the flags and the rmid lie where an MQI call has its completion, reason and handle.
std::string with_xa_header(const XaCall& call, int32_t result, std::string_view body, ByteOrder order) {
  return encode_with_header({result, static_cast<int32_t>(call.request.flags), call.manager_id}, body, order);
}

Error cut_short_xa_call() { return {MQRC_DATA_LENGTH_ERROR, "an XA call is cut short"}; }

}  // namespace

std::string encode_xa_request(const XaCall& call, ByteOrder order) {
  const xa::Request& request = call.request;
  std::string body;
  ByteWriter out(body, order);
  if (names_manager(request.verb)) {
    const std::string_view name = std::string_view(call.queue_manager).substr(0, MQ_Q_MGR_NAME_LENGTH);
    out.u8(static_cast<uint8_t>(name.size()));
    out.padded(name, kXaInformationBytes + 3);
  } else if (request.verb == xa::Verb::kRecover) {
    out.i32(request.room);
  } else if (request.verb != xa::Verb::kComplete) {
    write_xid(out, request.xid);
  }
  return with_xa_header(call, xa::kOk, body, order);
}

Result<XaCall> decode_xa_request(SegmentType type, const SharedBytes& payload, ByteOrder order) {
  TENACE_CHECK(is_xa(type));
  XaCall call;
  xa::Request& request = call.request;
  request.verb =
      static_cast<xa::Verb>(static_cast<uint8_t>(type) - static_cast<uint8_t>(SegmentType::kFirstXa));
  ByteReader in(payload.view(), order);
  in.skip(8);
  request.flags = in.u32();
  call.manager_id = in.i32();
  if (names_manager(request.verb)) {
    call.queue_manager = in.padded(in.u8());
  } else if (request.verb == xa::Verb::kRecover) {
    request.room = in.i32();
  } else if (request.verb != xa::Verb::kComplete) {
    request.xid = read_xid(in);
  }
  if (!in.ok()) return cut_short_xa_call();
  return call;
}

std::string encode_xa_reply(const XaCall& call, const xa::Reply& reply, ByteOrder order) {
  std::string body;
  ByteWriter out(body, order);
  if (call.request.verb == xa::Verb::kRecover) out.u32(static_cast<uint32_t>(reply.xids.size()));
  for (const xa::Xid& xid : reply.xids) write_xid(out, xid);
  return with_xa_header(call, reply.result, body, order);
}

Result<xa::Reply> decode_xa_reply(xa::Verb verb, const SharedBytes& payload, ByteOrder order) {
  ByteReader in(payload.view(), order);
  in.skip(4);
  xa::Reply reply{in.i32()};
  in.skip(8);
  if (verb == xa::Verb::kRecover && reply.result >= 0) {
    for (uint32_t left = in.u32(); left > 0 && in.ok(); --left) reply.xids.push_back(read_xid(in));
    reply.result = static_cast<int32_t>(reply.xids.size());
  }
  if (!in.ok()) return cut_short_xa_call();
  return reply;
}

}  // namespace tenace
