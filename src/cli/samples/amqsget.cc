#include "base/text.h"
#include "cli/commands.h"
#include "cli/samples/sample_support.h"

namespace tenace {

int run_amqsget(Arguments& arguments) {
  arguments.footer("Takes messages off the queue and prints them, until none has come for 15 seconds.");
  const Sample sample{.title = "AMQSGET0", .more_help = "Open options, close options"};
  return run_sample(arguments, sample, [](MQHCONN connection, SampleArguments& given) {
    MQOD od = {MQOD_DEFAULT};
    set_field(od.ObjectName, given.object);
    const MQLONG options = given.number(0, "open  options are", MQOO_INPUT_AS_Q_DEF | MQOO_FAIL_IF_QUIESCING);
    MQHOBJ queue = MQHO_UNUSABLE_HOBJ;
    if (report_sample("MQOPEN", mq_open(connection, &od, options, &queue)).ok()) {
      get_sample_messages(connection, queue, 15'000);
      report_sample("MQCLOSE", mq_close(connection, &queue, given.number(1, "close options are", MQCO_NONE)));
    } else {
      print_line("unable to open queue for input");
    }
  });
}

}  // namespace tenace
