#include "audit/explanation.h"
#include "cli/analysis/estate_options.h"
#include "cli/commands.h"

namespace tenace {

int run_explain(Arguments& arguments) {
  std::string queue_manager;
  audit::Question question{};
  std::vector<std::string> files, others;
  bool json = false;
  arguments.positional("QMGR", queue_manager, "The queue manager that the application connects to")
      .required();
  arguments.positional("QUEUE", question.name, "The queue that it opens").required();
  arguments.option("--qmgr", "TARGET", question.queue_manager, "The queue manager name in its MQOD");
  arguments.flag("--topic", question.topic, "QUEUE is a topic string, or the name of a topic object")
      .excludes("--qmgr");
  declare_mqsc_option(arguments, files);
  arguments.option("--with", "QMGR", others,
                   "Follow the route into this running queue manager too; repeat it for more");
  arguments.flag("--json", json, "Print JSON");
  arguments.footer(
      "Examples:\n"
      "  tenace explain QM1 PAYMENTS\n"
      "  tenace explain QM1 REPLIES --qmgr QM2\n"
      "  tenace explain QM1 PAYMENTS --mqsc QM1.mqsc --mqsc QM2.mqsc\n\n"
      "Exits with 0, with 1 if the path does not resolve, or with 2 if it could not run.");
  if (const auto exit_code = arguments.parse()) return *exit_code;

  if (files.empty()) others.insert(others.begin(), queue_manager);
  const Result<audit::Estate> estate =
      load_estate(files, others, files.empty() ? question.names() : std::vector<std::string>());
  const Result<const audit::Site*> site = !estate.ok()    ? Result<const audit::Site*>(estate.error())
                                          : files.empty() ? &estate->sites().front()
                                                          : find_site(*estate, queue_manager);
  if (!site.ok()) {
    print_error("tenace explain: " + site.error().text);
    return kExitCouldNotRun;
  }
  for (const audit::Site& each : estate->sites()) {
    for (const audit::RefusedCommand& command : each.reading.refused) {
      print_error(command.place.text() + ": not applied: " + command.problem);
    }
  }
  question.site = *site;
  const audit::Journey journey = trace(*estate, question);
  print(json ? explanation_json(*estate, question, journey)
             : explanation_text(*estate, question, journey, wants_colour()));
  return journey.ending == audit::Ending::kBroken ? 1 : 0;
}

}  // namespace tenace
