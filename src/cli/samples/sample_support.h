#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "cli/support/arguments.h"
#include "mqi/verbs.h"

// What the sample programs share. They use the MQI as any application does, and print what the
// programs of those names print, because scripts read it.
namespace tenace {

// The positional arguments after the queue, by position. Fails with the exit code.
struct SampleArguments {
  std::string object;  // A queue's name, or a topic string.
  std::string queue_manager;
  std::vector<std::string> more;

  std::optional<int> parse(Arguments& arguments, const std::string& more_help, int exit_code_if_missing,
                           const std::string& what = "queue name");
  // Prints "LABEL N" if that argument was given.
  MQLONG number(size_t index, const std::string& label, MQLONG usual) const;
};

// A program whose name ends in "c" connects as a client. MQSAMP_USER_ID names a user, whose password is read
// from standard input.
CallResult connect_sample(const Arguments& arguments, const std::string& queue_manager, MQHCONN& connection,
                          MQLONG options = MQCNO_NONE);

// Prints "VERB ended with reason code N" unless the reason is 0, and any explanation to standard error.
CallResult report_sample(const std::string& verb, CallResult completion);

struct Sample {
  std::string title;  // As in "Sample AMQSPUT0 start".
  std::string object = "queue name";
  std::string more_help = "No effect";
  MQLONG connect_options = MQCNO_NONE;
};
// Reads the arguments, connects, does the work and disconnects. Returns the exit code.
int run_sample(Arguments& arguments, const Sample& sample,
               const std::function<void(MQHCONN, SampleArguments&)>& work);

// Up to an empty line of standard input.
void put_sample_lines(MQHCONN connection, MQHOBJ queue);
// Until none has come for `wait_ms`.
void get_sample_messages(MQHCONN connection, MQHOBJ queue, MQLONG wait_ms, std::string_view before_each = "");
// Whether the unit of work ended with a connection that is back.
bool was_cut_by_reconnection(const CallResult& result);

}  // namespace tenace
