#include "message/properties.h"

#include <cstddef>

#include "base/text.h"
#include "message/charset.h"
#include "message/folder.h"

namespace tenace {
namespace {

constexpr std::string_view kRfh2Format = "MQHRF2";

Error malformed_rfh2() {
  return {MQRC_RFH_ERROR, "the MQRFH2 is cut short, or its version or lengths are wrong"};
}

// Puts `folders` in front of `rest`, if there are any.
Content behind_rfh2(const std::vector<std::string>& folders, const Content& rest, DataFormat format) {
  if (folders.empty()) return rest;
  format.name = kRfh2Format;
  if (is_ebcdic(format.ccsid) || is_utf16(format.ccsid)) format.ccsid = kUtf8Ccsid;
  return {format, SharedBytes(write_rfh2(folders, rest.format, format.encoding).append(rest.data.view()))};
}

// Takes the MQRFH2 off the front of `content`, and returns its folders.
Result<std::vector<std::string>> take_rfh2(Content& content) {
  const std::optional<ChainedHeader> header = first_header(content.format, content.data.view());
  if (!header) return malformed_rfh2();
  TENACE_ASSIGN(std::vector<std::string> folders,
                read_rfh2_folders(content.format, content.data.view().substr(0, header->length)));
  content = {header->next, content.data.slice(header->length)};
  return folders;
}

}  // namespace

std::string write_rfh2(const std::vector<std::string>& folders, const DataFormat& next, int32_t encoding) {
  const auto padded_length = [](const std::string& folder) { return (folder.size() + 3) / 4 * 4; };
  size_t length = sizeof(MQRFH2);
  for (const std::string& folder : folders) length += 4 + padded_length(folder);
  std::string header;
  ByteWriter out(header, byte_order_of(encoding));
  out.bytes(MQRFH_STRUC_ID);
  for (const int32_t value : {MQRFH_VERSION_2, static_cast<int32_t>(length), next.encoding, next.ccsid}) {
    out.i32(value);
  }
  out.padded(next.name, MQ_FORMAT_LENGTH);
  out.i32(MQRFH_NONE);
  out.i32(kUtf8Ccsid);
  for (const std::string& folder : folders) {
    out.u32(static_cast<uint32_t>(padded_length(folder)));
    out.padded(folder, padded_length(folder));
  }
  return header;
}

Result<std::vector<std::string>> read_rfh2_folders(const DataFormat& format, std::string_view header) {
  ByteReader in(header, byte_order_of(format.encoding));
  const bool is_rfh2 = header_text(in.bytes(4), format.ccsid) == "RFH" && in.i32() == MQRFH_VERSION_2;
  in.skip(offsetof(MQRFH2, NameValueCCSID) - in.position());
  const int32_t ccsid = in.i32();
  if (!is_rfh2 || (ccsid != kUtf8Ccsid && !is_utf16(ccsid) && in.remaining() > 0)) return malformed_rfh2();
  std::vector<std::string> folders;
  while (in.remaining() > 0) {
    TENACE_ASSIGN(const std::string folder, convert_text(in.counted(), {ccsid, format.encoding}, {}));
    if (!unpadded(folder).empty()) folders.emplace_back(unpadded(folder));
  }
  if (!in.ok()) return malformed_rfh2();
  return folders;
}

Result<Properties> read_properties(const Content& content) {
  Properties properties;
  for (Content rest = content;;) {
    if (rest.format.name == kRfh2Format) {
      TENACE_ASSIGN(const std::vector<std::string> folders, take_rfh2(rest));
      for (const std::string& folder : folders) {
        if (is_property_folder(folder)) TENACE_TRY(parse_folder(folder, properties));
      }
    } else if (const std::optional<ChainedHeader> header = first_header(rest.format, rest.data.view())) {
      rest = {header->next, rest.data.slice(header->length)};
    } else {
      return properties;
    }
  }
}

Result<SplitContent> split_properties(const Content& content) {
  SplitContent split{{}, content};
  std::vector<std::string> data_folders;
  bool has_property_folder = false;
  while (split.rest.format.name == kRfh2Format) {
    TENACE_ASSIGN(std::vector<std::string> folders, take_rfh2(split.rest));
    for (std::string& folder : folders) {
      if (is_property_folder(folder)) {
        has_property_folder = true;
        TENACE_TRY(parse_folder(folder, split.properties));
      } else {
        data_folders.push_back(std::move(folder));
      }
    }
  }
  split.rest = has_property_folder ? behind_rfh2(data_folders, split.rest, content.format) : content;
  return split;
}

Content add_properties(const Content& content, const Properties& properties) {
  if (properties.empty()) return content;
  Content rest = content;
  std::vector<std::string> folders;
  if (rest.format.name == kRfh2Format) {
    // A malformed one stays as it is, behind the new header.
    if (Result<std::vector<std::string>> existing = take_rfh2(rest); existing.ok())
      folders = std::move(*existing);
  }
  for (std::string& folder : write_folders(properties)) folders.push_back(std::move(folder));
  return behind_rfh2(folders, rest, content.format);
}

}  // namespace tenace
