#include "audit/baseline.h"

#include <algorithm>

#include <fmt/core.h>

#include "admin/mqsc/script_text.h"
#include "base/json.h"
#include "base/text.h"

namespace tenace::audit {
namespace {

// The words of a line, one blank apart, up to one that starts a comment.
std::string baseline_entry(std::string_view line) {
  constexpr std::string_view kBlanks = " \t\r\n";
  std::string entry;
  for (size_t at = line.find_first_not_of(kBlanks); at != std::string_view::npos && line[at] != '#';) {
    const size_t end = line.find_first_of(kBlanks, at);
    entry += (entry.empty() ? "" : " ") + printable(line.substr(at, end - at));
    at = line.find_first_not_of(kBlanks, end);
  }
  return entry;
}

std::string entry_for(std::string_view rule, std::string_view queue_manager, std::string_view object,
                      std::string_view subject) {
  std::string line = fmt::format("{} {} {} {}", rule, queue_manager, object.empty() ? "-" : object, subject);
  // A '#' in a name must not start a comment.
  for (size_t at = line.find('#'); at != std::string::npos; at = line.find('#', at))
    line.replace(at, 1, "\\x23");
  return baseline_entry(line);
}

std::string entry_for(const Finding& finding) {
  return entry_for(finding.rule().name, finding.queue_manager, finding.object, finding.subject);
}

Status check_entry(const std::string& entry) {
  const std::string rule = entry.substr(0, entry.find(' '));
  if (std::ranges::count(entry, ' ') < 2) {
    return Error{MQRC_UNEXPECTED_ERROR,
                 "a line needs a rule, a queue manager and an object, with blanks between them"};
  }
  if (std::ranges::count(all_rules(), rule, &Rule::name) == 0) {
    return Error{MQRC_UNEXPECTED_ERROR, "there is no rule '" + rule + "'"};
  }
  return {};
}

Result<Baseline> parse_json_baseline(std::string_view text) {
  TENACE_ASSIGN(const Json report, Json::parse(text));
  if (report["findings"].kind() != Json::Kind::kArray) {
    return Error{MQRC_UNEXPECTED_ERROR, "the JSON has no array \"findings\""};
  }
  Baseline baseline;
  for (const Json& finding : report["findings"].items()) {
    std::string entry = entry_for(finding["rule"].text(), finding["qmgr"].text(), finding["object"].text(),
                                  finding["subject"].text());
    TENACE_TRY(check_entry(entry));
    baseline.insert(std::move(entry));
  }
  return baseline;
}

}  // namespace

Result<Baseline> parse_baseline(std::string_view bytes) {
  std::vector<std::string> lines;
  std::string text;
  admin::LineDecoder decoder([&](std::string_view line, bool) { text += lines.emplace_back(line) + "\n"; });
  decoder.feed(bytes);
  decoder.finish();
  // Compact JSON may be one line, and longer than the decoder allows.
  if (bytes.starts_with('{')) return parse_json_baseline(bytes);
  if (text.find_first_not_of(" \t\n") == text.find('{') && text.find('{') != std::string::npos)
    return parse_json_baseline(text);

  Baseline baseline;
  for (size_t number = 1; number <= lines.size(); ++number) {
    std::string entry = baseline_entry(lines[number - 1]);
    if (entry.empty()) continue;
    if (const Status status = check_entry(entry); !status.ok()) {
      return Error{status.reason(), fmt::format("line {}: {}", number, status.error().text)};
    }
    baseline.insert(std::move(entry));
  }
  return baseline;
}

std::string write_baseline(const Report& report, Level level) {
  Baseline baseline;
  for (const Finding& finding : report.findings) {
    if (finding.rule().level >= level) baseline.insert(entry_for(finding));
  }
  std::string text = "# Findings that 'tenace audit --baseline' accepts: RULE QMGR OBJECT [SUBJECT]\n";
  for (const std::string& entry : baseline) text += entry + "\n";
  return text;
}

void apply_baseline(const Baseline& baseline, Report& report) {
  Baseline unused = baseline;
  report.accepted = std::erase_if(report.findings, [&](const Finding& finding) {
    const std::string entry = entry_for(finding);
    unused.erase(entry);
    return baseline.contains(entry);
  });
  // An entry for a queue manager or a rule that this run did not cover may still be needed.
  for (const std::string& entry : unused) {
    const auto covers = [&](const Site* site) {
      return std::ranges::any_of(all_rules(), [&](const Rule& rule) {
        return (site->live || !rule.needs_live) &&
               entry.starts_with(fmt::format("{} {} ", rule.name, site->name()));
      });
    };
    if (std::ranges::any_of(report.sites, covers)) report.stale_baseline.push_back(entry);
  }
}

}  // namespace tenace::audit
