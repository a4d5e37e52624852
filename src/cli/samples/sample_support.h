#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/support/arguments.h"
#include "mqi/verbs.h"

// What amqsput, amqsget and amqsbcg share. They use the MQI as any application does, and print what the
// programs of those names print, because scripts read it.
namespace tenace {

// The positional arguments after the queue, by position. Fails with the exit code.
struct SampleArguments {
  std::string queue;
  std::string queue_manager;
  std::vector<std::string> more;

  std::optional<int> parse(Arguments& arguments, const std::string& more_help, int exit_code_if_missing);
  // Prints "LABEL N" if that argument was given.
  MQLONG number(size_t index, const std::string& label, MQLONG usual) const;
};

// A program whose name ends in "c" connects as a client. MQSAMP_USER_ID names a user, whose password is read
// from standard input.
CallResult connect_sample(const Arguments& arguments, const std::string& queue_manager, MQHCONN& connection);

// Prints "VERB ended with reason code N" unless the reason is 0, and any explanation to standard error.
CallResult report_sample(const std::string& verb, CallResult completion);

}  // namespace tenace
