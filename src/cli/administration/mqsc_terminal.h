#pragma once

#include <optional>
#include <string>

namespace tenace {

// Reads a line at a terminal, with editing, a history, and Tab to complete MQSC keywords. None at Ctrl-D.
std::optional<std::string> edit_mqsc_line(const std::string& prompt);

}  // namespace tenace
