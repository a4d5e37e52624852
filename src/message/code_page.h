#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

// One library's converter for one CCSID. message/charset.h is the interface for everyone else.
namespace tenace {

// For one thread at a time. What cannot be converted becomes the substitute character.
class CodePage {
 public:
  struct Decoded {
    std::u16string text;
    bool is_cut = false;  // The bytes end in the middle of a character.
  };

  virtual ~CodePage() = default;
  virtual Decoded decode(std::string_view bytes) = 0;
  virtual std::string encode(std::u16string_view text) = 0;
};

// Each is null if its library lacks the CCSID. UTF-16 is 1201 or 1203, by its byte order.
std::unique_ptr<CodePage> open_iconv_page(int32_t ccsid);
// Always null in the client library, which is linked with without_icu.cc in place of icu_page.cc.
std::unique_ptr<CodePage> open_icu_page(int32_t ccsid);

}  // namespace tenace
