#include "base/stanzas.h"

#include <fmt/core.h>

#include "base/text.h"

namespace tenace {

Error ini_error(size_t line, const std::string& problem) {
  return {MQRC_OPTIONS_ERROR, (line == 0 ? "" : fmt::format(":{}", line)) + ": " + printable(problem)};
}

bool same_ini_word(std::string_view left, std::string_view right) {
  return to_upper(left) == to_upper(right);
}

Result<std::vector<IniStanza>> parse_stanzas(std::string_view text) {
  if (text.find('\0') != std::string_view::npos)
    return ini_error(0, "it is not plain text. Save it as UTF-8");
  std::vector<IniStanza> stanzas;
  size_t number = 0;
  for (std::string_view line : split_lines(text)) {
    ++number;
    if (line.size() > kMaxIniLineBytes)
      return ini_error(number, fmt::format("the line is longer than {} bytes", kMaxIniLineBytes));
    line = trim(line);
    if (line.empty() || line[0] == '#' || line[0] == ';') continue;
    const size_t mark = line.find_first_of(":=");
    const bool is_heading = mark + 1 == line.size() && line[mark] == ':';
    if (!is_heading && (mark == std::string_view::npos || line[mark] != '=' || stanzas.empty()))
      return ini_error(number, "expected a heading with a colon at its end, or Key=value under one");
    std::string name(trim(line.substr(0, mark)));
    if (name.find("\xC2\xA0") != std::string::npos)
      return ini_error(number, "the line has a no-break space. Use plain blanks");
    if (is_heading) {
      stanzas.push_back({number, std::move(name)});
    } else {
      stanzas.back().settings.push_back({number, std::move(name), std::string(trim(line.substr(mark + 1)))});
    }
  }
  return stanzas;
}

}  // namespace tenace
