#include "message/pcf.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/byte_io.h"
#include "message/descriptor.h"

namespace tenace {
namespace {

// Every parameter is Type, StrucLength and Parameter, then those of these fields that its layout has:
// Operator, CodedCharSetId, Count, StringLength, and the values.
struct PcfLayout {
  enum Holds { kInteger, kInteger64, kText, kBytes };
  int32_t type;
  Holds holds;
  Reason length_error;
  bool list = false;
  bool filter = false;
  int32_t since_version = MQCFH_VERSION_1;

  bool holds_strings() const { return holds == kText || holds == kBytes; }
};

constexpr PcfLayout kPcfLayouts[] = {
    {MQCFT_INTEGER, PcfLayout::kInteger, MQRCCF_CFIN_LENGTH_ERROR},
    {MQCFT_STRING, PcfLayout::kText, MQRCCF_CFST_LENGTH_ERROR},
    {MQCFT_INTEGER_LIST, PcfLayout::kInteger, MQRCCF_CFIL_LENGTH_ERROR, true},
    {MQCFT_STRING_LIST, PcfLayout::kText, MQRCCF_CFSL_LENGTH_ERROR, true},
    {MQCFT_BYTE_STRING, PcfLayout::kBytes, MQRCCF_CFBS_LENGTH_ERROR, false, false, MQCFH_VERSION_2},
    {MQCFT_INTEGER_FILTER, PcfLayout::kInteger, MQRCCF_CFIF_LENGTH_ERROR, false, true, MQCFH_VERSION_3},
    {MQCFT_STRING_FILTER, PcfLayout::kText, MQRCCF_CFSF_LENGTH_ERROR, false, true, MQCFH_VERSION_3},
    {MQCFT_BYTE_STRING_FILTER, PcfLayout::kBytes, MQRCCF_CFBF_LENGTH_ERROR, false, true, MQCFH_VERSION_3},
    {MQCFT_GROUP, PcfLayout::kInteger, MQRCCF_CFGR_LENGTH_ERROR, false, false, MQCFH_VERSION_3},
    {MQCFT_INTEGER64, PcfLayout::kInteger64, MQRCCF_CFIN_LENGTH_ERROR, false, false, MQCFH_VERSION_3},
    {MQCFT_INTEGER64_LIST, PcfLayout::kInteger64, MQRCCF_CFIL_LENGTH_ERROR, true, false, MQCFH_VERSION_3},
};
constexpr size_t kPcfPrefixBytes = 8;  // Type and StrucLength.

const PcfLayout* find_pcf_layout(int32_t type) {
  const auto* found = std::ranges::find(kPcfLayouts, type, &PcfLayout::type);
  return found == std::end(kPcfLayouts) ? nullptr : found;
}

std::string pcf_parameter_body(const PcfLayout& layout, const PcfParameter& parameter) {
  std::string body;
  ByteWriter out(body, byte_order_of(MQENC_NATIVE));
  out.i32(parameter.selector);
  if (layout.filter) out.i32(parameter.comparison);
  if (layout.holds == PcfLayout::kText) out.i32(MQCCSI_DEFAULT);
  if (layout.list) out.u32(static_cast<uint32_t>(parameter.numbers.size() + parameter.strings.size()));
  if (layout.type == MQCFT_INTEGER64) out.i32(0);
  for (const int64_t number : parameter.numbers) {
    layout.holds == PcfLayout::kInteger ? out.i32(static_cast<int32_t>(number)) : out.i64(number);
  }
  if (layout.holds_strings()) {
    // A reader bounds a list by its bytes, so a list of empty strings is written as blanks.
    size_t width = parameter.strings.size() > 1 ? 1 : 0;
    for (const std::string& text : parameter.strings) width = std::max(width, text.size());
    out.u32(static_cast<uint32_t>(width));
    for (const std::string& text : parameter.strings) out.padded(text, width);
    out.zeros(-body.size() % 4);
  }
  return body;
}

Status read_pcf_values(ByteReader& in, const PcfLayout& layout, Charset charset, PcfParameter& parameter) {
  const auto malformed = [&] {
    return Error{layout.length_error,
                 fmt::format("Parameter {} does not fit its StrucLength.", parameter.selector)};
  };
  parameter.selector = in.i32();
  if (layout.filter) parameter.comparison = in.i32();
  if (const int32_t own = layout.holds == PcfLayout::kText ? in.i32() : 0; own != MQCCSI_DEFAULT)
    charset.ccsid = own;
  const size_t count = layout.list ? in.u32() : 1;
  if (layout.type == MQCFT_INTEGER64) in.skip(4);
  const size_t width = layout.holds_strings() ? in.u32() : layout.holds == PcfLayout::kInteger ? 4 : 8;
  if (!in.ok() || count > std::min(kMaxPcfListItems, in.remaining() + 1) || count * width > in.remaining())
    return malformed();

  for (size_t i = 0; i < count; ++i) {
    if (!layout.holds_strings()) {
      parameter.numbers.push_back(width == 4 ? in.i32() : in.i64());
    } else if (layout.holds == PcfLayout::kBytes || charset.ccsid == kUtf8Ccsid) {
      parameter.strings.emplace_back(in.bytes(width));
    } else {
      Result<std::string> text = convert_text(in.bytes(width), charset, {});
      if (!text.ok()) return Error{MQRCCF_CCSID_ERROR, text.error().text};
      parameter.strings.push_back(std::move(*text));
    }
  }
  return layout.holds_strings() || in.remaining() == 0 ? Status() : malformed();
}

Status read_pcf_parameter(ByteReader& in, Charset charset, PcfParameter& parameter) {
  parameter.type = in.i32();
  const size_t length = in.u32();
  if (!in.ok()) return Error{MQRCCF_MSG_LENGTH_ERROR, "The message ends before its last parameter."};
  const PcfLayout* layout = find_pcf_layout(parameter.type);
  if (!layout)
    return Error{MQRCCF_STRUCTURE_TYPE_ERROR, fmt::format("{} is no type of parameter.", parameter.type)};
  if (length < kPcfPrefixBytes || length % 4 != 0 || length - kPcfPrefixBytes > in.remaining()) {
    return Error{layout->length_error, fmt::format("A parameter has the StrucLength {}.", length)};
  }
  ByteReader body(in.bytes(length - kPcfPrefixBytes), in.order());
  return read_pcf_values(body, *layout, charset, parameter);
}

size_t group_members(const PcfParameter& parameter) {
  return parameter.type == MQCFT_GROUP ? static_cast<uint32_t>(parameter.numbers.front()) : 0;
}

}  // namespace

PcfParameter PcfParameter::text(int32_t selector, std::string value, size_t width) {
  value.resize(std::max(width, value.size()), ' ');
  return {MQCFT_STRING, selector, {}, {std::move(value)}};
}

const PcfParameter* PcfMessage::find(int32_t selector) const {
  const auto found = std::ranges::find(parameters, selector, &PcfParameter::selector);
  return found == parameters.end() ? nullptr : &*found;
}

std::string encode_pcf(const PcfMessage& message) {
  int32_t version = message.version;
  size_t outer_count = message.parameters.size();
  for (const PcfParameter& parameter : message.parameters) {
    version = std::max(version, find_pcf_layout(parameter.type)->since_version);
    outer_count -= group_members(parameter);
  }
  std::string bytes;
  ByteWriter out(bytes, byte_order_of(MQENC_NATIVE));
  for (const int32_t field :
       {message.type, int32_t{MQCFH_STRUC_LENGTH}, version, message.command, message.sequence,
        message.control, message.completion, message.reason, static_cast<int32_t>(outer_count)}) {
    out.i32(field);
  }
  for (const PcfParameter& parameter : message.parameters) {
    const std::string body = pcf_parameter_body(*find_pcf_layout(parameter.type), parameter);
    out.i32(parameter.type);
    out.u32(static_cast<uint32_t>(kPcfPrefixBytes + body.size()));
    out.bytes(body);
  }
  return bytes;
}

Status decode_pcf(std::string_view data, Charset charset, PcfMessage& message) {
  ByteReader in(data, byte_order_of(charset.encoding));
  message.type = in.i32();
  const int32_t length = in.i32();
  for (int32_t* field : {&message.version, &message.command, &message.sequence, &message.control,
                         &message.completion, &message.reason}) {
    *field = in.i32();
  }
  size_t count = in.u32();
  if (!in.ok()) return Error{MQRCCF_MSG_LENGTH_ERROR, "The message is shorter than an MQCFH."};
  if (length != MQCFH_STRUC_LENGTH) return Error{MQRCCF_CFH_LENGTH_ERROR, "MQCFH.StrucLength is wrong."};
  if (message.version < MQCFH_VERSION_1 || message.version > MQCFH_VERSION_3) {
    return Error{MQRCCF_CFH_VERSION_ERROR, "MQCFH.Version is not 1, 2 or 3."};
  }
  while (message.parameters.size() < count) {
    if (count > kMaxPcfParameters) {
      return Error{MQRCCF_CFH_PARM_COUNT_ERROR,
                   fmt::format("A message may have {} parameters.", kMaxPcfParameters)};
    }
    PcfParameter parameter;
    TENACE_TRY(read_pcf_parameter(in, charset, parameter));
    count += group_members(parameter);
    message.parameters.push_back(std::move(parameter));
  }
  if (in.remaining() > 0)
    return Error{MQRCCF_MSG_LENGTH_ERROR, "The message goes on after its last parameter."};
  return {};
}

}  // namespace tenace
