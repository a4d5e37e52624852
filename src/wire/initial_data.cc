#include "wire/initial_data.h"

#include <algorithm>

#include <fmt/core.h>

namespace tenace {
namespace {

constexpr std::string_view kInitialDataId = "ID  ";
constexpr std::string_view kTenaceProduct = "TNCE";
constexpr size_t kShortestInitialData = 44;
constexpr size_t kLengthFieldEnd = 102;
constexpr size_t kLevel12Bytes = 208;
constexpr size_t kLevel13Bytes = 240;
constexpr size_t kCompressionEntries = 16;
constexpr uint8_t kUnusedEntry = 0xFF;

// A list of algorithms whose only entry is 0, none.
void write_empty_offer(ByteWriter& out, size_t entries, size_t entry_bytes) {
  out.zeros(entry_bytes);
  out.bytes(std::string((entries - 1) * entry_bytes, '\xFF'));
}

std::vector<uint8_t> read_offer(ByteReader& in, size_t entries) {
  std::vector<uint8_t> offer;
  for (size_t i = 0; i < entries; ++i) {
    const uint8_t entry = in.u8();
    if (entry != kUnusedEntry && std::ranges::count(offer, entry) == 0) offer.push_back(entry);
  }
  if (offer.empty()) offer.push_back(MQCOMPRESS_NONE);
  return offer;
}

void write_capabilities(ByteWriter& out, const InitialData& data, int byte) {
  out.u8(static_cast<uint8_t>(data.capabilities >> (8 * byte)));
  out.u8(static_cast<uint8_t>(data.refused >> (8 * byte)));
}

void read_capabilities(ByteReader& in, InitialData& data, int byte) {
  data.capabilities |= uint32_t{in.u8()} << (8 * byte);
  data.refused |= uint32_t{in.u8()} << (8 * byte);
}

}  // namespace

std::string tenace_product_id() {
  std::string id(kTenaceProduct);
  for (std::string_view rest = TENACE_VERSION ".0."; !rest.empty();) {
    const size_t dot = rest.find('.');
    id.append(dot == 1 ? "0" : "").append(rest.substr(0, dot));
    rest.remove_prefix(dot + 1);
  }
  return id;
}

bool InitialData::from_tenace() const { return product.starts_with(kTenaceProduct); }

Compression InitialData::compression() const {
  const auto method = static_cast<Compression>(compressions.front());
  return method == Compression::kFast || method == Compression::kHigh ? method : Compression::kNone;
}

void append_initial_data(std::string& out, SegmentHeader header, const InitialData& data) {
  const size_t size = data.fap_level > 12 ? kLevel13Bytes : kLevel12Bytes;
  std::string body;
  ByteWriter writer(body, header.order);
  writer.bytes(kInitialDataId);
  writer.u8(data.fap_level);
  write_capabilities(writer, data, 0);
  writer.u8(static_cast<uint8_t>(data.changed));
  writer.u16(0);
  writer.u16(data.batch_size);
  writer.u32(data.transmission_bytes);
  writer.u32(data.max_message_bytes);
  writer.u32(data.sequence_wrap);
  writer.padded(data.channel, 20);
  write_capabilities(writer, data, 1);
  writer.u16(data.ccsid);
  writer.padded(data.queue_manager, 48);
  writer.u32(data.heartbeat_s);
  writer.u16(static_cast<uint16_t>(size - kLengthFieldEnd));
  writer.u8(static_cast<uint8_t>(data.changed >> 8));
  writer.u8(0);
  write_empty_offer(writer, 2, 1);  // Header compression.
  for (size_t i = 0; i < kCompressionEntries; ++i)
    writer.u8(i < data.compressions.size() ? data.compressions[i] : kUnusedEntry);
  writer.zeros(6);  // Reserved, and the TLS key reset count.
  writer.u32(data.conversations);
  write_capabilities(writer, data, 2);
  writer.u16(0);
  writer.u32(data.process_id);
  writer.u32(data.thread_id);
  writer.u32(0);  // Trace id.
  writer.padded(data.product, 12);
  writer.padded(data.queue_manager_id, 48);
  write_empty_offer(writer, 10, 2);  // Password protection.
  body.resize(size);
  header.type = SegmentType::kInitialData;
  append_segment(out, header, body);
}

Result<InitialData> read_initial_data(const Segment& segment) {
  if (segment.header.type != SegmentType::kInitialData) {
    return protocol_error(fmt::format("a segment of type {:#04x} came in place of the initial data",
                                      static_cast<uint8_t>(segment.header.type)));
  }
  ByteReader in = segment.reader();
  if (in.remaining() < kShortestInitialData || in.bytes(4) != kInitialDataId) {
    return protocol_error("the initial data is malformed");
  }
  InitialData data;
  data.fap_level = in.u8();
  read_capabilities(in, data, 0);
  data.changed = in.u8();
  in.skip(2);
  data.batch_size = in.u16();
  data.transmission_bytes = in.u32();
  data.max_message_bytes = in.u32();
  data.sequence_wrap = in.u32();
  data.channel = in.padded(20);
  read_capabilities(in, data, 1);
  data.ccsid = in.u16();
  data.queue_manager = in.padded(48);
  data.heartbeat_s = in.u32();
  in.skip(2);
  data.changed |= in.u8() << 8;
  in.skip(1);
  data.asks_header_compression = read_offer(in, 2) != std::vector<uint8_t>{MQCOMPRESS_NONE};
  data.compressions = read_offer(in, kCompressionEntries);
  in.skip(6);
  data.conversations = in.u32();
  read_capabilities(in, data, 2);
  in.skip(2);
  data.process_id = in.u32();
  data.thread_id = in.u32();
  in.skip(4);
  data.product = in.padded(12);
  data.queue_manager_id = in.padded(48);
  if (data.transmission_bytes < kMinTransmissionBytes) {
    return protocol_error(fmt::format("the transmission size {} is below the least of {}",
                                      data.transmission_bytes, kMinTransmissionBytes));
  }
  return data;
}

InitialData negotiate(const InitialData& proposal, const InitialData& own) {
  InitialData answer = own;
  answer.channel = proposal.channel;
  answer.capabilities = proposal.capabilities & own.capabilities;
  answer.refused = proposal.capabilities & ~own.capabilities;
  answer.fap_level = std::min(proposal.fap_level, own.fap_level);
  answer.transmission_bytes = std::min(proposal.transmission_bytes, own.transmission_bytes);
  answer.max_message_bytes = std::min(proposal.max_message_bytes, own.max_message_bytes);
  answer.batch_size = std::min(proposal.batch_size, own.batch_size);
  answer.conversations = std::min(proposal.conversations, own.conversations);
  const bool heartbeats = proposal.heartbeat_s != 0 && own.heartbeat_s != 0;
  answer.heartbeat_s = heartbeats ? std::max(proposal.heartbeat_s, own.heartbeat_s) : 0;
  const auto common = std::ranges::find_first_of(proposal.compressions, own.compressions);
  answer.compressions = {common != proposal.compressions.end() ? *common : uint8_t{MQCOMPRESS_NONE}};
  answer.changed = 0;
  const auto mark = [&](auto field, uint16_t bit) {
    answer.changed |= answer.*field != proposal.*field ? bit : 0;
  };
  mark(&InitialData::fap_level, kFapLevelChanged);
  mark(&InitialData::transmission_bytes, kTransmissionSizeChanged);
  mark(&InitialData::max_message_bytes, kMessageSizeChanged);
  mark(&InitialData::batch_size, kBatchSizeChanged);
  mark(&InitialData::sequence_wrap, kSequenceWrapChanged);
  mark(&InitialData::heartbeat_s, kHeartbeatChanged);
  mark(&InitialData::asks_header_compression, kHeaderCompressionChanged);
  mark(&InitialData::compressions, kCompressionChanged);
  return answer;
}

bool is_counter_proposal(const InitialData& answer) { return answer.changed != 0 || answer.refused != 0; }

InitialData adopt(const InitialData& proposal, const InitialData& answer) {
  InitialData adopted = proposal;
  adopted.capabilities &= ~answer.refused;
  adopted.fap_level = std::min(proposal.fap_level, answer.fap_level);
  adopted.transmission_bytes = std::min(proposal.transmission_bytes, answer.transmission_bytes);
  adopted.max_message_bytes = std::min(proposal.max_message_bytes, answer.max_message_bytes);
  adopted.batch_size = std::min(proposal.batch_size, answer.batch_size);
  adopted.conversations = std::min(proposal.conversations, answer.conversations);
  adopted.heartbeat_s = answer.heartbeat_s;
  adopted.compressions = answer.compressions;
  return adopted;
}

}  // namespace tenace
