#include "admin/offline.h"

#include <algorithm>

#include "admin/commands/object_handlers.h"
#include "admin/definitions.h"
#include "admin/mqsc/mqsc_parser.h"

namespace tenace {
namespace {

using Planner = Result<admin::Change> (*)(const Catalog&, const admin::Command&);

// Null for a command that defines nothing.
Planner planner_for(const admin::CommandSpec* spec) {
  if (!spec) return nullptr;
  if (spec->run == admin::define_object) return admin::plan_define;
  if (spec->run == admin::alter_object) return admin::plan_alter;
  return spec->run == admin::delete_object ? admin::plan_delete : nullptr;
}

OfflineChange report_change(const admin::Statement& statement, const admin::Command& command,
                            const admin::Change& change) {
  OfflineChange report{statement.first_line(), change.before, change.after ? &*change.after : nullptr,
                       change.before && command.spec->run == admin::define_object};
  for (const admin::Parameter& named : command.attributes) {
    report.named.emplace_back(named.attribute->selector, statement.line_at(named.offset));
  }
  return report;
}

void note_unknown(OfflineSummary& summary, std::string_view words, int line) {
  constexpr size_t kLongestKept = 32;
  words = words.substr(0, kLongestKept);
  auto& unknown = summary.unknown_keywords;
  const bool is_new = std::ranges::count(unknown, words, &std::pair<std::string, int>::first) == 0;
  if (is_new && unknown.size() < kMaxUnknownKeywords) unknown.emplace_back(words, line);
}

void count_skipped(OfflineSummary& summary, const admin::Statement& statement, const admin::Parsed& parsed) {
  summary.skipped_attributes += parsed.skipped.size();
  for (const admin::Term& term : parsed.skipped)
    note_unknown(summary, term.word, statement.line_at(term.begin));
}

void count_unknown_command(OfflineSummary& summary, const admin::Statement& statement) {
  // Those of every platform.
  constexpr std::string_view kVerbs[] = {"ALTER",   "ARCHIVE", "BACKUP", "CLEAR",   "DEFINE",  "DELETE",
                                         "DISPLAY", "MOVE",    "PING",   "PURGE",   "RECOVER", "REFRESH",
                                         "RESET",   "RESOLVE", "RESUME", "RVERIFY", "SET",     "START",
                                         "STOP",    "SUSPEND", "ALT",    "DEF",     "DIS"};
  const std::vector<admin::Term> terms = admin::split_terms(statement.text).terms;
  if (terms.empty() || std::ranges::count(kVerbs, terms[0].word) == 0) ++summary.verbless_commands;
  if (terms.empty()) return;
  note_unknown(summary, terms[0].word + (terms.size() > 1 ? " " + terms[1].word : ""),
               statement.first_line());
}

}  // namespace

OfflineSummary apply_script(Catalog& catalog, std::string_view script,
                            const std::function<void(const OfflineChange&)>& observer) {
  OfflineSummary summary;
  admin::for_each_statement(script, [&](const admin::Statement& statement) {
    const admin::Parsed parsed = admin::parse_mqsc(statement, admin::Strictness::kLenient);
    const Planner plan = planner_for(parsed.command.spec);
    if (!plan) {
      ++summary.skipped_commands;
      if (!parsed.command.spec) count_unknown_command(summary, statement);
      return;
    }
    const auto refuse = [&](int line, const Error& error) {
      summary.problems.push_back({line, error.reason, error.text, admin::object_type_of(parsed.command),
                                  parsed.command.name, parsed.command.kind, plan == admin::plan_delete});
    };
    if (parsed.error)
      return refuse(statement.line_at(parsed.error->begin), {MQRCCF_PARM_SYNTAX_ERROR, parsed.error->text});
    Result<admin::Change> change = plan(catalog, parsed.command);
    if (!change.ok()) return refuse(statement.first_line(), change.error());

    ++summary.applied_commands;
    count_skipped(summary, statement, parsed);
    if (observer) observer(report_change(statement, parsed.command, *change));
    if (change->after) {
      catalog.put(std::move(*change->after));
    } else {
      catalog.erase(change->before->type(), parsed.command.name);
    }
  });
  return summary;
}

std::string dumped_queue_manager_name(std::string_view script) {
  constexpr size_t kHeaderBytes = 4096;
  constexpr std::string_view kLabel = "Queue manager name:";
  std::string name;
  admin::LineDecoder decoder([&](std::string_view line, bool) {
    const std::string_view comment = line.starts_with('*') ? trim(line.substr(1)) : "";
    if (name.empty() && comment.starts_with(kLabel)) name = trim(comment.substr(kLabel.size()));
  });
  decoder.feed(script.substr(0, kHeaderBytes));
  decoder.finish();
  return is_object_name(name) ? name : "";
}

}  // namespace tenace
