#include "admin/mqsc/script_text.h"

#include <algorithm>
#include <utility>

#include "base/byte_io.h"
#include "base/text.h"

namespace tenace::admin {
namespace {

constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";
constexpr char kDosEndOfFile = '\x1A';

void append_utf8(std::string& out, char32_t code) {
  if (code < 0x80) return out.push_back(static_cast<char>(code));
  const int trailing = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  out.push_back(static_cast<char>((0xFF80 >> trailing) | (code >> (6 * trailing))));
  for (int left = trailing - 1; left >= 0; --left)
    out.push_back(static_cast<char>(0x80 | ((code >> (6 * left)) & 0x3F)));
}

std::string from_windows_1252(std::string_view bytes) {
  constexpr std::u16string_view kFrom0x80 = u"€\uFFFD‚ƒ„…†‡ˆ‰Š‹Œ\uFFFDŽ\uFFFD\uFFFD‘’“”•–—˜™š›œ\uFFFDžŸ";
  static_assert(kFrom0x80.size() == 32);
  std::string text;
  for (const unsigned char byte : bytes)
    append_utf8(text, byte >= 0x80 && byte < 0xA0 ? kFrom0x80[byte - 0x80] : byte);
  return text;
}

}  // namespace

void LineDecoder::feed(std::string_view bytes) {
  if (encoding_ == Encoding::kBytes) return split(bytes);
  undecoded_.append(bytes);
  if (encoding_ == Encoding::kUndecided) {
    if (undecoded_.size() < 2) return;
    // A script starts with an ASCII character, so without a mark a zero byte gives UTF-16 away.
    if (undecoded_.starts_with("\xFF\xFE") || undecoded_[1] == '\0') {
      encoding_ = Encoding::kUtf16Little;
    } else if (undecoded_.starts_with("\xFE\xFF") || undecoded_[0] == '\0') {
      encoding_ = Encoding::kUtf16Big;
    } else {
      encoding_ = Encoding::kBytes;
      return split(std::exchange(undecoded_, {}));
    }
  }
  decode_utf16();
}

void LineDecoder::decode_utf16() {
  ByteReader in(undecoded_, encoding_ == Encoding::kUtf16Big ? ByteOrder::kBig : ByteOrder::kLittle);
  std::string text;
  size_t used = 0;
  while (in.remaining() >= 2) {
    char32_t code = in.u16();
    if (code >= 0xD800 && code < 0xDC00) {
      if (in.remaining() < 2) break;
      ByteReader ahead = in;
      if (const char32_t low = ahead.u16(); low >= 0xDC00 && low < 0xE000) {
        code = 0x10000 + ((code - 0xD800) << 10) + (low - 0xDC00);
        in = ahead;
      }
    }
    append_utf8(text, code >= 0xD800 && code < 0xE000 ? U'\uFFFD' : code);
    used = in.position();
  }
  undecoded_.erase(0, used);
  split(text);
}

void LineDecoder::split(std::string_view text) {
  while (!text.empty()) {
    if (std::exchange(after_carriage_return_, false) && text.front() == '\n') {
      text.remove_prefix(1);
      continue;
    }
    const size_t end =
        std::ranges::find_if(text, [](char c) { return c == '\n' || c == '\r'; }) - text.begin();
    const size_t room = kMaxScriptLineBytes - line_.size();
    line_.append(text.substr(0, std::min(end, room)));
    too_long_ |= end > room;
    if (end == text.size()) return;
    after_carriage_return_ = text[end] == '\r';
    text.remove_prefix(end + 1);
    end_line();
  }
}

void LineDecoder::end_line() {
  // Files that were joined together have a mark in the middle too.
  if (line_.starts_with(kUtf8Mark)) line_.erase(0, kUtf8Mark.size());
  if (line_.ends_with(kDosEndOfFile)) line_.pop_back();
  if (!is_utf8(line_)) line_ = from_windows_1252(line_);
  sink_(line_, too_long_);
  line_.clear();
  too_long_ = false;
}

void LineDecoder::finish() {
  split(std::exchange(undecoded_, {}));
  if (!line_.empty()) end_line();
}

}  // namespace tenace::admin
