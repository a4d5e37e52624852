#include "base/stanzas.h"

#include <ini.h>

#include <fmt/core.h>

#include "base/text.h"

namespace tenace {
namespace {

constexpr char kExpectedIniLine[] = "expected a heading with a colon at its end, or Key=value under one";

// To inih, the heading "Name:" is a key with no value. So the lines are handed over one by one, which also
// gives each setting its number.
class StanzaReader {
 public:
  explicit StanzaReader(std::vector<std::string_view> lines) : lines_(std::move(lines)) {}

  Result<std::vector<IniStanza>> read() {
    // inih is linked statically, so these are not those of a program that loads the client library.
    [[maybe_unused]] static const bool configured = [] {
      ini_allow_multiline = false;        // Settings are indented.
      ini_allow_inline_comments = false;  // A password may hold a semicolon.
      ini_max_line = kMaxIniLineBytes + 3;
      return true;
    }();
    const int line = ini_parse_stream(next_line, this, take, this);
    if (line == 0) return std::move(stanzas_);
    const std::string_view failed = lines_.at(line - 1);
    return ini_error(line, has_hard_space(failed.substr(0, failed.find('=')))
                               ? "the line has a no-break space. Use plain blanks"
                               : kExpectedIniLine);
  }

 private:
  static bool has_hard_space(std::string_view text) {
    return text.find("\xC2\xA0") != std::string_view::npos;
  }

  static char* next_line(char* buffer, int room, void* user) {
    auto& self = *static_cast<StanzaReader*>(user);
    if (self.line_ == self.lines_.size()) return nullptr;
    buffer[self.lines_[self.line_++].copy(buffer, room - 1)] = '\0';
    return buffer;
  }

  static int take(void* user, const char* /*section*/, const char* key, const char* value) {
    auto& self = *static_cast<StanzaReader*>(user);
    const std::string_view line = self.lines_[self.line_ - 1];
    const bool is_heading = line[line.find_first_of(":=")] == ':';
    if (has_hard_space(key) || (is_heading ? *value != '\0' : self.stanzas_.empty())) return 0;
    if (is_heading) {
      self.stanzas_.push_back({self.line_, key});
    } else {
      self.stanzas_.back().settings.push_back({self.line_, key, value});
    }
    return 1;
  }

  const std::vector<std::string_view> lines_;
  size_t line_ = 0;
  std::vector<IniStanza> stanzas_;
};

}  // namespace

Error ini_error(size_t line, const std::string& problem) {
  return {MQRC_OPTIONS_ERROR, (line == 0 ? "" : fmt::format(":{}", line)) + ": " + printable(problem)};
}

bool same_ini_word(std::string_view left, std::string_view right) {
  return to_upper(left) == to_upper(right);
}

Result<std::vector<IniStanza>> parse_stanzas(std::string_view text) {
  if (text.find('\0') != std::string_view::npos)
    return ini_error(0, "it is not plain text. Save it as UTF-8");
  std::vector<std::string_view> lines = split_lines(text);
  for (size_t i = 0; i < lines.size(); ++i) {
    if (lines[i].size() > kMaxIniLineBytes)
      return ini_error(i + 1, fmt::format("the line is longer than {} bytes", kMaxIniLineBytes));
    // inih would take it for a section, and pass over it.
    if (trim(lines[i]).starts_with('[')) return ini_error(i + 1, kExpectedIniLine);
  }
  return StanzaReader(std::move(lines)).read();
}

}  // namespace tenace
