#include "message/convert.h"

#include <algorithm>
#include <charconv>
#include <cstddef>

#include <cmqcfc.h>

#include "base/text.h"

namespace tenace {
namespace {

// A structure's fields: i is an integer, cN is N characters, bN is N raw bytes, and f is the Encoding,
// CodedCharSetId and Format that describe what follows.
constexpr std::pair<std::string_view, std::string_view> kHeaderLayouts[] = {
    {"MQDEAD", "c4 i i c48 c48 f i c28 c8 c8"},
    {"MQXMIT", "c4 i c48 c48 c4 i i i i i f i i b24 b24 i c48 c48 c12 b32 c32 i c28 c8 c8 c4"},
    {"MQHMDE", "c4 i i f i b24 i i i i"},
    {"MQHWIH", "c4 i i f i c32 c8 b16 c32"},
    {"MQHRF", "c4 i i f i"},
    {"MQHEPCF", "c4 i i f i"},
};
// The headers of the CICS and IMS bridges, after their first 28 bytes. What follows them has their own
// character set and encoding.
constexpr std::string_view kCicsLayout =
    "i i i i i i i i i i i i b8 c4 c4 c8 c8 c8 c4 c4 c4 c4 c4 c4 c4 c4 c8 c8";
constexpr std::string_view kCicsVersion2Layout = "i i i i";
constexpr std::string_view kImsLayout = "i c8 c8 c8 c8 b16 c1 c1 c1 c1";
constexpr std::string_view kTriggerLayout = "c4 i c48 c48 c64 i c256 c128 c128";

Error unconvertible(const std::string& text) { return {MQRC_FORMAT_ERROR, text}; }

// Copies fields from one character set and byte order into another.
class FieldConverter {
 public:
  FieldConverter(std::string_view from_bytes, Charset from, std::string& to_bytes, Charset to)
      : in_(from_bytes, byte_order_of(from.encoding)),
        out_(to_bytes, byte_order_of(to.encoding)),
        from_(from),
        to_(to) {}

  ByteReader& in() { return in_; }
  ByteWriter& out() { return out_; }
  Status status() const {
    return in_.ok() ? status_ : unconvertible("the message is shorter than its format says");
  }

  int32_t integer() {
    const int32_t value = in_.i32();
    out_.i32(value);
    return value;
  }

  std::string take_text(size_t width, int32_t own_ccsid = MQCCSI_DEFAULT) {
    const Charset source = own_ccsid == MQCCSI_DEFAULT ? from_ : Charset{own_ccsid, from_.encoding};
    return checked(convert_text(in_.bytes(width), source, to_));
  }

  void put_field(std::string text, size_t width) {
    const char blank = is_ebcdic(to_.ccsid) ? '\x40' : ' ';
    const std::string_view meant = std::string_view(text).substr(0, text.find('\0'));
    if (meant.find_first_not_of(blank, width) != meant.npos) {
      status_ =
          Error{MQRC_CONVERTED_STRING_TOO_BIG, "a field of fixed width is too narrow for its converted text"};
    }
    text.resize(width, blank);
    out_.bytes(text);
  }

  void fields(std::string_view layout, const DataFormat& next = {}) {
    for (size_t at = 0; at < layout.size(); at = std::min(layout.find(' ', at), layout.size()) + 1) {
      size_t width = 0;
      std::from_chars(layout.data() + at + 1, layout.data() + layout.size(), width);
      if (layout[at] == 'i') integer();
      if (layout[at] == 'b') out_.bytes(in_.bytes(width));
      if (layout[at] == 'c') put_field(take_text(width), width);
      if (layout[at] == 'f') {
        in_.skip(16);
        out_.i32(next.encoding);
        out_.i32(next.ccsid);
        put_field(checked(convert_text(next.name, {}, to_)), MQ_FORMAT_LENGTH);
      }
    }
  }

 private:
  std::string checked(Result<std::string> text) {
    if (!text.ok()) status_ = text.error();
    return text.ok() ? std::move(*text) : "";
  }

