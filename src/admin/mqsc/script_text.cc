#include "admin/mqsc/script_text.h"

#include <unicode/ucnv.h>
#include <unicode/ucsdet.h>

#include <algorithm>
#include <span>
#include <utility>

#include "base/check.h"

namespace tenace::admin {
namespace {

constexpr std::string_view kUtf8Mark = "\xEF\xBB\xBF";
constexpr char kDosEndOfFile = '\x1A';
constexpr size_t kLeastBytesToDetect = 4;
constexpr size_t kMostBytesToDetect = kMaxScriptLineBytes;
constexpr int32_t kLeastConfidence = 20;  // ICU gives less to an encoding that nothing speaks for.

// Which of the manual's encodings ICU takes the bytes to be in.
std::string_view encoding_of(std::string_view bytes) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
  ucsdet_setText(detector.getAlias(), bytes.data(),
                 static_cast<int32_t>(std::min(bytes.size(), kMostBytesToDetect)), &status);
  int32_t count = 0;
  const UCharsetMatch** matches = ucsdet_detectAll(detector.getAlias(), &count, &status);
  for (const UCharsetMatch* match : std::span(matches, static_cast<size_t>(count))) {
    if (ucsdet_getConfidence(match, &status) < kLeastConfidence) break;
    for (const std::string_view name : {"UTF-8", "UTF-16LE", "UTF-16BE"}) {
      if (name == ucsdet_getName(match, &status)) return name;
    }
  }
  return "windows-1252";
}

}  // namespace

// A stream of bytes as UTF-8.
class LineDecoder::Converter {
 public:
  explicit Converter(std::string_view encoding)
      : from_(ucnv_open(std::string(encoding).c_str(), &status_)), to_(ucnv_open("UTF-8", &status_)) {
    TENACE_CHECK(from_.isValid() && to_.isValid());
  }

  std::string convert(std::string_view bytes, bool is_last) {
    std::string text;
    const char* in = bytes.data();
    do {
      char buffer[8192];
      char* out = buffer;
      status_ = U_ZERO_ERROR;
      ucnv_convertEx(to_.getAlias(), from_.getAlias(), &out, std::end(buffer), &in,
                     bytes.data() + bytes.size(), pivot_, &pivot_read_, &pivot_written_, std::end(pivot_), 0,
                     static_cast<UBool>(is_last), &status_);
      text.append(buffer, out);
    } while (status_ == U_BUFFER_OVERFLOW_ERROR);
    return text;
  }

 private:
  UErrorCode status_ = U_ZERO_ERROR;
  icu::LocalUConverterPointer from_;
  icu::LocalUConverterPointer to_;
  UChar pivot_[1024];
  UChar* pivot_read_ = pivot_;
  UChar* pivot_written_ = pivot_;
};

LineDecoder::LineDecoder(Sink sink) : sink_(std::move(sink)) {}
LineDecoder::~LineDecoder() = default;

void LineDecoder::feed(std::string_view bytes) {
  if (has_started_) return wide_ ? split(wide_->convert(bytes, false)) : split(bytes);
  start_.append(bytes);
  if (start_.size() >= kLeastBytesToDetect) start();
}

// Line ends are single bytes in all but UTF-16, so the others are decoded line by line, as they arrive.
void LineDecoder::start() {
  has_started_ = true;
  if (const std::string_view name = encoding_of(start_); name.starts_with("UTF-16"))
    wide_ = std::make_unique<Converter>(name);
  feed(std::exchange(start_, {}));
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
  if (std::ranges::any_of(line_, [](char c) { return (c & 0x80) != 0; }) && !wide_)
    line_ = Converter(encoding_of(line_)).convert(line_, true);
  sink_(line_, too_long_);
  line_.clear();
  too_long_ = false;
}

void LineDecoder::finish() {
  if (!has_started_) start();
  if (wide_) split(wide_->convert("", true));
  if (!line_.empty()) end_line();
}

}  // namespace tenace::admin
