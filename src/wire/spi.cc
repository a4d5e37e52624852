#include "wire/spi.h"

#include <fmt/core.h>

#include "wire/call_structures.h"

namespace tenace {
namespace {

enum SpiVerb : int32_t {
  kSpiQuery = 1,
  kSpiPut = 2,
  kSpiReserve = 6,
  kSpiSubscribe = 7,
  kSpiNotify = 11,
  kSpiOpen = 12
};

// An earlier version of the input block has no place for the delay.
constexpr int32_t kDelayedPutVersion = 3;

struct SpiOffer {
  int32_t verb;
  int32_t in_out_version;
  int32_t input_version;
  int32_t output_version;
};
constexpr SpiOffer kSpiOffers[] = {{kSpiQuery, 1, 1, 1},   {kSpiPut, 1, kDelayedPutVersion, 1},
                                   {kSpiReserve, 1, 1, 1}, {kSpiSubscribe, 1, 1, 1},
                                   {kSpiNotify, 1, 1, 1},  {kSpiOpen, 1, 2, 2}};

constexpr uint32_t kSharedSubscriptionOptions = 0x50;
constexpr uint32_t kDestinationOnlyOption = 0x20000;
// In the private block of a subscription.
constexpr size_t kSubscriptionIdOffset = 32;
constexpr size_t kDestinationQueueOffset = 112;
constexpr size_t kApiHeaderBytes = 16;
constexpr size_t kSpiPreambleBytes = 24;
constexpr size_t kSpiBlockHeaderBytes = 12;

// The API header, the preamble and one output block around `contents`.
std::string spi_reply(const SpiHeader& call, ByteOrder order, std::string_view block_id, int32_t version,
                      std::string_view contents) {
  std::string body = call.preamble;
  ByteWriter out(body, order);
  out.bytes(block_id);
  out.i32(version);
  out.u32(static_cast<uint32_t>(kSpiBlockHeaderBytes + contents.size()));
  out.bytes(contents);
  return encode_with_header(call, body, order);
}

template <typename Io>
void transfer_open_options(Io& io, auto& call) {
  io.identifier("LPOO", MQRC_OPTIONS_ERROR);
  io.fields(call.options_version, call.open.options, call.private_options, call.open.default_persistence,
            call.open.default_put_response, call.open.default_read_ahead, call.open.property_control);
}

void read_spi_open(FieldReader& in, SpiOpen& call) {
  constexpr int32_t kOptionsVersion = 3;
  transfer_open_options(in, call);
  in.require(call.options_version == kOptionsVersion, MQRC_FUNCTION_NOT_SUPPORTED);
  in.unused(MQ_Q_NAME_LENGTH + 8);
  transfer_object(in, call.open.object);
}

void read_spi_put(FieldReader& in, SpiPut& call) {
  in.descriptor(call.put.md);
  transfer_put_options(in, call.put.pmo);
  in.identifier("SPPI", MQRC_PMO_ERROR);
  int32_t version = 0;
  int32_t length = 0;
  int32_t high = 0;
  int32_t low = 0;
  in.integer(version);
  if (!in.require(version == kDelayedPutVersion, MQRC_FUNCTION_NOT_SUPPORTED)) return;
  in.unused(8);  // The block's length, and options.
  in.integer(length);
  in.unused(4);
  in.integer(high);
  in.integer(low);
  if (!in.require(length >= 0, MQRC_BUFFER_LENGTH_ERROR) || !in.require(high >= 0, MQRC_PMO_ERROR)) return;
  call.delay_ms = int64_t{high} << 32 | static_cast<uint32_t>(low);
  in.data(call.put.data, static_cast<size_t>(length));
}

void transfer_spi_subscription(auto& io, auto& call) {
  constexpr size_t kPrivateBlockBytes = 196;
  io.integer(call.subscribe.subscription);
  io.bytes(call.private_block, kPrivateBlockBytes);
  transfer_subscription(io, call.subscribe.descriptor);
}

template <typename Io>
void transfer_stat(Io& io, auto& call) {
  auto& sts = call.sts;
  io.integer(call.type);
  transfer_version(io, sts, MQSTS_STRUC_ID, MQSTS_VERSION_2, MQRC_STS_ERROR);
  io.fields(sts.CompCode, sts.Reason, sts.PutSuccessCount, sts.PutWarningCount, sts.PutFailureCount,
            sts.ObjectType, sts.ObjectName, sts.ObjectQMgrName, sts.ResolvedObjectName, sts.ResolvedQMgrName);
  if (sts.Version >= MQSTS_VERSION_2) io.unused(2 * 20 + 8);  // Two MQCHARV and two sets of options.
}

}  // namespace

void SpiSubscribe::describe(std::string_view subscription_id, std::string_view destination_queue) {
  subscription_id.copy(private_block.data() + kSubscriptionIdOffset, MQ_CORREL_ID_LENGTH);
  destination_queue.copy(private_block.data() + kDestinationQueueOffset, MQ_Q_NAME_LENGTH);
}

Result<SpiCall> decode_spi_request(const SharedBytes& payload, ByteOrder order) {
  FieldReader in(payload, order);
  SpiHeader header;
  in.unused(kApiHeaderBytes - 4);
  in.integer(header.handle);
  in.bytes(header.preamble, kSpiPreambleBytes);
  const int32_t verb = ByteReader(header.preamble, order).i32();
  int32_t version = 0;
  if (verb != kSpiPut) {
    in.unused(4);
    in.integer(version);
    in.unused(4);
  }
  TENACE_TRY(in.status());
  SpiCall call = SpiQuery{header};
  if (verb == kSpiPut) {
    SpiPut& spi = call.emplace<SpiPut>(SpiPut{header});
    spi.put.handle = header.handle;
    read_spi_put(in, spi);
  } else if (verb == kSpiOpen) {
    read_spi_open(in, call.emplace<SpiOpen>(SpiOpen{header, {}, version}));
  } else if (verb == kSpiSubscribe) {
    SpiSubscribe& spi = call.emplace<SpiSubscribe>(SpiSubscribe{header});
    spi.subscribe.handle = header.handle;
    transfer_spi_subscription(in, spi);
    ByteReader options(spi.private_block, order);
    options.skip(8);
    const uint32_t private_options = options.u32();
    spi.shared = (private_options & kSharedSubscriptionOptions) != 0;
    options.skip(kSubscriptionIdOffset - options.position());
    if ((private_options & kDestinationOnlyOption) != 0)
      spi.destination_of = options.bytes(MQ_CORREL_ID_LENGTH);
  } else if (verb == kSpiReserve) {
    int32_t id_bytes = 0;
    int32_t count = 0;
    in.integer(id_bytes);
    in.integer(count);
    in.require(id_bytes == MQ_MSG_ID_LENGTH && count > 0, MQRC_FUNCTION_NOT_SUPPORTED);
    call = SpiReserve{header, static_cast<uint32_t>(count)};
  } else if (verb == kSpiNotify) {
    SpiNotify& notify = call.emplace<SpiNotify>(SpiNotify{header});
    in.unused(4);  // Options.
    in.integer(notify.wake_reason);
    in.bytes(notify.connection_id, MQ_CONNECTION_ID_LENGTH);
  } else if (verb != kSpiQuery) {
    return Error{MQRC_FUNCTION_NOT_SUPPORTED, fmt::format("the SPI verb {} is not supported", verb)};
  }
  TENACE_TRY(in.status());
  return call;
}

std::string encode_reply(const SpiQuery& call, ByteOrder order) {
  std::string contents;
  ByteWriter out(contents, order);
  out.u32(std::size(kSpiOffers));
  for (const SpiOffer& offer : kSpiOffers) {
    for (const int32_t word :
         {offer.verb, offer.in_out_version, offer.input_version, offer.output_version, 1}) {
      out.i32(word);
    }
  }
  return spi_reply(call, order, "SPQO", 1, contents);
}

std::string encode_reply(const SpiPut& call, ByteOrder order) {
  SpiHeader header = call;
  FieldWriter out(header.preamble, order);
  out.descriptor(call.put.md);
  transfer_put_options(out, call.put.pmo);
  return spi_reply(header, order, "SPPO", 1, "");
}

std::string encode_reply(const SpiOpen& call, ByteOrder order) {
  std::string contents;
  FieldWriter out(contents, order);
  transfer_open_options(out, call);
  // No message security policy: neither its error queue, nor its offset and length.
  out.name("", MQ_Q_NAME_LENGTH);
  out.unused(8);
  transfer_object(out, call.open.object);
  return spi_reply(call, order, "SPOO", call.block_version, contents);
}

std::string encode_reply(const SpiSubscribe& call, ByteOrder order) {
  std::string contents;
  FieldWriter out(contents, order);
  transfer_spi_subscription(out, call);
  return spi_reply(call, order, "SPBO", 1, contents);
}

std::string encode_reply(const SpiReserve& call, ByteOrder order) {
  constexpr int32_t kCounterPosition = MQ_MSG_ID_LENGTH - 3;  // Counted from 1.
  std::string contents;
  ByteWriter out(contents, order);
  out.u32(call.count);
  out.i32(kCounterPosition);
  out.bytes(call.first_id);
  return spi_reply(call, order, "SPRO", 1, contents);
}

std::string encode_reply(const SpiNotify& call, ByteOrder order) {
  return spi_reply(call, order, "SPNO", 1, "");
}

std::string encode_unpadded_reply(const GetCall& call, ByteOrder order) {
  const std::string padded = encode_reply(call, order);
  std::string_view body = std::string_view(padded).substr(kApiHeaderBytes);
  body.remove_suffix(-call.data.size() % 4);
  return encode_with_header(call, body, order);
}

Result<StatCall> decode_stat_request(const SharedBytes& payload, ByteOrder order) {
  FieldReader in(payload, order);
  StatCall call;
  in.unused(kApiHeaderBytes);
  transfer_stat(in, call);
  TENACE_TRY(in.status());
  return call;
}

std::string encode_reply(const StatCall& call, ByteOrder order) {
  std::string body;
  FieldWriter out(body, order);
  transfer_stat(out, call);
  return encode_with_header(call, body, order);
}

}  // namespace tenace
