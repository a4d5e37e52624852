#include "message/parts.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "message/charset.h"
#include "message/folder.h"

namespace tenace {
namespace {

constexpr std::string_view kRfh2Format = "MQHRF2";

struct KnownHeader {
  std::string_view format;
  std::string_view id;
  Reason error;
  bool routes;
};

constexpr KnownHeader kKnownHeaders[] = {{"MQXMIT", "XQH", MQRC_XQH_ERROR, true},
                                         {"MQDEAD", "DLH", MQRC_DLH_ERROR, true},
                                         {"MQHMDE", "MDE", MQRC_MDE_ERROR, true},
                                         {"MQHRF", "RFH", MQRC_HEADER_ERROR, true},
                                         {kRfh2Format, "RFH", MQRC_HEADER_ERROR, false}};

const KnownHeader* known_header(const DataFormat& format) {
  const auto* found = std::ranges::find(kKnownHeaders, format.name, &KnownHeader::format);
  return found == std::end(kKnownHeaders) ? nullptr : found;
}

// The header at the front, if it is whole and is what its format says.
std::optional<ChainedHeader> whole_header(const KnownHeader& known, const Content& content) {
  std::optional<ChainedHeader> header = first_header(content.format, content.data.view());
  if (header && header_text(content.data.view().substr(0, 4), content.format.ccsid) != known.id)
    header.reset();
  return header;
}

Error malformed_rfh2() {
  return {MQRC_RFH_ERROR, "the MQRFH2 is cut short, or its version or lengths are wrong"};
}

// Takes a well-formed MQRFH2 off the front of `content`, and returns its folders.
std::optional<std::vector<std::string>> take_rfh2(Content& content) {
  if (content.format.name != kRfh2Format) return std::nullopt;
  const std::optional<ChainedHeader> header = first_header(content.format, content.data.view());
  if (!header) return std::nullopt;
  Result<std::vector<std::string>> folders =
      read_rfh2_folders(content.format, content.data.view().substr(0, header->length));
  if (!folders.ok()) return std::nullopt;
  content = {header->next, content.data.slice(header->length)};
  return std::move(*folders);
}

// Headers that Tenace writes are in UTF-8, which serves for any character set that starts with ASCII.
DataFormat header_format(std::string_view name, DataFormat like) {
  like.name = name;
  if (is_ebcdic(like.ccsid) || is_utf16(like.ccsid)) like.ccsid = kUtf8Ccsid;
  return like;
}

// Makes a header, whose own format is `own`, say what follows it.
void link_header(std::string& header, const DataFormat& own, const DataFormat& next) {
  std::string name = next.name;
  name.resize(MQ_FORMAT_LENGTH, ' ');
  if (is_ebcdic(own.ccsid)) {
    const Result<std::string> converted = convert_text(name, {}, {own.ccsid});
    if (converted.ok() && converted->size() == name.size()) name = *converted;
  }
  std::string link;
  ByteWriter out(link, byte_order_of(own.encoding));
  out.i32(next.encoding);
  out.i32(next.ccsid);
  out.bytes(name);
  header.replace(link_offset(own), link.size(), link);
}

// As read_rfh2_folders() would find, at the cost of a look at the lengths.
bool is_well_formed_rfh2(const DataFormat& format, std::string_view header) {
  ByteReader in(header, byte_order_of(format.encoding));
  in.skip(4);
  const bool is_version_2 = in.i32() == MQRFH_VERSION_2;
  in.skip(offsetof(MQRFH2, NameValueCCSID) - in.position());
  const int32_t ccsid = in.i32();
  if (ccsid != kUtf8Ccsid && !is_utf16(ccsid) && in.remaining() > 0) return false;
  while (in.remaining() > 0) in.counted();
  return is_version_2 && in.ok();
}

}  // namespace

Content LaidOut::joined() const {
  if (headers.empty()) return {format, data};
  std::string bytes;
  bytes.reserve(headers.size() + data.size());
  return {format, SharedBytes(std::move(bytes.append(headers).append(data.view())))};
}

MessageParts::MessageParts(const Content& body) : rest_(body) {
  for (const KnownHeader* known; (known = known_header(rest_.format)) != nullptr && known->routes;) {
    const std::optional<ChainedHeader> header = whole_header(*known, rest_);
    if (!header) break;
    routing_.push_back({rest_.format, std::string(rest_.data.view().substr(0, header->length))});
    rest_ = {header->next, rest_.data.slice(header->length)};
  }
  properties_format_ = header_format(kRfh2Format, rest_.format);

  // An MQRFH2 behind the last property stays as it is: it is the application's.
  std::vector<std::string> undecided;
  Content ahead = rest_;
  while (std::optional<std::vector<std::string>> folders = take_rfh2(ahead)) {
    const size_t properties_before = property_folders_.size();
    for (std::string& folder : *folders) {
      (is_property_folder(folder) ? property_folders_ : undecided).push_back(std::move(folder));
    }
    if (property_folders_.size() == properties_before) continue;
    std::ranges::move(std::exchange(undecided, {}), std::back_inserter(data_folders_));
    rest_ = ahead;
  }
}

Content MessageParts::data() const {
  if (data_folders_.empty()) return rest_;
  return LaidOut{properties_format_, write_rfh2(data_folders_, rest_.format, properties_format_.encoding),
                 rest_.data}
      .joined();
}

void MessageParts::set_data(Content data) {
  data_folders_.clear();
  rest_ = std::move(data);
}

void MessageParts::take_in_data_folders() {
  while (std::optional<std::vector<std::string>> folders = take_rfh2(rest_)) {
    std::ranges::move(*folders, std::back_inserter(data_folders_));
  }
}

void MessageParts::add_rfh1(std::string_view name_values) {
  const DataFormat format = header_format("MQHRF", properties_format_);
  const size_t length = (name_values.size() + 3) / 4 * 4;
  std::string header;
  ByteWriter out(header, byte_order_of(format.encoding));
  out.bytes(MQRFH_STRUC_ID);
  out.i32(MQRFH_VERSION_1);
  out.u32(static_cast<uint32_t>(sizeof(MQRFH) + length));
  out.zeros(sizeof(MQRFH) - header.size());
  out.padded(name_values, length);
  routing_.push_back({format, std::move(header)});
}

LaidOut MessageParts::lay_out(bool merge) const {
  Content rest = rest_;
  std::vector<std::string> folders = data_folders_;
  if (merge && folders.empty() && !property_folders_.empty()) folders = take_rfh2(rest).value_or(folders);
  folders.insert(folders.end(), property_folders_.begin(), property_folders_.end());

  const DataFormat behind_routing = folders.empty() ? rest.format : properties_format_;
  LaidOut laid{routing_.empty() ? behind_routing : routing_.front().format, {}, rest.data};
  for (size_t i = 0; i < routing_.size(); ++i) {
    std::string header = routing_[i].bytes;
    link_header(header, routing_[i].format,
                i + 1 < routing_.size() ? routing_[i + 1].format : behind_routing);
    laid.headers += header;
  }
  if (!folders.empty()) laid.headers += write_rfh2(folders, rest.format, properties_format_.encoding);
  return laid;
}

bool starts_with_header(const MQMD& md) {
  const std::string_view format = bytes_of(md.Format);
  return format.starts_with("MQH") || format.starts_with("MQDEAD") || format.starts_with("MQXMIT");
}

Result<std::optional<std::string>> check_headers(const Content& body) {
  std::optional<std::string> resolved;
  Content rest = body;
  for (const KnownHeader* known; (known = known_header(rest.format)) != nullptr;) {
    const std::optional<ChainedHeader> header = whole_header(*known, rest);
    if (!header) {
      return Error{known->error,
                   fmt::format("the format is {}, and the data does not start with a whole header of that "
                               "type. Add the header, or give the format of the data itself",
                               known->format)};
    }
    const std::string_view bytes = rest.data.view().substr(0, header->length);
    if (known->format == kRfh2Format && !is_well_formed_rfh2(rest.format, bytes)) return malformed_rfh2();
    ByteReader link(bytes.substr(link_offset(rest.format) + 4), byte_order_of(rest.format.encoding));
    if (link.i32() == MQCCSI_INHERIT) {
      std::string patched(bytes);
      link_header(patched, rest.format, header->next);
      const size_t done = resolved ? resolved->size() : 0;
      const size_t start = body.data.size() - rest.data.size();
      if (!resolved) resolved.emplace();
      resolved->append(body.data.view().substr(done, start - done)).append(patched);
    }
    // What is behind a dead letter's header may be the very fault that made it one.
    if (known->error == MQRC_DLH_ERROR) break;
    rest = {header->next, rest.data.slice(header->length)};
  }
  return resolved;
}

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

}  // namespace tenace
