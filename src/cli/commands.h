#pragma once

#include "cli/support/arguments.h"
#include "cli/support/output.h"

namespace tenace {

#define TENACE_COMMAND(words, function, summary) int function(Arguments& arguments);
#define IBM_COMMAND(name, function, usage_exit_code, summary) int function(Arguments& arguments);
#include "cli/commands.inc"
#undef TENACE_COMMAND
#undef IBM_COMMAND

}  // namespace tenace
