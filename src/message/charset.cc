#include "message/charset.h"

#include <algorithm>
#include <map>

#include "base/text.h"
#include "message/code_page.h"
#include "message/descriptor.h"

namespace tenace {
namespace {

constexpr size_t kMaxOpenCodePages = 64;
constexpr int32_t kUtf16BigCcsid = 1201;
constexpr int32_t kUtf16LittleCcsid = 1203;
constexpr int32_t kInternationalEbcdicCcsid = 500;

// First and last of each run. A CCSID that is a multiple of 4096 higher is a variant of the same page.
constexpr std::pair<int32_t, int32_t> kEbcdicRuns[] = {
    {37, 38},     {256, 300},   {420, 425},   {500, 500},   {803, 803},   {833, 839},   {870, 871},
    {875, 875},   {880, 880},   {905, 905},   {918, 918},   {924, 924},   {930, 931},   {933, 933},
    {935, 935},   {937, 937},   {939, 939},   {1025, 1027}, {1047, 1047}, {1097, 1097}, {1112, 1112},
    {1122, 1123}, {1130, 1130}, {1132, 1132}, {1137, 1137}, {1140, 1149}, {1153, 1160}, {1164, 1166},
    {1364, 1364}, {1371, 1371}, {1376, 1379}, {1388, 1388}, {1390, 1390}, {1399, 1399},
};

// The CCSID, with UTF-16's byte order settled.
int32_t exact_ccsid(Charset charset) {
  if (!is_utf16(charset.ccsid) || charset.ccsid == kUtf16BigCcsid) return charset.ccsid;
  const bool is_little = charset.ccsid == 1202 || charset.ccsid == kUtf16LittleCcsid ||
                         byte_order_of(charset.encoding) == ByteOrder::kLittle;
  return is_little ? kUtf16LittleCcsid : kUtf16BigCcsid;
}

// Null if no library has it. Opening one reads its tables, so they are kept, each until the next call at
// least.
CodePage* find_code_page(int32_t ccsid) {
  thread_local std::map<int32_t, std::unique_ptr<CodePage>> open;
  if (ccsid <= 0) return nullptr;
  if (const auto found = open.find(ccsid); found != open.end()) return found->second.get();
  if (open.size() >= kMaxOpenCodePages) open.clear();
  std::unique_ptr<CodePage> page = open_icu_page(ccsid);
  return (open[ccsid] = page ? std::move(page) : open_iconv_page(ccsid)).get();
}

Error unknown_ccsid(Reason reason, int32_t ccsid) {
  return {reason, "there is no conversion table for CCSID " + std::to_string(ccsid)};
}

Result<std::string> transcode(std::string_view text, Charset from, Charset to, bool must_be_whole) {
  if (exact_ccsid(from) == exact_ccsid(to)) return std::string(text);
  CodePage* source = find_code_page(exact_ccsid(from));
  if (source == nullptr) return unknown_ccsid(MQRC_SOURCE_CCSID_ERROR, from.ccsid);
  CodePage::Decoded decoded = source->decode(text);
  const bool starts_inside = from.ccsid == kUtf8Ccsid && !text.empty() && (text.front() & 0xC0) == 0x80;
  if (must_be_whole && (decoded.is_cut || starts_inside)) {
    return Error{MQRC_DBCS_ERROR, "the text starts or ends in the middle of a character"};
  }
  if (is_ebcdic(from.ccsid) && !is_ebcdic(to.ccsid)) std::ranges::replace(decoded.text, u'\x85', u'\n');
  CodePage* target = find_code_page(exact_ccsid(to));
  if (target == nullptr) return unknown_ccsid(MQRC_TARGET_CCSID_ERROR, to.ccsid);
  return target->encode(decoded.text);
}

}  // namespace

bool is_utf16(int32_t ccsid) { return (ccsid >= 1200 && ccsid <= 1203) || ccsid == 13488 || ccsid == 17584; }

bool is_ebcdic(int32_t ccsid) {
  const int32_t page = ccsid % 4096;
  const auto* run = std::ranges::lower_bound(kEbcdicRuns, page, {}, &std::pair<int32_t, int32_t>::second);
  return run != std::end(kEbcdicRuns) && run->first <= page;
}

Result<std::string> convert_text(std::string_view text, Charset from, Charset to) {
  return transcode(text, from, to, false);
}

Result<std::string> convert_whole_text(std::string_view text, Charset from, Charset to) {
  return transcode(text, from, to, true);
}

std::string header_text(std::string_view field, int32_t ccsid) {
  if (!is_ebcdic(ccsid)) return std::string(unpadded(field));
  // The characters of MQ's names lie alike in the EBCDIC pages, so one stands in for a page that has no
  // table.
  const bool has_table = find_code_page(ccsid) != nullptr;
  const Result<std::string> text = convert_text(field, {has_table ? ccsid : kInternationalEbcdicCcsid}, {});
  return std::string(unpadded(text.ok() ? *text : field));
}

}  // namespace tenace
