#include <cstdio>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/samples/sample_support.h"
#include "cli/support/input.h"

namespace tenace {
namespace {

void put_sample_lines(MQHCONN connection, MQHOBJ queue) {
  while (true) {
    std::fflush(stdout);
    const auto line = read_input_line();
    if (!line.ok()) report_sample("MQPUT", line.error());
    const std::string text = line.ok() ? line->value_or("") : "";
    if (text.empty()) return;
    MQMD md = {MQMD_DEFAULT};
    set_field(md.Format, MQFMT_STRING);
    MQPMO pmo = {MQPMO_DEFAULT};
    pmo.Options = MQPMO_NO_SYNCPOINT | MQPMO_FAIL_IF_QUIESCING;
    const auto length = static_cast<MQLONG>(text.size());
    if (!report_sample("MQPUT", mq_put(connection, queue, &md, &pmo, length, text.data())).ok()) return;
  }
}

}  // namespace

int run_amqsput(Arguments& arguments) {
  constexpr int kMissingQueueExit = 99;
  arguments.footer(
      "Each line of standard input becomes a message, with the queue's default persistence.\n"
      "An empty line ends the input.");
  SampleArguments given;
  const auto exit_code = given.parse(
      arguments, "Open options, close options, the target queue manager, the dynamic queue's name",
      kMissingQueueExit);
  if (exit_code) return *exit_code;
  print_line("Sample AMQSPUT0 start");
  MQHCONN connection = MQHC_UNUSABLE_HCONN;
  const CallResult connected =
      report_sample("MQCONNX", connect_sample(arguments, given.queue_manager, connection));
  if (!connected.ok()) return connected.reason;

  MQOD od = {MQOD_DEFAULT};
  set_field(od.ObjectName, given.queue);
  print_line("target queue is " + given.queue);
  if (given.more.size() > 2) {
    set_field(od.ObjectQMgrName, given.more[2]);
    print_line("target queue manager is " + given.more[2]);
  }
  if (given.more.size() > 3) {
    set_field(od.DynamicQName, given.more[3]);
    print_line("dynamic queue name is " + given.more[3]);
  }
  const MQLONG options = given.number(0, "open  options are", MQOO_OUTPUT | MQOO_FAIL_IF_QUIESCING);
  MQHOBJ queue = MQHO_UNUSABLE_HOBJ;
  if (report_sample("MQOPEN", mq_open(connection, &od, options, &queue)).ok()) {
    put_sample_lines(connection, queue);
    report_sample("MQCLOSE", mq_close(connection, &queue, given.number(1, "close options are", MQCO_NONE)));
  } else {
    print_line("unable to open queue for output");
  }
  report_sample("MQDISC", mq_disc(&connection));
  print_line("Sample AMQSPUT0 end");
  return 0;
}

}  // namespace tenace
