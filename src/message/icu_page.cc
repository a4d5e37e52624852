#include <unicode/ucnv.h>

#include <iterator>

#include "message/code_page.h"

namespace tenace {
namespace {

// The CCSIDs that ICU has under a name other than IBM's number, or as a part of a later page.
constexpr std::pair<int32_t, const char*> kIcuNames[] = {
    {300, "ibm-16684"},       {1027, "ibm-5123"},      {1275, "macintosh"},
    {1280, "x-mac-greek"},    {1281, "x-mac-turkish"}, {1282, "x-mac-ce"},
    {1283, "x-mac-cyrillic"}, {1381, "ibm-1383"},      {5488, "gb18030"},
};

std::string icu_name(int32_t ccsid) {
  for (const auto& [known, name] : kIcuNames) {
    if (known == ccsid) return name;
  }
  // Windows added the euro to its pages and kept their numbers. IBM's numbers for those are 4096 higher.
  return "ibm-" + std::to_string(ccsid >= 1250 && ccsid <= 1258 ? ccsid + 4096 : ccsid);
}

// Repeats `step`, which fills a buffer, for as long as it has more to give.
template <typename String, typename Step>
void append_converted(String& out, Step step) {
  for (UErrorCode status = U_BUFFER_OVERFLOW_ERROR; status == U_BUFFER_OVERFLOW_ERROR;) {
    typename String::value_type buffer[8192];
    auto* next = buffer;
    status = U_ZERO_ERROR;
    step(&next, std::end(buffer), &status);
    out.append(buffer, static_cast<size_t>(next - buffer));
  }
}

class IcuPage final : public CodePage {
 public:
  explicit IcuPage(UConverter* converter) : converter_(converter, ucnv_close) {}

  Decoded decode(std::string_view bytes) override {
    Decoded decoded;
    decoded.text.reserve(bytes.size());
    const char* in = bytes.data();
    const auto convert = [&](bool is_last) {
      append_converted(decoded.text, [&](UChar** next, const UChar* end, UErrorCode* status) {
        ucnv_toUnicode(converter_.get(), next, end, &in, bytes.data() + bytes.size(), nullptr,
                       static_cast<UBool>(is_last), status);
      });
    };
    ucnv_reset(converter_.get());
    convert(false);
    UErrorCode status = U_ZERO_ERROR;
    decoded.is_cut = ucnv_toUCountPending(converter_.get(), &status) > 0;
    convert(true);
    return decoded;
  }

  std::string encode(std::u16string_view text) override {
    std::string bytes;
    bytes.reserve(text.size());
    const UChar* in = text.data();
    ucnv_reset(converter_.get());
    append_converted(bytes, [&](char** next, const char* end, UErrorCode* status) {
      ucnv_fromUnicode(converter_.get(), next, end, &in, text.data() + text.size(), nullptr, 1, status);
    });
    return bytes;
  }

 private:
  std::unique_ptr<UConverter, void (*)(UConverter*)> converter_;
};

}  // namespace

std::unique_ptr<CodePage> open_icu_page(int32_t ccsid) {
  UErrorCode status = U_ZERO_ERROR;
  UConverter* converter = ucnv_open(icu_name(ccsid).c_str(), &status);
  return converter == nullptr ? nullptr : std::make_unique<IcuPage>(converter);
}

}  // namespace tenace
