#include "wire/calls.h"

#include <concepts>

#include "wire/call_structures.h"

namespace tenace {
namespace {

enum class Leg : uint8_t { kRequest, kReply };

// The call itself when reading, and a const one when writing.
template <typename T, typename AnyCall>
concept Is = std::same_as<std::remove_const_t<T>, AnyCall>;

constexpr std::string_view kExtrasId = "TNCX";
// The API header's length word counts a segment header of the short kind.
constexpr size_t kCountedHeaderBytes = 28;

template <typename Io>
void transfer_body(Io& io, Is<ConnectCall> auto& call, Leg /*leg*/) {
  constexpr size_t kTagBytes = 128;
  constexpr size_t kShortFcnoBytes = 12 + kTagBytes;
  io.name(call.queue_manager, MQ_Q_MGR_NAME_LENGTH);
  io.name(call.application, MQ_APPL_NAME_LENGTH);
  io.integer(call.application_type);
  io.bytes(call.accounting_token, MQ_ACCOUNTING_TOKEN_LENGTH);
  io.fields(call.call_flags, call.options);
  if constexpr (Io::kReads) {
    const size_t longest = ConnectCall().fcno_length;
    call.fcno_length = io.next_is("FCNO") ? std::min(io.remaining(), longest) : 0;
  }
  if (call.fcno_length == 0 || !io.require(call.fcno_length >= kShortFcnoBytes, MQRC_CNO_ERROR)) return;
  io.identifier("FCNO", MQRC_CNO_ERROR);
  io.fields(call.fcno_version, call.fcno_flags);
  io.bytes(call.tag, kTagBytes);
  size_t rest = call.fcno_length - kShortFcnoBytes;
  if (rest >= kTagBytes) {
    io.bytes(call.returned_tag, kTagBytes);
    rest -= kTagBytes;
  }
  io.unused(rest);
}

template <typename Io>
void transfer_body(Io& io, Is<OpenCall> auto& call, Leg /*leg*/) {
  constexpr int32_t kShortFopaBytes = 28;
  constexpr int32_t kFopaBytes = 84;
  transfer_object(io, call.object);
  io.integer(call.options);
  if constexpr (Io::kReads) call.fopa_version = io.next_is("FOPA") ? 1 : 0;
  if (call.fopa_version == 0) return;
  io.identifier("FOPA", MQRC_OD_ERROR);
  io.integer(call.fopa_version);
  int32_t length = call.fopa_version == 1 ? kShortFopaBytes : kFopaBytes;
  io.integer(length);
  if (!io.require(length >= kShortFopaBytes, MQRC_OD_ERROR)) return;
  io.fields(call.default_persistence, call.default_put_response, call.default_read_ahead,
            call.property_control);
  if constexpr (Io::kReads) {
    io.unused(static_cast<size_t>(length - kShortFopaBytes));
  } else if (length == kFopaBytes) {
    io.name("", MQ_Q_NAME_LENGTH);
    io.unused(8);
  }
}

void transfer_body(auto& io, Is<CloseCall> auto& call, Leg leg) {
  if (leg == Leg::kRequest) io.integer(call.options);
}

template <typename Io>
void transfer_put(Io& io, auto& call, Leg leg) {
  io.descriptor(call.md);
  transfer_put_options(io, call.pmo);
  int32_t length = leg == Leg::kRequest ? static_cast<int32_t>(call.data.size()) : call.data_length;
  io.integer(length);
  if constexpr (Io::kReads) call.data_length = length;
  if (leg == Leg::kRequest && io.require(length >= 0, MQRC_BUFFER_LENGTH_ERROR)) {
    io.data(call.data, static_cast<size_t>(length));
  }
}

void transfer_body(auto& io, Is<PutCall> auto& call, Leg leg) { transfer_put(io, call, leg); }

void transfer_body(auto& io, Is<Put1Call> auto& call, Leg leg) {
  transfer_object(io, call.object);
  transfer_put(io, call, leg);
}

template <typename Io>
void transfer_body(Io& io, Is<GetCall> auto& call, Leg leg) {
  const int32_t room = call.length;
  io.descriptor(call.md);
  transfer_get_options(io, call.gmo);
  io.integer(call.length);
  if (!io.require(call.length >= 0, MQRC_BUFFER_LENGTH_ERROR) || leg == Leg::kRequest) return;
  // No field says how much data there is: it is the message, cut to the buffer, and none after a failure.
  if (!call.failed()) io.data(call.data, static_cast<size_t>(std::min(room, call.length)));
}

void transfer_body(auto& io, Is<RetainedCall> auto& call, Leg /*leg*/) {
  io.integer(call.action);
  io.require(call.action == MQSR_ACTION_PUBLICATION, MQRC_ACTION_ERROR);
  transfer_version(io, call.sro, MQSRO_STRUC_ID, MQSRO_VERSION_1, MQRC_SRO_ERROR);
  io.fields(call.sro.Options, call.sro.NumPubs);
}

// The request of an MQINQ has the counts of the values but not the values.
template <typename Io>
void transfer_attributes(Io& io, auto& call, int32_t& integers, int32_t& characters, bool with_values) {
  auto selectors = static_cast<int32_t>(call.selectors.size());
  io.fields(selectors, integers, characters);
  const bool sound =
      io.require(selectors >= 0, MQRC_SELECTOR_COUNT_ERROR) &&
      io.require(static_cast<size_t>(selectors) <= kMaxSelectors, MQRC_SELECTOR_LIMIT_EXCEEDED) &&
      io.require(integers >= 0, MQRC_INT_ATTR_COUNT_ERROR) &&
      io.require(characters >= 0, MQRC_CHAR_ATTR_LENGTH_ERROR);
  if (!sound) return;
  io.integers(call.selectors, static_cast<size_t>(selectors));
  if (with_values && io.require(static_cast<size_t>(integers) <= kMaxSelectors, MQRC_INT_ATTR_COUNT_ERROR)) {
    io.integers(call.integers, static_cast<size_t>(integers));
    io.bytes(call.characters, static_cast<size_t>(characters));
  }
}

void transfer_attribute_values(auto& io, auto& call) {
  auto integers = static_cast<int32_t>(call.integers.size());
  auto characters = static_cast<int32_t>(call.characters.size());
  transfer_attributes(io, call, integers, characters, true);
}

template <typename Io>
void transfer_body(Io& io, Is<InquireCall> auto& call, Leg leg) {
  if (leg == Leg::kReply) return transfer_attribute_values(io, call);
  int32_t integers = call.integer_room;
  int32_t characters = call.character_room;
  transfer_attributes(io, call, integers, characters, false);
  if constexpr (Io::kReads) {
    call.integer_room = integers;
    call.character_room = characters;
  }
}

void transfer_body(auto& io, Is<SetCall> auto& call, Leg leg) {
  if (leg == Leg::kRequest) transfer_attribute_values(io, call);
}

template <typename AnyCall>
  requires Is<AnyCall, DisconnectCall> || Is<AnyCall, CommitCall> || Is<AnyCall, BackoutCall>
void transfer_body(auto& /*io*/, AnyCall& /*call*/, Leg /*leg*/) {}

void transfer_body(auto& io, Is<SubscribeCall> auto& call, Leg /*leg*/) {
  io.integer(call.subscription);
  io.unused(4);
  transfer_subscription(io, call.descriptor);
}

template <typename Io>
void transfer_strings(Io& io, auto& strings) {
  auto count = static_cast<int32_t>(strings.size());
  io.integer(count);
  if constexpr (Io::kReads) {
    const auto wanted = static_cast<size_t>(count);
    if (!io.require(wanted <= std::min(kMaxControlStrings, io.remaining() / 4), MQRC_DATA_LENGTH_ERROR))
      return;
    strings.resize(wanted);
  }
  for (auto& text : strings) io.counted(text);
}

void transfer_body(auto& io, Is<ControlCall> auto& call, Leg leg) {
  io.counted(leg == Leg::kRequest ? call.verb : call.text);
  transfer_strings(io, leg == Leg::kRequest ? call.args : call.values);
}

template <typename Io>
void transfer_body(Io& io, Is<AwaitCall> auto& call, Leg leg) {
  if (leg == Leg::kReply) return;
  io.integer(call.wait_ms);
  auto count = static_cast<int32_t>(call.gets.size());
  io.integer(count);
  if constexpr (Io::kReads) {
    if (!io.require(call.wait_ms >= 0, MQRC_WAIT_INTERVAL_ERROR)) return;
    if (!io.require(static_cast<size_t>(count) <= kMaxAwaitedGets, MQRC_HANDLE_NOT_AVAILABLE)) return;
    call.gets.resize(static_cast<size_t>(count));
  }
  for (auto& get : call.gets) {
    io.integer(get.handle);
    transfer_body(io, get, leg);
  }
}

template <typename Io>
void transfer_extras(Io& io, auto& extras) {
  io.identifier(kExtrasId, MQRC_DATA_LENGTH_ERROR);
  io.counted(extras.text);
  io.counted(extras.put_by);
  io.counted(extras.properties);
  io.integer(extras.read_ahead);
  int32_t value = extras.persistence ? static_cast<int32_t>(extras.persistence->value) : -1;
  io.integer(value);
  if (!io.require(value >= -1 && value <= 1, MQRC_PERSISTENCE_ERROR) || value == -1) return;
  int32_t decider = extras.persistence ? static_cast<int32_t>(extras.persistence->decider) : 0;
  io.integer(decider);
  if constexpr (Io::kReads) {
    io.require(decider >= 0 && decider <= static_cast<int32_t>(kLastDecider), MQRC_PERSISTENCE_ERROR);
    extras.persistence = ResolvedPersistence{static_cast<Persistence>(value), static_cast<Decider>(decider)};
  }
  io.counted(extras.persistence->name);
  io.require(extras.persistence->name.size() <= MQ_Q_NAME_LENGTH, MQRC_PERSISTENCE_ERROR);
}

void transfer_header(auto& io, auto& call) {
  io.unused(4);  // The length: a hint to IBM's software, which set_call_length() fills in.
  io.fields(call.completion, call.reason, call.handle);
}

void set_call_length(std::string& out, size_t start) {
  const uint32_t length = __builtin_bswap32(static_cast<uint32_t>(kCountedHeaderBytes + out.size() - start));
  bytes_of(length).copy(out.data() + start, sizeof length);
}

template <typename AnyCall>
void append_payload(std::string& bytes, const AnyCall& call, ByteOrder order, Leg leg) {
  const size_t start = bytes.size();
  FieldWriter out(bytes, order);
  transfer_header(out, call);
  transfer_body(out, call, leg);
  out.align();
  if (call.extras) transfer_extras(out, *call.extras);
  out.align();
  set_call_length(bytes, start);
}

template <typename AnyCall>
Status decode_call(const SharedBytes& payload, ByteOrder order, Leg leg, AnyCall& call) {
  FieldReader in(payload, order);
  transfer_header(in, call);
  if (leg == Leg::kReply && call.failed() && in.remaining() == 0) return in.status();
  transfer_body(in, call, leg);
  in.align();
  if (in.next_is(kExtrasId)) transfer_extras(in, call.extras.emplace());
  return in.status();
}

}  // namespace

void CallHeader::set_outcome(int32_t new_completion, Reason new_reason, std::string text) {
  completion = new_completion;
  reason = new_reason;
  if (extras) extras->text = std::move(text);
}

Status CallHeader::status() const {
  if (!failed()) return {};
  return Error{reason, extras ? extras->text : ""};
}

template <typename AnyCall>
void append_request(std::string& out, const AnyCall& call, ByteOrder order) {
  append_payload(out, call, order, Leg::kRequest);
}

template <typename AnyCall>
void append_reply(std::string& out, const AnyCall& call, ByteOrder order) {
  append_payload(out, call, order, Leg::kReply);
}

template <typename AnyCall>
Status decode_request(const SharedBytes& payload, ByteOrder order, AnyCall& fresh) {
  TENACE_TRY(decode_call(payload, order, Leg::kRequest, fresh));
  fresh.completion = MQCC_OK;
  fresh.reason = MQRC_NONE;
  return {};
}

template <typename AnyCall>
Status decode_reply(const SharedBytes& payload, ByteOrder order, AnyCall& call) {
  return decode_call(payload, order, Leg::kReply, call);
}

std::string encode_with_header(const CallHeader& header, std::string_view body, ByteOrder order) {
  std::string payload;
  FieldWriter out(payload, order);
  transfer_header(out, header);
  payload.append(body);
  set_call_length(payload, 0);
  return payload;
}

std::string encode_refusal(Reason reason, ByteOrder order) {
  BareCall bare;
  bare.fail({reason});
  bare.handle = MQHO_UNUSABLE_HOBJ;
  return encode_reply(bare, order);
}

#define TENACE_CALL_CODEC(AnyCall)                                         \
  template void append_request(std::string&, const AnyCall&, ByteOrder);   \
  template void append_reply(std::string&, const AnyCall&, ByteOrder);     \
  template Status decode_request(const SharedBytes&, ByteOrder, AnyCall&); \
  template Status decode_reply(const SharedBytes&, ByteOrder, AnyCall&)

TENACE_CALL_CODEC(ConnectCall);
TENACE_CALL_CODEC(DisconnectCall);
TENACE_CALL_CODEC(OpenCall);
TENACE_CALL_CODEC(CloseCall);
TENACE_CALL_CODEC(PutCall);
TENACE_CALL_CODEC(Put1Call);
TENACE_CALL_CODEC(GetCall);
TENACE_CALL_CODEC(InquireCall);
TENACE_CALL_CODEC(SetCall);
TENACE_CALL_CODEC(CommitCall);
TENACE_CALL_CODEC(BackoutCall);
TENACE_CALL_CODEC(SubscribeCall);
TENACE_CALL_CODEC(ControlCall);
TENACE_CALL_CODEC(AwaitCall);
TENACE_CALL_CODEC(RetainedCall);

}  // namespace tenace
