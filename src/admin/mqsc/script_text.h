#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace tenace::admin {

inline constexpr size_t kMaxScriptLineBytes = 32768;

// Turns a file, as any editor may have saved it, into lines of UTF-8. It takes UTF-8, UTF-16 in either byte
// order and Latin-1 (as Windows extends it), with or without a byte-order mark, and LF, CRLF or CR.
class LineDecoder {
 public:
  // A line longer than kMaxScriptLineBytes arrives cut, with `too_long` set.
  using Sink = std::function<void(std::string_view line, bool too_long)>;

  explicit LineDecoder(Sink sink);
  ~LineDecoder();

  // The bytes may be split anywhere. A line is delivered as soon as it ends.
  void feed(std::string_view bytes);
  void finish();

 private:
  class Converter;

  void start();
  void split(std::string_view text);
  void end_line();

  Sink sink_;
  bool has_started_ = false;
  std::string start_;                // The first bytes, until there are enough to tell their encoding.
  std::unique_ptr<Converter> wide_;  // Null unless the file is UTF-16.
  std::string line_;
  bool too_long_ = false;
  bool after_carriage_return_ = false;
};

}  // namespace tenace::admin
