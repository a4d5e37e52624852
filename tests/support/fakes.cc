#include "support/fakes.h"

#include <algorithm>

namespace tenace {

bool RecordingLogger::contains(std::string_view text) const {
  return std::ranges::any_of(lines_, [&](const std::string& line) { return line.find(text) != line.npos; });
}

void RecordingLogger::write(Severity severity, std::string_view id, const std::string& line) {
  lines_.push_back(std::string(id) + static_cast<char>(severity) + ": " + line);
}

}  // namespace tenace
