#include <algorithm>
#include <span>

#include <fmt/core.h>

#include "audit/layout.h"
#include "audit/report_formats.h"
#include "base/text.h"

namespace tenace::audit {
namespace {

constexpr size_t kMaxNamesInHeading = 6;

Tone tone_of(Level level) {
  if (level == Level::kError) return Tone::kBad;
  return level == Level::kWarning ? Tone::kCaution : Tone::kStrong;
}

template <typename Entry>
std::string entry_label(const Entry& entry) {
  return entry.type.empty() ? entry.object : entry.type + "(" + entry.object + ")";
}

void write_in_full(Page& page, const Finding& finding) {
  page.blank();
  page.line(
      2,
      {{finding.queue_manager}, {entry_label(finding), Tone::kStrong}, {finding.place.text(), Tone::kFaint}});
  page.paragraph(4, finding.message);
  std::string_view lead = "Fix: ";
  for (std::string_view rest = finding.fix; !rest.empty(); lead = "     ") {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    // A command stays on one line, so that it can be pasted.
    if (line.ends_with('.')) {
      page.paragraph(4, std::string(lead) + std::string(line), Tone::kGood);
    } else {
      page.line(4, {{std::string(lead) + std::string(line), Tone::kGood}});
    }
  }
}

void write_group(Page& page, std::span<const Finding> findings) {
  const Rule& rule = findings.front().rule();
  page.blank();
  page.line(0, {{to_upper(level_name(rule.level)), tone_of(rule.level)},
                {fmt::format("{} ({})", rule.title, findings.size()), Tone::kStrong},
                {fmt::format("[{}]", rule.name), Tone::kFaint}});
  page.paragraph(2, rule.explanation);
  if (rule.level != Level::kInfo) {
    for (const Finding& finding : findings) write_in_full(page, finding);
    return;
  }
  std::vector<Row> rows;
  rows.reserve(findings.size());
  for (const Finding& finding : findings) {
    rows.push_back(
        {finding.queue_manager, entry_label(finding), finding.gist, {finding.place.text(), Tone::kFaint}});
  }
  page.blank();
  page.table(2, rows);
}

void write_unchecked(Page& page, const Report& report) {
  if (report.unchecked.empty()) return;
  page.blank();
  page.line(0, {{"NOT CHECKED", Tone::kStrong},
                {fmt::format("Routes that leave the queue managers given ({})", report.unchecked.size()),
                 Tone::kStrong}});
  page.paragraph(2,
                 "They are neither broken nor clean: beyond this point they are not checked. Add the other "
                 "queue managers to follow them.");
  std::vector<Row> rows;
  for (const Unchecked& route : report.unchecked) {
    rows.push_back(
        {route.queue_manager, entry_label(route), {route.place.text(), Tone::kFaint}, route.reason});
  }
  page.blank();
  page.table(2, rows);
}

void write_limits(Page& page, const Report& report) {
  const auto live_rules = report.rules_needing_live();
  if (!live_rules.empty()) {
    const Reading reading = total_reading(report);
    page.paragraph(
        0,
        fmt::format("Read {}. Passed over {} and {} that play no part.", counted(reading.commands, "command"),
                    counted(reading.commands_passed_over, "command"),
                    counted(reading.attributes_passed_over, "attribute")),
        Tone::kFaint);
    std::string unknown;
    for (const auto& [name, place] : reading.unknown_keywords) {
      unknown += fmt::format("{}{} ({})", unknown.empty() ? "" : ", ", name, place.text());
    }
    if (!unknown.empty())
      page.paragraph(0, "Not known to Tenace, and passed over too: " + unknown + ".", Tone::kCaution);
    std::string names;
    for (const std::string_view name : live_rules) names += (names.empty() ? "" : ", ") + std::string(name);
    page.paragraph(0, "Rules that need a live queue manager: " + names + ".", Tone::kFaint);
  }
  if (report.stale_baseline.empty()) return;
  page.paragraph(0, "These lines of the baseline match nothing now, and can go:");
  for (const std::string& entry : report.stale_baseline) page.line(2, {entry});
}

}  // namespace

Reading total_reading(const Report& report) {
  Reading total;
  for (const Site* site : report.sites) {
    total.commands += site->reading.commands;
    total.commands_passed_over += site->reading.commands_passed_over;
    total.attributes_passed_over += site->reading.attributes_passed_over;
    total.unknown_keywords.insert(site->reading.unknown_keywords.begin(),
                                  site->reading.unknown_keywords.end());
  }
  return total;
}

std::string report_summary(const Report& report) {
  std::string summary = "No errors or warnings";
  if (report.reaches(Level::kWarning)) {
    summary = counted(report.count(Level::kError), "error") + ", " +
              counted(report.count(Level::kWarning), "warning");
  }
  if (const size_t notes = report.count(Level::kInfo); notes > 0)
    summary += fmt::format("; {} for information", notes);
  if (report.accepted > 0) summary += fmt::format("; {} accepted by the baseline", report.accepted);
  if (!report.unchecked.empty()) summary += "; " + counted(report.unchecked.size(), "route") + " not checked";
  return summary + ".";
}

std::string report_text(const Report& report, bool colour) {
  Page page(colour);
  std::string names;
  for (const Site* site : report.sites) names += (names.empty() ? "" : ", ") + site->name();
  if (report.sites.size() > kMaxNamesInHeading) names = counted(report.sites.size(), "queue manager");
  page.line(0, {{"Audit of " + names, Tone::kStrong}});

  for (auto first = report.findings.begin(); first != report.findings.end();) {
    const auto end =
        std::find_if(first, report.findings.end(), [&](const Finding& next) { return next.id != first->id; });
    write_group(page, {first, end});
    first = end;
  }
  write_unchecked(page, report);
  page.blank();
  write_limits(page, report);
  page.line(0, {{report_summary(report), report.reaches(Level::kWarning) ? Tone::kCaution : Tone::kGood}});
  return page.take();
}

}  // namespace tenace::audit
