#include <algorithm>

#include <fmt/core.h>

#include "audit/migration.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/analysis/estate_options.h"
#include "cli/commands.h"

namespace tenace {
namespace {

using audit::Fit;
using MigratedObjects = std::vector<audit::MigratedObject>;

size_t count_fitting(const MigratedObjects& objects, Fit fit) {
  return std::ranges::count(objects, fit, &audit::MigratedObject::fit);
}

void print_migration_json(const MigratedObjects& objects) {
  Json summary = Json::object(), list = Json::array();
  for (const Fit fit : {Fit::kWorks, Fit::kDiffers, Fit::kStays})
    summary.set(fit_name(fit), count_fitting(objects, fit));
  for (const audit::MigratedObject& object : objects) {
    Json obstacles = Json::array();
    for (const auto& [fit, cause, cure] : object.obstacles)
      obstacles.push(Json::object({{"verdict", fit_name(fit)}, {"cause", cause}, {"cure", cure}}));
    list.push(Json::object({{"qmgr", object.queue_manager},
                            {"object", object.label},
                            {"file", object.place.file},
                            {"line", object.place.line},
                            {"verdict", fit_name(object.fit())},
                            {"obstacles", obstacles}}));
  }
  print_line(Json::object({{"summary", summary}, {"objects", list}}).dump(2));
}

void print_migration(const MigratedObjects& objects) {
  constexpr std::pair<Fit, const char*> kHeadings[] = {{Fit::kWorks, "Works as it is"},
                                                       {Fit::kDiffers, "Behaves differently"},
                                                       {Fit::kStays, "Will not move as it is"}};
  for (const auto& [fit, heading] : kHeadings) {
    if (count_fitting(objects, fit) > 0) print_line(std::string(heading) + ":");
    for (const audit::MigratedObject& object : objects) {
      if (object.fit() != fit) continue;
      print_line(
          printable(fmt::format("  {} {}  {}", object.queue_manager, object.label, object.place.text())));
      for (const audit::Obstacle& obstacle : object.obstacles) {
        print_line(printable("      " + obstacle.cause +
                             (obstacle.cause.ends_with('.') || obstacle.cause.ends_with('?') ? "" : ".")));
        print_line(printable("        Cure: " + obstacle.cure));
      }
    }
    if (count_fitting(objects, fit) > 0) print_line();
  }
  print_line(
      fmt::format("Work: {}. Differ: {}. Will not move: {}. Messages move with tenace bridge or dmpmqmsg.",
                  count_fitting(objects, Fit::kWorks), count_fitting(objects, Fit::kDiffers),
                  count_fitting(objects, Fit::kStays)));
}

}  // namespace

int run_migrate(Arguments& arguments) {
  std::vector<std::string> names;
  std::string fail_on = "stays";
  bool as_json = false;
  declare_mqsc_option(arguments, names);
  arguments.positional("FILE", names, "More such files");
  arguments.flag("--json", as_json, "Print JSON");
  arguments.option("--fail-on", "VERDICT", fail_on, "The least that gives exit code 1 (stays)")
      .one_of({"differs", "stays", "never"});
  arguments.footer(
      "Example: tenace migrate --mqsc QM1.mqsc QM2.mqsc\n"
      "Exits with 0 if all can move, with 1 if something cannot, or with 2 if it could not run.");
  if (const auto exit_code = arguments.parse()) return *exit_code;
  if (names.empty()) return arguments.reject("name the output of dmpmqcfg with --mqsc FILE");

  const Result<std::vector<audit::MqscFile>> files = read_mqsc_arguments(names);
  const Result<MigratedObjects> objects = files.ok() ? audit::assess_migration(*files) : files.error();
  if (!objects.ok()) {
    print_error("tenace migrate: " + objects.error().text);
    return kExitCouldNotRun;
  }
  as_json ? print_migration_json(*objects) : print_migration(*objects);
  const size_t failing = count_fitting(*objects, Fit::kStays) +
                         (fail_on == "differs" ? count_fitting(*objects, Fit::kDiffers) : 0);
  return fail_on != "never" && failing > 0 ? 1 : 0;
}

}  // namespace tenace
