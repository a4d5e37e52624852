#include "base/text.h"
#include "cli/commands.h"
#include "cli/samples/sample_support.h"

namespace tenace {

int run_amqsput(Arguments& arguments) {
  arguments.footer(
      "Each line of standard input becomes a message, with the queue's default persistence.\n"
      "An empty line ends the input.");
  const Sample sample{
      .title = "AMQSPUT0",
      .more_help = "Open options, close options, the target queue manager, the dynamic queue's name"};
  return run_sample(arguments, sample, [](MQHCONN connection, SampleArguments& given) {
    MQOD od = {MQOD_DEFAULT};
    set_field(od.ObjectName, given.object);
    print_line("target queue is " + given.object);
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
  });
}

}  // namespace tenace
