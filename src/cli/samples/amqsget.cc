#include <cstdio>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/samples/sample_support.h"

namespace tenace {
namespace {

void get_sample_messages(MQHCONN connection, MQHOBJ queue) {
  constexpr MQLONG kWaitMs = 15000;
  constexpr MQLONG kBufferBytes = 65535;
  std::string buffer(kBufferBytes, '\0');
  const auto output_works = [] { return std::fflush(stdout) == 0 && std::ferror(stdout) == 0; };
  while (output_works()) {
    MQMD md = {MQMD_DEFAULT};
    MQGMO gmo = {MQGMO_DEFAULT};
    gmo.Options = MQGMO_WAIT | MQGMO_SYNCPOINT | MQGMO_CONVERT | MQGMO_FAIL_IF_QUIESCING;
    gmo.WaitInterval = kWaitMs;
    MQLONG length = 0;
    const CallResult got = mq_get(connection, queue, &md, &gmo, kBufferBytes, buffer.data(), &length);
    if (got.reason == MQRC_NO_MSG_AVAILABLE) return print_line("no more messages");
    if (!report_sample("MQGET", got).ok() || got.reason == MQRC_TRUNCATED_MSG_FAILED) return;
    const std::string text = buffer.substr(0, static_cast<size_t>(length));
    print_line("message <" + text.substr(0, text.find('\0')) + ">");
    // A message leaves the queue only after it has been printed.
    const bool printed = output_works();
    if (!report_sample(printed ? "MQCMIT" : "MQBACK", printed ? mq_cmit(connection) : mq_back(connection))
             .ok())
      return;
  }
}

}  // namespace

int run_amqsget(Arguments& arguments) {
  constexpr int kMissingQueueExit = 99;
  arguments.footer("Takes messages off the queue and prints them, until none has come for 15 seconds.");
  SampleArguments given;
  if (const auto exit_code = given.parse(arguments, "Open options, close options", kMissingQueueExit))
    return *exit_code;
  print_line("Sample AMQSGET0 start");
  MQHCONN connection = MQHC_UNUSABLE_HCONN;
  const CallResult connected =
      report_sample("MQCONNX", connect_sample(arguments, given.queue_manager, connection));
  if (!connected.ok()) return connected.reason;

  MQOD od = {MQOD_DEFAULT};
  set_field(od.ObjectName, given.queue);
  const MQLONG options = given.number(0, "open  options are", MQOO_INPUT_AS_Q_DEF | MQOO_FAIL_IF_QUIESCING);
  MQHOBJ queue = MQHO_UNUSABLE_HOBJ;
  if (report_sample("MQOPEN", mq_open(connection, &od, options, &queue)).ok()) {
    get_sample_messages(connection, queue);
    report_sample("MQCLOSE", mq_close(connection, &queue, given.number(1, "close options are", MQCO_NONE)));
  } else {
    print_line("unable to open queue for input");
  }
  report_sample("MQDISC", mq_disc(&connection));
  print_line("Sample AMQSGET0 end");
  return 0;
}

}  // namespace tenace
