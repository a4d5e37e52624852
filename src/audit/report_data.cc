// The report for programs and spreadsheets.
#include "audit/report_formats.h"
#include "base/json.h"
#include "base/text.h"

namespace tenace::audit {
namespace {

Json entry_json(const Finding& finding) {
  Json json = Json::object({{"rule", finding.rule().name},
                            {"severity", level_name(finding.rule().level)},
                            {"qmgr", finding.queue_manager},
                            {"object", finding.object},
                            {"type", finding.type},
                            {"message", finding.message},
                            {"fix", finding.fix}});
  if (!finding.subject.empty()) json.set("subject", finding.subject);
  add_place(json, finding.place);
  return json;
}

Json entry_json(const Unchecked& route) {
  Json json = Json::object({{"qmgr", route.queue_manager},
                            {"object", route.object},
                            {"type", route.type},
                            {"message", "The rest of the route is not checked: " + route.reason + "."}});
  add_place(json, route.place);
  return json;
}

// One entry a line: a large report then needs no tree in memory, and suits grep and diff.
template <typename Entry>
void append_array(std::string& out, std::string_view name, const std::vector<Entry>& entries) {
  out.append("  \"").append(name).append("\": [");
  for (const Entry& entry : entries) {
    out += &entry == entries.data() ? "\n    " : ",\n    ";
    out += entry_json(entry).dump();
  }
  out += entries.empty() ? "],\n" : "\n  ],\n";
}

template <typename Texts>
Json text_array(const Texts& texts) {
  Json array = Json::array();
  for (const auto& text : texts) array.push(text);
  return array;
}

Json summary_json(const Report& report) {
  const Reading reading = total_reading(report);
  Json names = Json::array();
  for (const Site* site : report.sites) names.push(site->name());
  Json unknown = Json::array();
  for (const auto& [name, place] : reading.unknown_keywords) {
    Json attribute = Json::object({{"name", name}});
    add_place(attribute, place);
    unknown.push(std::move(attribute));
  }
  return Json::object({{"qmgrs", std::move(names)},
                       {"errors", report.count(Level::kError)},
                       {"warnings", report.count(Level::kWarning)},
                       {"infos", report.count(Level::kInfo)},
                       {"accepted", report.accepted},
                       {"stale_baseline", text_array(report.stale_baseline)},
                       {"commands", reading.commands},
                       {"commands_passed_over", reading.commands_passed_over},
                       {"attributes_passed_over", reading.attributes_passed_over},
                       {"unknown_keywords", std::move(unknown)},
                       {"rules_needing_live_qmgr", text_array(report.rules_needing_live())}});
}

void append_field(std::string& out, std::string_view text, char end) {
  std::string field;
  // A spreadsheet would run an application's name that starts like a formula.
  if (text.find_first_of("=+-@") == 0) field = "'";
  for (std::string_view rest = text; !rest.empty();) {
    const size_t length = rest.find_first_of("\"\n");
    field += printable(rest.substr(0, length));
    if (length == std::string_view::npos) break;
    field += rest[length] == '"' ? "\"\"" : "\n";
    rest.remove_prefix(length + 1);
  }
  const std::string_view quote = field.find_first_of(",;\"\n") == std::string::npos ? "" : "\"";
  out.append(quote).append(field).append(quote) += end;
}

}  // namespace

void add_place(Json& json, const Place& place) {
  if (!place.file.empty()) json.set("file", place.file).set("line", place.line);
}

std::string report_json(const Report& report) {
  std::string out = "{\n";
  append_array(out, "findings", report.findings);
  append_array(out, "not_checked", report.unchecked);
  return out.append("  \"summary\": ").append(summary_json(report).dump()).append("\n}\n");
}

std::string report_csv(const Report& report) {
  std::string out = "rule,severity,qmgr,object,message,fix,type,subject,file,line\n";
  for (const Finding& finding : report.findings) {
    for (const std::string_view field : std::initializer_list<std::string_view>{
             finding.rule().name, level_name(finding.rule().level), finding.queue_manager, finding.object,
             finding.message, finding.fix, finding.type, finding.subject, finding.place.file}) {
      append_field(out, field, ',');
    }
    append_field(out, finding.place.file.empty() ? "" : std::to_string(finding.place.line), '\n');
  }
  return out;
}

}  // namespace tenace::audit
