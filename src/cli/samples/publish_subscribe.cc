// amqspub and amqssub.
#include "cli/commands.h"
#include "cli/samples/sample_support.h"

namespace tenace {
namespace {

void point_at(MQCHARV& field, std::string& text) {
  field.VSPtr = text.data();
  field.VSLength = static_cast<MQLONG>(text.size());
}

}  // namespace

int run_amqspub(Arguments& arguments) {
  arguments.footer("Each line of standard input becomes a publication. An empty line ends the input.");
  return run_sample(arguments, {"AMQSPUBA", "topic string"}, [](MQHCONN connection, SampleArguments& given) {
    print_line("target topic is " + given.object);
    MQOD od = {MQOD_DEFAULT};
    od.Version = MQOD_VERSION_4;
    od.ObjectType = MQOT_TOPIC;
    point_at(od.ObjectString, given.object);
    MQHOBJ topic = MQHO_UNUSABLE_HOBJ;
    if (!report_sample("MQOPEN", mq_open(connection, &od, MQOO_OUTPUT | MQOO_FAIL_IF_QUIESCING, &topic)).ok())
      return print_line("unable to open topic for publish");
    put_sample_lines(connection, topic);
  });
}

int run_amqssub(Arguments& arguments) {
  constexpr MQLONG kWaitMs = 30'000;
  arguments.footer("Subscribes, and prints publications until none has come for 30 seconds.");
  return run_sample(arguments, {"AMQSSUBA", "topic string"}, [](MQHCONN connection, SampleArguments& given) {
    MQSD sd = {MQSD_DEFAULT};
    sd.Options = MQSO_CREATE | MQSO_NON_DURABLE | MQSO_MANAGED | MQSO_FAIL_IF_QUIESCING;
    point_at(sd.ObjectString, given.object);
    MQHOBJ queue = MQHO_NONE, subscription = MQHO_NONE;
    if (!report_sample("MQSUB", mq_sub(connection, &sd, &queue, &subscription)).ok())
      return print_line("unable to subscribe to topic");
    get_sample_messages(connection, queue, kWaitMs, "Calling MQGET : 30 seconds wait time\n");
  });
}

}  // namespace tenace
