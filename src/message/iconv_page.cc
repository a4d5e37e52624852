#include <iconv.h>

#include <algorithm>
#include <bit>
#include <cerrno>

#include "base/bytes.h"
#include "message/charset.h"
#include "message/code_page.h"

namespace tenace {
namespace {

constexpr const char* kIconvUtf16 = std::endian::native == std::endian::little ? "UTF-16LE" : "UTF-16BE";

constexpr std::pair<int32_t, const char*> kIconvNames[] = {
    {367, "ASCII"},      {813, "ISO-8859-7"},  {819, "ISO-8859-1"},  {912, "ISO-8859-2"}, {915, "ISO-8859-5"},
    {916, "ISO-8859-8"}, {920, "ISO-8859-9"},  {923, "ISO-8859-15"}, {954, "EUC-JP"},     {970, "EUC-KR"},
    {1051, "HP-ROMAN8"}, {1089, "ISO-8859-6"}, {1208, "UTF-8"},      {1201, "UTF-16BE"},  {1203, "UTF-16LE"},
    {1363, "CP949"},     {1383, "EUC-CN"},     {1386, "GBK"},        {950, "BIG5"},       {5488, "GB18030"},
};

std::string iconv_name(int32_t ccsid) {
  for (const auto& [known, name] : kIconvNames) {
    if (known == ccsid) return name;
  }
  if (ccsid >= 1250 && ccsid <= 1258) return "CP" + std::to_string(ccsid);
  if (ccsid >= 5346 && ccsid <= 5354) return "CP" + std::to_string(ccsid - 4096);  // The same, with the euro.
  return (ccsid < 100 ? "IBM0" : "IBM") + std::to_string(ccsid);
}

using Iconv = std::unique_ptr<void, int (*)(iconv_t)>;

Iconv open_iconv(const std::string& to, const std::string& from) {
  iconv_t descriptor = iconv_open(to.c_str(), from.c_str());
  return {reinterpret_cast<intptr_t>(descriptor) == -1 ? nullptr : descriptor, iconv_close};
}

// Converts `bytes` up to their end, or to what cannot be converted, and takes that much off them. Returns the
// errno that stopped it. A null view ends a shift state.
template <typename String>
int pump(const Iconv& descriptor, std::string_view& bytes, String& out) {
  int error = E2BIG;
  while (error == E2BIG) {
    typename String::value_type buffer[8192];
    char* in = const_cast<char*>(bytes.data());
    size_t left = bytes.size();
    char* next = reinterpret_cast<char*>(buffer);
    size_t room = sizeof buffer;
    error = iconv(descriptor.get(), &in, &left, &next, &room) == SIZE_MAX ? errno : 0;
    out.append(buffer, (sizeof buffer - room) / sizeof buffer[0]);
    bytes.remove_prefix(bytes.size() - left);
  }
  return error;
}

class IconvPage final : public CodePage {
 public:
  IconvPage(Iconv decoder, Iconv encoder, size_t unit_bytes)
      : decoder_(std::move(decoder)), encoder_(std::move(encoder)), unit_bytes_(unit_bytes) {}

  Decoded decode(std::string_view bytes) override {
    Decoded decoded;
    while (!bytes.empty()) {
      const int error = pump(decoder_, bytes, decoded.text);
      if (error == 0) break;
      decoded.is_cut = error == EINVAL;
      decoded.text += u'\uFFFD';
      bytes.remove_prefix(decoded.is_cut ? bytes.size() : std::min(bytes.size(), unit_bytes_));
    }
    pump(decoder_, bytes = {}, decoded.text);
    return decoded;
  }

  std::string encode(std::u16string_view text) override {
    constexpr char16_t kSubstitute = 0x1A;
    std::string encoded;
    std::string_view bytes(reinterpret_cast<const char*>(text.data()), 2 * text.size());
    while (!bytes.empty() && pump(encoder_, bytes, encoded) != 0) {
      const bool is_pair = (text[text.size() - bytes.size() / 2] & 0xFC00) == 0xD800;
      bytes.remove_prefix(std::min<size_t>(bytes.size(), is_pair ? 4 : 2));
      std::string_view substitute = bytes_of(kSubstitute);
      pump(encoder_, substitute, encoded);
    }
    pump(encoder_, bytes = {}, encoded);
    return encoded;
  }

 private:
  Iconv decoder_;
  Iconv encoder_;
  size_t unit_bytes_;
};

}  // namespace

std::unique_ptr<CodePage> open_iconv_page(int32_t ccsid) {
  Iconv decoder = open_iconv(kIconvUtf16, iconv_name(ccsid));
  Iconv encoder = open_iconv(iconv_name(ccsid), kIconvUtf16);
  if (!decoder || !encoder) return nullptr;
  return std::make_unique<IconvPage>(std::move(decoder), std::move(encoder), is_utf16(ccsid) ? 2 : 1);
}

}  // namespace tenace
