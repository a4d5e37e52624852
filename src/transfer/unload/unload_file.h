#pragma once

#include <cstdio>
#include <optional>
#include <string>

#include "transfer/mqi_connection.h"

// The text files of dmpmqmsg and qload: for each message, an A line for each field, then X, S or T lines of
// data. The format cannot tell that a file was cut, nor hold every byte of a text field. So comments are
// added, which IBM's programs pass over: "* Length N" before a message, "* Exact CODE hex" after a field, and
// a trailer with the number of messages.
namespace tenace {

struct UnloadStyle {
  enum class Data : uint8_t { kHex, kHexAndText, kInvariant, kPrintable, kLines };

  Data data = Data::kHex;
  size_t width = 25;
  bool header = true, descriptor = true, index = false;
  bool application_data_as_text = false;

  bool operator==(const UnloadStyle&) const = default;
};

std::string unload_header(const std::string& queue_manager, const std::string& queue, int64_t wall_ms);
std::string unload_trailer(uint64_t messages, bool is_complete);
// Whether these first and last bytes are those of a file that Tenace began and did not complete.
bool is_incomplete_unload(std::string_view head, std::string_view tail);
// The A lines of a message.
std::string unloaded_descriptor(const MQMD& md);
// The caller looks for errors in `file`.
void write_unloaded(FILE* file, const Parcel& parcel, uint64_t index, const UnloadStyle& style);

// It holds one message at a time.
class UnloadReader {
 public:
  UnloadReader(FILE* file, std::string name) : file_(file), name_(std::move(name)) {}

  // None at the end. An error starts with the name and the line, and the reader is then of no more use.
  Result<std::optional<Parcel>> next();

 private:
  Result<bool> read_line();
  Status read_header();
  Status take_comment(std::string_view text, MQMD& md);
  Status take_field(std::string_view text, MQMD& md);
  void begin_part(std::string_view header);
  Status take_data(char kind, std::string_view text, std::string& data) const;
  Status check_whole(size_t length, size_t last_line) const;
  Error damage(const std::string& what, size_t line = 0) const;

  FILE* file_;
  std::string name_;
  std::string line_;
  size_t line_number_ = 0;
  bool line_is_unused_ = false;  // It starts the next message.
  size_t unended_line_ = 0;      // The last, if it has no line end.
  std::optional<int64_t> length_;
  size_t length_line_ = 0;
  uint32_t fields_seen_ = 0;         // In this message, a bit for each.
  std::optional<int64_t> messages_;  // Since a header of Tenace's, until its trailer.
};

}  // namespace tenace
