#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

// IBM's form of settings, as in qm.ini and mqclient.ini: "Name:" on a line, then lines of Key=value. A line
// that starts with # or ; is a comment. A value has no quotes and no comment, since a password may hold
// those.
namespace tenace {

inline constexpr size_t kMaxIniLineBytes = 4096;

struct IniSetting {
  size_t line;
  std::string key, value;
};

struct IniStanza {
  size_t line;
  std::string name;
  std::vector<IniSetting> settings;
};

// `text` is UTF-8. An error's text goes behind the file's name.
Result<std::vector<IniStanza>> parse_stanzas(std::string_view text);
// Line 0 is the file as a whole.
Error ini_error(size_t line, const std::string& problem);
bool same_ini_word(std::string_view left, std::string_view right);

}  // namespace tenace
