#include "wire/consumer_flows.h"

#include <algorithm>

namespace tenace {
namespace {

constexpr int32_t kConsumerFlowVersion = 1;
constexpr uint32_t kTransactionAllowedFlag = 0x01;
constexpr uint32_t kReadsAheadStatus = 0x01;
constexpr uint32_t kThreadWaitsFlag = 0x08;
constexpr uint32_t kSelectionFollowsFlag = 0x10;
constexpr size_t kDeliveryPrefixBytes = 24;

MessageSelection read_selection(ByteReader& in) {
  MessageSelection selection{.index = in.u16()};
  MQMD& md = selection.md;
  md.Version = in.u16() == MQMD_VERSION_1 ? MQMD_VERSION_1 : MQMD_VERSION_2;
  md.CodedCharSetId = in.i32();
  md.Encoding = in.i32();
  md.MsgSeqNumber = in.i32();
  md.Offset = in.i32();
  selection.match_options = in.i32();
  const auto matches = [&](int32_t option) { return (selection.match_options & option) != 0; };
  if (matches(MQMO_MATCH_MSG_ID)) in.copy_to(md.MsgId, sizeof md.MsgId);
  if (matches(MQMO_MATCH_CORREL_ID)) in.copy_to(md.CorrelId, sizeof md.CorrelId);
  if (matches(MQMO_MATCH_GROUP_ID)) in.copy_to(md.GroupId, sizeof md.GroupId);
  if (matches(MQMO_MATCH_MSG_TOKEN)) in.copy_to(&selection.token, sizeof selection.token);
  return selection;
}

// What only the first segment of a delivery has before its data.
std::string delivery_introduction(const Delivery& delivery, ByteOrder order) {
  std::string bytes;
  ByteWriter out(bytes, order);
  out.i32(delivery.reason);
  out.u32(static_cast<uint32_t>(delivery.data.size()));
  out.u32(delivery.whole_length);
  out.bytes(bytes_of(delivery.token));
  out.zeros(MQ_MSG_TOKEN_LENGTH - sizeof delivery.token);
  out.u16(1);  // The status, as IBM's server sends it.
  // The name is padded, and its length counts the padding.
  const size_t name_bytes = (delivery.queue.size() + 2) / 4 * 4 + 1;
  out.u8(static_cast<uint8_t>(name_bytes));
  out.padded(delivery.queue, name_bytes);
  write_descriptor(out, delivery.md, delivery.md.Version);
  return bytes;
}

}  // namespace

Result<MessageRequest> read_message_request(ByteReader in) {
  MessageRequest request;
  in.skip(4);  // The version.
  request.handle = in.i32();
  request.received_bytes = in.u32();
  request.room_bytes = in.u32();
  request.max_length = in.i32();
  request.options = in.i32();
  // The client adds "next" to every browse, also to one that starts at the first message.
  if ((request.options & MQGMO_BROWSE_FIRST) != 0) request.options &= ~MQGMO_BROWSE_NEXT;
  request.wait_ms = in.i32();
  request.reads_ahead = (in.u32() & kReadsAheadStatus) != 0;
  const uint32_t flags = in.u32();
  request.for_listener = (flags & kThreadWaitsFlag) == 0;
  request.transaction_allowed = (flags & kTransactionAllowedFlag) != 0;
  request.last_delivery = in.u32();
  if ((flags & kSelectionFollowsFlag) != 0) request.selection = read_selection(in);
  if (!in.ok()) return protocol_error("a request for messages is cut short");
  return request;
}

void append_delivery(std::string& out, SegmentHeader header, const Delivery& delivery,
                     uint32_t transmission_bytes) {
  std::string introduction = delivery_introduction(delivery, header.order);
  std::string_view data = delivery.data;
  const size_t room = (transmission_bytes - header.size() - kDeliveryPrefixBytes) / 4 * 4;
  out.reserve(out.size() + data.size() + introduction.size() +
              (data.size() / room + 2) * (header.size() + kDeliveryPrefixBytes));
  header.type = SegmentType::kAsyncMessage;
  for (uint16_t index = 0; index == 0 || !data.empty(); ++index) {
    const std::string_view part = data.substr(0, room - introduction.size());
    data.remove_prefix(part.size());
    std::string head;
    ByteWriter writer(head, header.order);
    writer.i32(kConsumerFlowVersion);
    writer.i32(delivery.handle);
    writer.u32(delivery.handle_index);
    writer.u32(delivery.conversation_index);
    writer.u32(static_cast<uint32_t>(part.size()));
    writer.u16(index);
    writer.u16(delivery.selection_index);
    writer.bytes(introduction);
    introduction.clear();
    header.flags = (index == 0 ? kFirstFlag : 0) | (data.empty() ? kLastFlag : 0);
    append_segment(out, header, head, part);
  }
}

void append_notification(std::string& out, SegmentHeader header, const Notification& notification) {
  std::string body;
  ByteWriter writer(body, header.order);
  for (const int32_t word :
       {kConsumerFlowVersion, notification.handle, notification.code, notification.value}) {
    writer.i32(word);
  }
  header.type = SegmentType::kNotification;
  header.flags = kWholeFlags;
  append_segment(out, header, body);
}

Result<Notification> read_notification(ByteReader in) {
  in.skip(4);  // The version.
  const Notification notification{in.i32(), in.i32(), in.i32()};
  if (!in.ok()) return protocol_error("a notification is cut short");
  return notification;
}

}  // namespace tenace
