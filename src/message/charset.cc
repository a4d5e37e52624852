#include "message/charset.h"

#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <map>
#include <memory>

#include "base/text.h"
#include "message/descriptor.h"

namespace tenace {
namespace {

constexpr size_t kMaxOpenConverters = 64;

constexpr std::pair<int32_t, const char*> kIconvNames[] = {
    {367, "ASCII"},      {813, "ISO-8859-7"},  {819, "ISO-8859-1"},  {912, "ISO-8859-2"}, {915, "ISO-8859-5"},
    {916, "ISO-8859-8"}, {920, "ISO-8859-9"},  {923, "ISO-8859-15"}, {954, "EUC-JP"},     {970, "EUC-KR"},
    {1051, "HP-ROMAN8"}, {1089, "ISO-8859-6"}, {1208, "UTF-8"},      {1201, "UTF-16BE"},  {1202, "UTF-16LE"},
    {1203, "UTF-16LE"},  {1363, "CP949"},      {1383, "EUC-CN"},     {1386, "GBK"},       {950, "BIG5"},
    {5488, "GB18030"},
};
constexpr int32_t kEbcdicCcsids[] = {37,  273, 277,  278,  280,  284,  285,  290, 297, 420, 424, 500, 870,
                                     871, 875, 1025, 1026, 1047, 1112, 1122, 930, 933, 935, 937, 939};

std::string iconv_name(Charset charset) {
  const int32_t ccsid = charset.ccsid;
  for (const auto& [known, name] : kIconvNames) {
    if (known == ccsid) return name;
  }
  if (is_utf16(ccsid)) return byte_order_of(charset.encoding) == ByteOrder::kBig ? "UTF-16BE" : "UTF-16LE";
  if (ccsid >= 1250 && ccsid <= 1258) return "CP" + std::to_string(ccsid);
  if (ccsid >= 5346 && ccsid <= 5354) return "CP" + std::to_string(ccsid - 4096);  // The same, with the euro.
  return (ccsid >= 0 && ccsid < 100 ? "IBM0" : "IBM") + std::to_string(ccsid);
}

// Null if iconv knows no such pair. Opening one loads a module, so they are kept.
iconv_t converter(const std::string& from, const std::string& to) {
  thread_local std::map<std::string, std::unique_ptr<void, int (*)(iconv_t)>> open;
  const std::string key = from + ">" + to;
  if (const auto found = open.find(key); found != open.end()) return found->second.get();
  iconv_t descriptor = iconv_open(to.c_str(), from.c_str());
  if (reinterpret_cast<intptr_t>(descriptor) == -1) return nullptr;
  if (open.size() >= kMaxOpenConverters) open.clear();
  return open.try_emplace(key, descriptor, iconv_close).first->second.get();
}

// Converts up to the end, or up to a character that cannot be converted. Returns how much it took.
size_t pump(iconv_t descriptor, std::string_view text, std::string& out) {
  char* in = const_cast<char*>(text.data());
  size_t in_left = text.size();
  bool is_full = true;
  while (is_full) {
    char buffer[16384];
    char* next = buffer;
    size_t room = sizeof buffer;
    is_full = iconv(descriptor, in != nullptr ? &in : nullptr, &in_left, &next, &room) == SIZE_MAX &&
              errno == E2BIG;
    out.append(buffer, next);
  }
  return text.size() - in_left;
}

template <typename Skip>
std::string transcode(iconv_t descriptor, std::string_view text, Skip skip_bad_character) {
  std::string out;
  iconv(descriptor, nullptr, nullptr, nullptr, nullptr);
  while (!text.empty()) {
    text.remove_prefix(pump(descriptor, text, out));
    if (!text.empty()) text.remove_prefix(std::min(text.size(), skip_bad_character(text, out)));
  }
  pump(descriptor, {}, out);  // Ends a shift state.
  return out;
}

}  // namespace

bool is_utf16(int32_t ccsid) { return (ccsid >= 1200 && ccsid <= 1203) || ccsid == 13488 || ccsid == 17584; }

bool is_ebcdic(int32_t ccsid) {
  return (ccsid >= 1140 && ccsid <= 1149) || std::ranges::count(kEbcdicCcsids, ccsid) > 0;
}

Result<std::string> convert_text(std::string_view text, Charset from, Charset to) {
  const std::string source = iconv_name(from);
  const std::string target = iconv_name(to);
  if (source == target) return std::string(text);
  iconv_t decoder = converter(source, "UTF-8");
  if (decoder == nullptr) {
    return Error{MQRC_SOURCE_CCSID_ERROR,
                 "CCSID " + std::to_string(from.ccsid) + " is not one that iconv knows"};
  }
  const std::string utf8 = transcode(decoder, text, [&](std::string_view, std::string& out) {
    out += "\uFFFD";
    return size_t{is_utf16(from.ccsid) ? 2U : 1U};
  });
  iconv_t encoder = converter("UTF-8", target);
  if (encoder == nullptr) {
    return Error{MQRC_TARGET_CCSID_ERROR,
                 "CCSID " + std::to_string(to.ccsid) + " is not one that iconv knows"};
  }
  return transcode(encoder, utf8, [&](std::string_view rest, std::string& out) {
    pump(encoder, "\x1A", out);
    size_t length = 1;
    while (length < rest.size() && (rest[length] & 0xC0) == 0x80) ++length;
    return length;
  });
}

std::string header_text(std::string_view field, int32_t ccsid) {
  if (!is_ebcdic(ccsid)) return std::string(unpadded(field));
  const Result<std::string> text = convert_text(field, {ccsid}, {});
  return std::string(unpadded(text.ok() ? *text : field));
}

}  // namespace tenace