  ByteReader in_;
  ByteWriter out_;
  Charset from_;
  Charset to_;
  Status status_;
};

void convert_pcf_strings(FieldConverter& fields, bool is_list) {
  ByteReader& in = fields.in();
  const int32_t ccsid = in.i32();
  const uint32_t count = is_list ? in.u32() : 1;
  const uint32_t width = in.u32();
  std::vector<std::string> items;
  size_t new_width = 0;
  while (items.size() < count && width > 0 && in.ok()) {
    new_width = std::max(new_width, items.emplace_back(fields.take_text(width, ccsid)).size());
  }
  fields.out().i32(MQCCSI_DEFAULT);
  if (is_list) fields.out().u32(count);
  fields.out().u32(static_cast<uint32_t>(new_width));
  for (std::string& item : items) fields.put_field(std::move(item), new_width);
}

// What follows a parameter's Type and StrucLength.
Status convert_pcf_parameter(int32_t type, FieldConverter& fields) {
  fields.integer();
  if (type == MQCFT_STRING_FILTER || type == MQCFT_BYTE_STRING_FILTER) fields.integer();
  if (type == MQCFT_STRING || type == MQCFT_STRING_FILTER || type == MQCFT_STRING_LIST) {
    convert_pcf_strings(fields, type == MQCFT_STRING_LIST);
  } else if (type == MQCFT_BYTE_STRING || type == MQCFT_BYTE_STRING_FILTER) {
    fields.integer();
    fields.out().bytes(fields.in().rest());
  } else if (type == MQCFT_INTEGER64 || type == MQCFT_INTEGER64_LIST) {
    fields.integer();
    while (fields.in().remaining() > 0) fields.out().u64(fields.in().u64());
  } else if (type == MQCFT_INTEGER || type == MQCFT_INTEGER_LIST || type == MQCFT_INTEGER_FILTER ||
             type == MQCFT_GROUP) {
    while (fields.in().remaining() > 0) fields.integer();
  } else {
    return unconvertible(std::to_string(type) + " is no type of PCF parameter");
  }
  return fields.status();
}

Result<std::string> convert_pcf(std::string_view data, Charset from, Charset to) {
  std::string converted;
  FieldConverter message(data, from, converted, to);
  message.fields("i i i i i i i i i");
  while (message.in().remaining() > 0) {
    const int32_t type = message.integer();
    std::string parameter;
    FieldConverter fields(message.in().bytes(size_t{message.in().u32()} - 8), from, parameter, to);
    TENACE_TRY(convert_pcf_parameter(type, fields));
    parameter.resize((parameter.size() + 3) / 4 * 4);
    message.out().u32(static_cast<uint32_t>(parameter.size() + 8));
    message.out().bytes(parameter);
  }
  TENACE_TRY(message.status());
  return converted;
}

// Structures have fields of fixed width in bytes, so they are only in pages whose blank is one byte.
Charset for_structures(Charset target) {
  const Result<std::string> blank = convert_text(" ", {}, target);
  return blank.ok() && blank->size() != 1 ? Charset{kUtf8Ccsid, target.encoding} : target;
}

Charset charset_for(const std::string& format, Charset target) {
  return format == unpadded(MQFMT_STRING) ? target : for_structures(target);
}

// What follows the fixed fields of a header, within its StrucLength.
Result<std::string> convert_header_tail(const DataFormat& format, std::string_view tail, Charset to) {
  const Charset from{format.ccsid, format.encoding};
  if (format.name == unpadded(MQFMT_EMBEDDED_PCF)) return convert_pcf(tail, from, to);
  if (format.name != unpadded(MQFMT_RF_HEADER_1)) return std::string(tail);
  TENACE_ASSIGN(std::string pairs, convert_text(tail, from, to));
  pairs.resize((pairs.size() + 3) / 4 * 4, is_ebcdic(to.ccsid) ? '\x40' : ' ');
  return pairs;
}

void set_structure_length(std::string& header, int32_t encoding) {
  std::string length;
  ByteWriter(length, byte_order_of(encoding)).u32(static_cast<uint32_t>(header.size()));
  header.replace(offsetof(MQRFH, StrucLength), length.size(), length);
}

Result<std::string> convert_header(const DataFormat& format, std::string_view header, const DataFormat& next,
                                   Charset to) {
  std::string converted;
  if (format.name == unpadded(MQFMT_RF_HEADER_2)) {
    // Its folders stay in Unicode whatever the message's CCSID is.
    TENACE_ASSIGN(const std::vector<std::string> folders, read_rfh2_folders(format, header));
    const std::string plain = write_rfh2(folders, next, to.encoding);
    FieldConverter fields(plain, {kUtf8Ccsid, to.encoding}, converted, to);
    fields.fields("c4 i i f", next);
    TENACE_TRY(fields.status());
    return converted.append(fields.in().rest());
  }
  for (const auto& [name, layout] : kHeaderLayouts) {
    if (name != format.name) continue;
    FieldConverter fields(header, {format.ccsid, format.encoding}, converted, to);
    fields.fields(layout, next);
    TENACE_TRY(fields.status());
    TENACE_ASSIGN(const std::string tail, convert_header_tail(format, fields.in().rest(), to));
    converted += tail;
    if (converted.size() != header.size()) set_structure_length(converted, to.encoding);
    return converted;
  }
  return unconvertible("headers of format '" + format.name + "' are not converted");
}

// Each string follows two bytes of length, which count themselves, and two of flags.
Result<std::string> convert_ims_strings(std::string_view data, Charset from, Charset to) {
  constexpr size_t kPrefixBytes = 4;
  std::string converted;
  FieldConverter fields(data, from, converted, to);
  while (fields.in().remaining() > 0) {
    const size_t length = fields.in().u16();
    const std::string_view flags = fields.in().bytes(2);
    const std::string text = fields.take_text(length - kPrefixBytes);
    if (text.size() + kPrefixBytes > INT16_MAX)
      return Error{MQRC_CONVERTED_STRING_TOO_BIG, "a converted IMS string is too long for its length field"};
    fields.out().u16(static_cast<uint16_t>(text.size() + kPrefixBytes));
    fields.out().bytes(flags);
    fields.out().bytes(text);
  }
  TENACE_TRY(fields.status());
  return converted;
}

Result<std::string> convert_plain_data(const DataFormat& format, std::string_view data, Charset to) {
  const Charset from{format.ccsid, format.encoding};
  if (data.empty()) return std::string();
  const auto is = [&](std::string_view name) { return format.name == unpadded(name); };
  if (is(MQFMT_STRING) || is(MQFMT_COMMAND_1) || is(MQFMT_COMMAND_2))
    return convert_whole_text(data, from, to);
  if (is(MQFMT_ADMIN) || is(MQFMT_EVENT) || is(MQFMT_PCF)) return convert_pcf(data, from, to);
  if (is(MQFMT_IMS_VAR_STRING)) return convert_ims_strings(data, from, to);
  if (!is(MQFMT_TRIGGER)) return unconvertible("data of format '" + format.name + "' is not converted");
  std::string converted;
  FieldConverter fields(data, from, converted, to);
  fields.fields(kTriggerLayout);
  TENACE_TRY(fields.status());
  return converted.append(fields.in().rest());
}

Result<std::string> convert_data(const DataFormat& format, std::string_view data, Charset to) {
  if (data.empty() || (format.ccsid == to.ccsid && format.encoding == to.encoding)) return std::string(data);
  const bool is_cics = format.name == unpadded(MQFMT_CICS);
  if (!is_cics && format.name != unpadded(MQFMT_IMS)) return convert_plain_data(format, data, to);
  std::string converted;
  FieldConverter fields(data, {format.ccsid, format.encoding}, converted, to);
  fields.fields("c4");
  const int32_t version = fields.integer();
  fields.fields("i i i c8");
  fields.fields(is_cics ? kCicsLayout : kImsLayout);
  if (is_cics && version >= MQCIH_VERSION_2) fields.fields(kCicsVersion2Layout);
  TENACE_TRY(fields.status());
  const DataFormat next{header_text(data.substr(offsetof(MQCIH, Format), MQ_FORMAT_LENGTH), format.ccsid),
                        format.encoding, format.ccsid};
  TENACE_ASSIGN(const std::string rest, convert_plain_data(next, fields.in().rest(), to));
  return converted + rest;
}

}  // namespace

Result<Content> convert_content(const Content& content, Charset target) {
  const auto converted_format = [&](const DataFormat& format) {
    return DataFormat{format.name, target.encoding, charset_for(format.name, target).ccsid};
  };
  const auto is_in_target = [&](const DataFormat& format) {
    return format.ccsid == target.ccsid && format.encoding == target.encoding;
  };
  DataFormat format = content.format;
  std::string_view rest = content.data.view();
  bool is_needed = !is_in_target(format);
  std::string converted;
  while (const std::optional<ChainedHeader> header = first_header(format, rest)) {
    is_needed = is_needed || !is_in_target(header->next);
    const Result<std::string> bytes = convert_header(format, rest.substr(0, header->length),
                                                     converted_format(header->next), for_structures(target));
    if (!bytes.ok() && is_needed)
      return bytes.reason() == MQRC_RFH_ERROR ? unconvertible(bytes.error().text) : bytes.error();
    if (!bytes.ok()) return content;
    converted += *bytes;
    rest.remove_prefix(header->length);
    format = header->next;
  }
  if (!is_needed) return content;
  TENACE_ASSIGN(std::string data, convert_data(format, rest, charset_for(format.name, target)));
  return Content{converted_format(content.format),
                 SharedBytes(converted.empty() ? std::move(data) : converted + data)};
}

}  // namespace tenace
