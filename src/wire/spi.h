#pragma once

#include <string>
#include <variant>

#include "wire/calls.h"

// The private verbs that IBM's Java client sends as SPI calls, and its MQSTAT. Only the server's side is
// here.
namespace tenace {

struct SpiHeader : CallHeader {
  std::string preamble;  // The verb, its version and the in/out block, which the reply echoes.
};

// Which verbs the server has.
struct SpiQuery : SpiHeader {};

struct SpiOpen : SpiHeader {
  OpenCall open;  // Its CallHeader plays no part.
  int32_t block_version = 0;
  int32_t options_version = 0;
  int32_t private_options = 0;

  bool saves_context() const { return (private_options & 0x07) != 0; }
};

struct SpiSubscribe : SpiHeader {
  SubscribeCall subscribe;    // Of its CallHeader only the handle plays a part.
  std::string private_block;  // Echoed.
  bool shared = false;        // A JMS shared subscription.
  // A connection consumer's sessions ask only for the queue of the subscription with this id.
  std::string destination_of;

  void describe(std::string_view subscription_id, std::string_view destination_queue);
};

// Message ids for asynchronous puts: the client counts up in the last four bytes of `first_id`.
struct SpiReserve : SpiHeader {
  uint32_t count = 0;
  std::string first_id;
};

// Ends the waiting get of a connection with `wake_reason`.
struct SpiNotify : SpiHeader {
  Reason wake_reason = MQRC_NONE;
  std::string connection_id;
};

// A put with a delivery delay.
struct SpiPut : SpiHeader {
  PutCall put;  // Of its CallHeader only the handle plays a part.
  int64_t delay_ms = 0;
};

using SpiCall = std::variant<SpiQuery, SpiPut, SpiOpen, SpiSubscribe, SpiReserve, SpiNotify>;

// Fails with 2298 for any other verb, and as decode_request() does if the payload is malformed.
Result<SpiCall> decode_spi_request(const SharedBytes& payload, ByteOrder order);
std::string encode_reply(const SpiQuery& call, ByteOrder order);
std::string encode_reply(const SpiPut& call, ByteOrder order);
std::string encode_reply(const SpiOpen& call, ByteOrder order);
std::string encode_reply(const SpiSubscribe& call, ByteOrder order);
std::string encode_reply(const SpiReserve& call, ByteOrder order);
std::string encode_reply(const SpiNotify& call, ByteOrder order);

// As encode_reply(), but without padding after the data, which IBM's client would take for a part of it.
std::string encode_unpadded_reply(const GetCall& call, ByteOrder order);

// MQSTAT.
struct StatCall : CallHeader {
  int32_t type = MQSTAT_TYPE_ASYNC_ERROR;
  MQSTS sts = {MQSTS_DEFAULT};  // Only the fields of version 1 travel with values.
};
Result<StatCall> decode_stat_request(const SharedBytes& payload, ByteOrder order);
std::string encode_reply(const StatCall& call, ByteOrder order);

}  // namespace tenace
