#include "transfer/unload/unload_file.h"

#include <algorithm>
#include <cerrno>

#include <fmt/core.h>

#include "base/clock.h"
#include "base/text.h"

namespace tenace {
namespace {

// A message in one line, as hexadecimal and as text.
constexpr size_t kMaxUnloadLineBytes = 3 * kMaxMessageBytes + 16;
constexpr std::string_view kOwnHeaderStart = "* DMPMQMSG Version:Tenace";
constexpr std::string_view kCompleteWord = "Complete", kStoppedWord = "Stopped";
constexpr std::string_view kFileMark = "\xEF\xBB\xBF";

struct UnloadField {
  enum Form : uint8_t { kNumber, kName, kText, kHex };

  std::string_view code;
  Form form;
  size_t offset, width;
  std::string_view text_code = "";  // For the same field as text.
};

#define FIELD(member) offsetof(MQMD, member), sizeof(MQMD::member)
constexpr UnloadField kUnloadFields[] = {
    {"VER", UnloadField::kNumber, FIELD(Version)},
    {"RPT", UnloadField::kNumber, FIELD(Report)},
    {"MST", UnloadField::kNumber, FIELD(MsgType)},
    {"EXP", UnloadField::kNumber, FIELD(Expiry)},
    {"FDB", UnloadField::kNumber, FIELD(Feedback)},
    {"ENC", UnloadField::kNumber, FIELD(Encoding)},
    {"CCS", UnloadField::kNumber, FIELD(CodedCharSetId)},
    {"FMT", UnloadField::kName, FIELD(Format)},
    {"PRI", UnloadField::kNumber, FIELD(Priority)},
    {"PER", UnloadField::kNumber, FIELD(Persistence)},
    {"MSI", UnloadField::kHex, FIELD(MsgId)},
    {"COI", UnloadField::kHex, FIELD(CorrelId)},
    {"BOC", UnloadField::kNumber, FIELD(BackoutCount)},
    {"RTQ", UnloadField::kName, FIELD(ReplyToQ)},
    {"RTM", UnloadField::kName, FIELD(ReplyToQMgr)},
    {"USR", UnloadField::kName, FIELD(UserIdentifier)},
    {"ACC", UnloadField::kHex, FIELD(AccountingToken)},
    {"AIX", UnloadField::kHex, FIELD(ApplIdentityData), "AID"},
    {"PAT", UnloadField::kNumber, FIELD(PutApplType)},
    {"PAN", UnloadField::kText, FIELD(PutApplName)},
    {"PTD", UnloadField::kName, FIELD(PutDate)},
    {"PTT", UnloadField::kName, FIELD(PutTime)},
    {"AOX", UnloadField::kHex, FIELD(ApplOriginData), "AOD"},
    {"GRP", UnloadField::kHex, FIELD(GroupId)},
    {"MSQ", UnloadField::kNumber, FIELD(MsgSeqNumber)},
    {"OFF", UnloadField::kNumber, FIELD(Offset)},
    {"MSF", UnloadField::kNumber, FIELD(MsgFlags)},
    {"ORL", UnloadField::kNumber, FIELD(OriginalLength)},
};
#undef FIELD

const UnloadField* find_unload_field(std::string_view code) {
  const auto* found = std::ranges::find_if(kUnloadFields, [&](const UnloadField& field) {
    return !code.empty() && (field.code == code || field.text_code == code);
  });
  return found == std::end(kUnloadFields) ? nullptr : found;
}

bool is_printable_byte(char c) { return c >= ' ' && c <= '~'; }

// The characters that are the same in every page.
bool is_invariant_byte(char c) {
  return (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') ||
         std::string_view(" '()+,-./:=?_").find(c) != std::string_view::npos;
}

void append_upper_hex(std::string& out, std::string_view bytes) {
  out.resize(out.size() + 2 * bytes.size());
  char* digit = out.data() + out.size() - 2 * bytes.size();
  for (const char byte : bytes) {
    *digit++ = "0123456789ABCDEF"[(byte >> 4) & 15];
    *digit++ = "0123456789ABCDEF"[byte & 15];
  }
}

int value_of_digit(char c) {
  if (c >= '0' && c <= '9') return c - '0';
  return (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (c | 0x20) - 'a' + 10 : -1;
}

std::string descriptor_lines(const MQMD& md, bool application_data_as_text) {
  std::string out;
  for (const UnloadField& field : kUnloadFields) {
    const std::string_view bytes = bytes_of(md).substr(field.offset, field.width);
    const bool as_text = application_data_as_text && !field.text_code.empty();
    out.append("A ").append(as_text ? field.text_code : field.code).append(" ");
    if (field.form == UnloadField::kNumber) {
      out += std::to_string(ByteReader(bytes).i32());
    } else if (field.form == UnloadField::kHex && !as_text) {
      append_upper_hex(out, bytes);
    } else {
      const auto breaks_line = [](char c) { return static_cast<unsigned char>(c) < ' '; };
      out.append(bytes.begin(), std::ranges::find_if(bytes, breaks_line));
      if (!std::ranges::all_of(bytes, is_printable_byte) || (bytes[0] == ' ' && !unpadded(bytes).empty())) {
        out.append("\n* Exact ").append(field.code).append(" ");
        append_upper_hex(out, bytes);
      }
    }
    out += '\n';
  }
  return out;
}

// Appends one line for the start of `data`, and returns how many bytes that holds.
size_t append_data_line(std::string& out, std::string_view data, const UnloadStyle& style) {
  using enum UnloadStyle::Data;
  const auto is_text = style.data == kInvariant ? is_invariant_byte : is_printable_byte;
  const auto run_of = [&](bool text, size_t most) {
    const std::string_view head = data.substr(0, most);
    return head.substr(0, std::ranges::find(head, !text, is_text) - head.begin());
  };
  if (style.data == kLines && !data.empty()) {
    const size_t text = run_of(true, data.size()).size();
    if (data.substr(text).starts_with('\n')) {
      out.append("T ").append(data.substr(0, text)).append("\n");
      return text + 1;
    }
  }
  const bool has_strings = style.data != kHex && style.data != kHexAndText;
  if (has_strings && !data.empty() && is_text(data[0])) {
    const std::string_view run = run_of(true, style.data == kLines ? data.size() : 2 * style.width - 2);
    out += "S \"";
    for (const char c : run) out.append(c == '"' || c == '~' ? "~" : "").push_back(c);
    out += "\"\n";
    return run.size();
  }
  const std::string_view run = has_strings ? run_of(false, style.width) : data.substr(0, style.width);
  out += "X ";
  append_upper_hex(out, run);
  if (style.data == kHexAndText) {
    out.append(2 * (style.width + 1 - run.size()), ' ').push_back('<');
    for (const char c : run) out.push_back(is_printable_byte(c) ? c : '.');
    out += '>';
  }
  out += '\n';
  return run.size();
}

// Takes the first word off `text`, in upper case. What is left starts with the blank after it.
std::string take_word(std::string_view& text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  const std::string_view word = text.substr(0, text.find_first_of(" \t"));
  text.remove_prefix(word.size());
  return to_upper(word.substr(0, 32));
}

bool is_trailer_word(const std::string& word) {
  return word == to_upper(kCompleteWord) || word == to_upper(kStoppedWord);
}

Status append_hex_line(std::string_view text, std::string& data) {
  const char* const end = text.data() + text.size();
  for (const char* at = text.data(); at != end && *at != '<'; ++at) {
    if (*at == ' ' || *at == '\t') continue;
    const int high = value_of_digit(*at);
    const int low = ++at == end ? -1 : value_of_digit(*at);
    if (high < 0 || low < 0) return Error{MQRC_FORMAT_ERROR, "an X line takes pairs of hexadecimal digits"};
    data.push_back(static_cast<char>(high << 4 | low));
  }
  return {};
}

Status append_quoted_line(std::string_view text, std::string& data) {
  if (text.empty()) return {};
  const Error unquoted{MQRC_FORMAT_ERROR, "an S line takes one text in double quotes"};
  if (text[0] != '"') return unquoted;
  for (size_t at = 1; at < text.size(); ++at) {
    if (text[at] == '"') return at + 1 == text.size() ? Status() : unquoted;
    if (text[at] == '~' && (++at == text.size() || (text[at] != '~' && text[at] != '"')))
      return Error{MQRC_FORMAT_ERROR, "in an S line, ~ stands only before ~ or \""};
    data.push_back(text[at]);
  }
  return unquoted;
}

}  // namespace

std::string unload_header(const std::string& queue_manager, const std::string& queue, int64_t wall_ms) {
  return fmt::format("{}-{} Created:{}\n{}{}\n", kOwnHeaderStart, TENACE_VERSION,
                     format_utc(wall_ms, "%a %b %e %H:%M:%S %Y"),
                     queue_manager.empty() ? "" : "* Qmgr  = " + queue_manager + "\n",
                     queue.empty() ? "" : "* Queue = " + queue + "\n");
}

std::string unload_trailer(uint64_t messages, bool is_complete) {
  return fmt::format("* {} {}\n", is_complete ? kCompleteWord : kStoppedWord, messages);
}

bool is_incomplete_unload(std::string_view head, std::string_view tail) {
  tail = trim(tail);
  return head.starts_with(kOwnHeaderStart) &&
         !tail.substr(tail.rfind('\n') + 1).starts_with(fmt::format("* {}", kCompleteWord));
}

std::string unloaded_descriptor(const MQMD& md) { return descriptor_lines(md, false); }

void write_unloaded(FILE* file, const Parcel& parcel, uint64_t index, const UnloadStyle& style) {
  constexpr size_t kWriteBytes = size_t{64} << 10;
  std::string_view data = parcel.data.view();
  std::string out = style.index ? fmt::format("* Index {}\n", index) : "";
  if (style.data != UnloadStyle::Data::kLines) out += fmt::format("* Length {}\n", data.size());
  out += style.descriptor ? descriptor_lines(parcel.md, style.application_data_as_text) : "N\n";
  do {
    data.remove_prefix(append_data_line(out, data, style));
    if (data.empty()) out += '\n';
    if (out.size() < kWriteBytes && !data.empty()) continue;
    std::fwrite(out.data(), 1, out.size(), file);
    out.clear();
  } while (!data.empty());
}

Error UnloadReader::damage(const std::string& what, size_t line) const {
  return {MQRC_FORMAT_ERROR, fmt::format("{}:{}: {}", name_, line != 0 ? line : line_number_, what)};
}

Result<bool> UnloadReader::read_line() {
  if (std::exchange(line_is_unused_, false)) return true;
  line_.clear();
  int next = 0;
  while ((next = getc_unlocked(file_)) != EOF && next != '\n' && next != '\r') {
    if (next == 0)
      return damage("this is not plain text. If it is UTF-16, save it as UTF-8", line_number_ + 1);
    if (line_.size() == kMaxUnloadLineBytes) return damage("the line is too long", line_number_ + 1);
    line_.push_back(static_cast<char>(next));
  }
  if (std::ferror(file_) != 0) return damage(std::string("cannot read on: ") + std::strerror(errno));
  if (next == EOF && (line_.empty() || line_ == "\x1A")) return false;
  ++line_number_;
  if (next == EOF) unended_line_ = line_number_;
  if (next == '\r' && (next = getc_unlocked(file_)) != '\n') std::ungetc(next, file_);
  if (line_.starts_with(kFileMark)) line_.erase(0, kFileMark.size());
  return true;
}

Status UnloadReader::read_header() {
  bool more = true;
  while (more && trim(line_).empty()) {
    TENACE_ASSIGN(more, read_line());
  }
  std::string_view text = trim(line_);
  if (text.starts_with("AMQSBCG0"))
    return damage("Tenace does not load the output of amqsbcg. Unload the queue with dmpmqmsg");
  const std::string program = text.starts_with('*') ? take_word(text = text.substr(1)) : "";
  begin_part(text);
  if (program == "QLOAD" || program == "DMPMQMSG") return {};
  return damage("this is no file of dmpmqmsg or qload: one starts with the line '* DMPMQMSG'", more ? 0 : 1);
}

// What is added to a file has a header of its own.
void UnloadReader::begin_part(std::string_view header) {
  messages_ = take_word(header).starts_with("VERSION:TENACE") ? std::optional<int64_t>(0) : std::nullopt;
}

Status UnloadReader::take_comment(std::string_view text, MQMD& md) {
  const std::string word = take_word(text);
  const std::optional<int64_t> length = parse_integer(trim(text));
  if (word == "QLOAD" || word == "DMPMQMSG") {
    begin_part(text);
  } else if (is_trailer_word(word) && length && messages_) {
    if (const int64_t found = *std::exchange(messages_, {}); found != *length) {
      return damage(
          fmt::format("{} messages were written, and {} are here. If you have changed the file, correct "
                      "this line",
                      *length, found));
    }
  } else if (word == "LENGTH" && length) {
    if (length_) return damage("the message of this Length is missing", length_line_);
    length_ = length;
    length_line_ = line_number_;
  } else if (const UnloadField* field = word == "EXACT" ? find_unload_field(take_word(text)) : nullptr) {
    const std::optional<std::string> bytes = from_hex(trim(text));
    if (!bytes || bytes->size() != field->width) return damage("the field's exact bytes are not whole");
    bytes->copy(reinterpret_cast<char*>(&md) + field->offset, field->width);
  }
  return {};
}

Status UnloadReader::take_field(std::string_view text, MQMD& md) {
  const std::string code = take_word(text);
  const UnloadField* field = find_unload_field(code);
  if (field == nullptr) return damage("'" + code + "' is no field's code");
  const uint32_t bit = uint32_t{1} << (field - kUnloadFields);
  if ((std::exchange(fields_seen_, fields_seen_ | bit) & bit) != 0)
    return damage("the message has a second " + code + ", so lines may be missing before this one");
  char* place = reinterpret_cast<char*>(&md) + field->offset;
  const auto form = code == field->code ? field->form : UnloadField::kText;
  if (form == UnloadField::kName || form == UnloadField::kText) std::memset(place, ' ', field->width);
  if (trim(text).empty()) return {};
  const std::string_view value = form == UnloadField::kText ? unpadded(text.substr(1)) : trim(text);
  if (form == UnloadField::kNumber) {
    const std::optional<int64_t> number = parse_integer(value);
    if (!number || *number < INT32_MIN || *number > INT32_MAX) return damage(code + " takes a whole number");
    bytes_of(static_cast<int32_t>(*number)).copy(place, field->width);
    return {};
  }
  const auto bytes = form == UnloadField::kHex ? from_hex(value) : std::string(value);
  if (!bytes) return damage(code + " takes pairs of hexadecimal digits");
  if (bytes->size() > field->width) return damage(fmt::format("{} has at most {} bytes", code, field->width));
  bytes->copy(place, field->width);
  return {};
}

Status UnloadReader::take_data(char kind, std::string_view text, std::string& data) const {
  if (kind == 'T') {
    data.append(text.substr(text.empty() ? 0 : 1)).push_back('\n');
  } else if (const Status taken =
                 kind == 'X' ? append_hex_line(text, data) : append_quoted_line(trim(text), data);
             !taken.ok()) {
    return damage(taken.error().text);
  }
  return data.size() > kMaxMessageBytes ? damage("the message is longer than 100 MiB") : Status();
}

Status UnloadReader::check_whole(size_t length, size_t last_line) const {
  if (length_ && *length_ != static_cast<int64_t>(length)) {
    return damage(fmt::format("the message ends after {} bytes, and line {} says that it has {}. If you "
                              "changed its data, remove that line",
                              length, length_line_, *length_),
                  last_line);
  }
  if (length_ || unended_line_ != last_line) return {};
  return damage("the last line has no line end, so the file may have been cut. If it is whole, add one");
}

Result<std::optional<Parcel>> UnloadReader::next() {
  if (line_number_ == 0) TENACE_TRY(read_header());
  Parcel parcel;
  std::string data;
  size_t first_line = 0, last_data_line = 0;
  length_.reset();
  fields_seen_ = 0;
  while (true) {
    TENACE_ASSIGN(const bool more, read_line());
    if (!more) break;
    std::string_view text = line_;
    const bool is_comment = trim(text).starts_with('*');
    if (is_comment) text = trim(text).substr(1);
    std::string_view rest = text;
    const std::string word = take_word(rest);
    const bool starts_message =
        is_comment ? word == "LENGTH" && parse_integer(trim(rest)) : word == "A" || word == "N";
    const bool ends_part = is_comment && (is_trailer_word(word) || word == "DMPMQMSG" || word == "QLOAD");
    line_is_unused_ = (starts_message || ends_part) && last_data_line != 0;
    if (line_is_unused_) break;
    if (starts_message && !is_comment && first_line == 0) first_line = line_number_;
    if (is_comment) {
      TENACE_TRY(take_comment(text, parcel.md));
    } else if (word == "A") {
      TENACE_TRY(take_field(rest, parcel.md));
    } else if (word == "X" || word == "S" || word == "T") {
      if (first_line == 0) return damage("data comes before the A or N line of its message");
      TENACE_TRY(take_data(word[0], rest, data));
      last_data_line = line_number_;
    } else if (!word.empty() && word != "N") {
      // A message that is known to be whole does not suffer for what follows it.
      line_is_unused_ = last_data_line != 0 && length_ == static_cast<int64_t>(data.size());
      if (line_is_unused_) break;
      if (word.find("\xC2\xA0") != std::string::npos)
        return damage("the line has a no-break space. Use plain blanks");
      return damage("a line starts with A, N, X, S, T or *, and a blank");
    }
  }
  if (first_line == 0 && !length_) {
    if (!messages_) return std::optional<Parcel>();
    return damage(
        fmt::format("the file was cut, or its unload was killed: the last line, '* {} {}', is missing",
                    kCompleteWord, *messages_));
  }
  if (last_data_line == 0) return damage("the file ends before the message's data");
  TENACE_TRY(check_whole(data.size(), last_data_line));
  if (messages_) ++*messages_;
  parcel.data = SharedBytes(std::move(data));
  return std::optional(std::move(parcel));
}

}  // namespace tenace
