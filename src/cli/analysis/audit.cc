#include "audit/audit.h"

#include <algorithm>

#include "audit/baseline.h"
#include "audit/report_formats.h"
#include "base/whole_file.h"
#include "cli/analysis/estate_options.h"
#include "cli/commands.h"

namespace tenace {
namespace {

struct AuditOptions {
  std::vector<std::string> queue_managers;
  std::vector<std::string> files;
  std::optional<std::string> baseline;
  std::optional<std::string> new_baseline;
  std::string fail_on = "warning";
  bool json = false;
  bool csv = false;
  bool svg = false;

  audit::Level failing_level() const {
    if (fail_on == "error") return audit::Level::kError;
    return fail_on == "info" ? audit::Level::kInfo : audit::Level::kWarning;
  }
};

Result<audit::Baseline> read_baseline(const std::string& path) {
  TENACE_ASSIGN(const std::string bytes, read_whole_file(path, kMaxAuditedFileBytes));
  Result<audit::Baseline> baseline = audit::parse_baseline(bytes);
  if (baseline.ok()) return baseline;
  return Error{baseline.reason(), "Baseline " + path + ": " + baseline.error().text +
                                      ". Use a file from --write-baseline or from --json."};
}

void print_report(const AuditOptions& options, const audit::Estate& estate, const audit::Report& report) {
  if (options.json) return print(report_json(report));
  if (options.svg) return print(report_svg(estate, report));
  if (!options.csv) return print(report_text(report, wants_colour()));
  print(report_csv(report));
  if (!report.unchecked.empty()) print_error(report_summary(report));
}

// Whether the findings pass.
Result<bool> audit_and_print(const AuditOptions& options) {
  std::vector<std::string> running =
      options.files.empty() ? options.queue_managers : std::vector<std::string>();
  if (options.files.empty() && running.empty()) running.emplace_back();  // The default queue manager.
  TENACE_ASSIGN(const audit::Estate estate, load_estate(options.files, running));

  std::vector<const audit::Site*> sites;
  if (options.files.empty() || options.queue_managers.empty()) {
    for (const audit::Site& site : estate.sites()) sites.push_back(&site);
  } else {
    for (const std::string& name : options.queue_managers) {
      TENACE_ASSIGN(const audit::Site* site, find_site(estate, name));
      if (std::ranges::count(sites, site) == 0) sites.push_back(site);
    }
  }
  audit::Report report = run_rules(estate, std::move(sites));

  if (options.new_baseline) {
    const audit::Level level = std::min(options.failing_level(), audit::Level::kWarning);
    TENACE_TRY(write_whole_file(*options.new_baseline, write_baseline(report, level)));
  }
  if (const auto& path = options.new_baseline ? options.new_baseline : options.baseline) {
    TENACE_ASSIGN(const audit::Baseline baseline, read_baseline(*path));
    apply_baseline(baseline, report);
  }
  print_report(options, estate, report);
  return options.fail_on == "never" || !report.reaches(options.failing_level());
}

}  // namespace

int run_audit(Arguments& arguments) {
  AuditOptions options;
  arguments.positional(
      "QMGR", options.queue_managers,
      "Running queue managers; routes are followed from one into the next. With --mqsc, those "
      "to report on, if not all");
  declare_mqsc_option(arguments, options.files);
  arguments.flag("--json", options.json, "Print JSON");
  arguments.flag("--csv", options.csv, "Print the findings as CSV").excludes("--json");
  arguments.flag("--svg", options.svg, "Print a drawing of the routes").excludes("--json").excludes("--csv");
  arguments
      .option("--fail-on", "LEVEL", options.fail_on, "The least severity that gives exit code 1 (warning)")
      .one_of({"info", "warning", "error", "never"});
  arguments.option("--baseline", "FILE", options.baseline,
                   "Leave out the accepted findings in this file, from --write-baseline or --json");
  arguments
      .option("--write-baseline", "FILE", options.new_baseline,
              "Accept today's findings, and write them here")
      .excludes("--baseline");
  arguments.footer(
      "Examples:\n"
      "  tenace audit QM1\n"
      "  tenace audit --mqsc QM1.mqsc --mqsc QM2.mqsc --svg > routes.svg\n"
      "  tenace audit --mqsc QM1=dump.mqsc --mqsc QM1=change.mqsc --baseline accepted.txt\n\n"
      "Exits with 0 when clean, with 1 on warnings or errors, or with 2 if it could not run.");
  if (const auto exit_code = arguments.parse()) return *exit_code;

  const Result<bool> passed = audit_and_print(options);
  if (passed.ok()) return *passed ? 0 : 1;
  print_error("tenace audit: " + passed.error().text);
  return kExitCouldNotRun;
}

}  // namespace tenace
