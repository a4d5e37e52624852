#pragma once

#include <string>
#include <string_view>

#include "base/text.h"

namespace tenace {

enum class Severity : char { kInfo = 'I', kWarning = 'W', kError = 'E' };

// The queue manager's error log. `id` is IBM's message id without the severity letter ("AMQ9002") where MQ
// has such a message, and otherwise one of ours ("TEN1001"). An entry is one line, whatever `text` holds.
class Logger {
 public:
  virtual ~Logger() = default;

  void info(std::string_view id, std::string_view text) { write(Severity::kInfo, id, printable(text)); }
  void warning(std::string_view id, std::string_view text) { write(Severity::kWarning, id, printable(text)); }
  void error(std::string_view id, std::string_view text) { write(Severity::kError, id, printable(text)); }

 private:
  virtual void write(Severity severity, std::string_view id, const std::string& line) = 0;
};

}  // namespace tenace
