#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "admin/command.h"

// Runs MQSC text on a running queue manager. Each `done` runs once, never inside the call.
namespace tenace::admin {

inline constexpr size_t kMaxReplyBytes = size_t{64} << 20;

struct MqscAnswer {
  Reason reason = MQRC_NONE;  // MQRCCF_PARM_SYNTAX_ERROR for a syntax error.
  std::string output;         // As runmqsc prints it.
};

// `text` is one command.
void run_mqsc(const QueueManager& manager, const Principal& principal, std::string_view text,
              std::function<void(MqscAnswer)> done);

struct ScriptOutcome {
  size_t commands = 0;
  // Each is one printable line, such as "line 3: AMQ8150E: Object Q already exists.".
  std::vector<std::string> failures;
  std::vector<std::string> warnings;
};

// Runs the commands of a file one after another, and carries on after a failure. `manager` must outlast that.
void run_script(const QueueManager& manager, const Principal& principal, std::string_view script,
                std::function<void(ScriptOutcome)> done);

}  // namespace tenace::admin
