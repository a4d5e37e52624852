// `tenace history`.
#include <ctime>

#include "base/clock.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/messages/message_support.h"
#include "cli/support/control_support.h"
#include "monitor/history_report.h"

namespace tenace {
namespace {

// A time in UTC, down to the day, the minute or the second, or an age such as 90m. With `to_end`, the last
// moment of what it names.
std::optional<int64_t> parse_moment(const std::string& text, bool to_end) {
  constexpr std::pair<char, int64_t> kAges[] = {{'s', 1}, {'m', 60}, {'h', 3600}, {'d', 86'400}};
  for (const auto& [letter, seconds] : kAges) {
    const auto count = text.ends_with(letter) ? parse_integer(text.substr(0, text.size() - 1)) : std::nullopt;
    if (count && *count >= 0 && *count <= INT32_MAX)
      return system_clock().wall_ms() - *count * seconds * 1000;
  }
  constexpr std::pair<const char*, int64_t> kForms[] = {{"%Y-%m-%dT%H:%M:%S", 1},
                                                        {"%Y-%m-%d %H:%M:%S", 1},
                                                        {"%Y-%m-%dT%H:%M", 60},
                                                        {"%Y-%m-%d %H:%M", 60},
                                                        {"%Y-%m-%d", 86'400}};
  for (const auto& [form, seconds] : kForms) {
    tm parts{};
    const char* rest = strptime(text.c_str(), form, &parts);
    if (rest == nullptr || (*rest != '\0' && rest != std::string_view("Z"))) continue;
    const int day = parts.tm_mday;
    const int64_t start_ms = timegm(&parts) * 1000;  // It turns 31 February into a day of March.
    if (parts.tm_mday == day) return start_ms + (to_end ? seconds * 1000 - 1 : 0);
  }
  return std::nullopt;
}

}  // namespace

int run_history(Arguments& arguments) {
  std::string queue_manager;
  std::optional<std::string> since, until;
  monitor::HistoryFilter filter;
  bool json = false;
  arguments.positional("QMGR", queue_manager, "The queue manager, running or stopped").required();
  arguments.option("--object", "NAME", filter.object, "Only this object's changes. The name may end in *");
  arguments.option("--user", "USER", filter.user, "Only this user's");
  arguments.option("--since", "TIME", since, "From this time on");
  arguments.option("--until", "TIME", until, "Up to this time");
  arguments.flag("--json", json, "Print JSON");
  arguments.footer(
      "A TIME is in UTC, as 2026-01-31 or 2026-01-31T12:00[:00], or an age, as 90m, 12h or 7d.\n"
      "Example: tenace history QM1 --object 'PAYMENTS.*' --since 7d");
  if (const auto exit_code = arguments.parse()) return *exit_code;
  for (const auto& [given, bound] :
       {std::pair(&since, &filter.since_ms), std::pair(&until, &filter.until_ms)}) {
    if (!*given) continue;
    const std::optional<int64_t> moment = parse_moment(**given, given == &until);
    if (!moment)
      return arguments.reject("'" + **given + "' is no time. Give one as 2026-01-31T12:00 or as 12h");
    *bound = *moment;
  }

  const auto entries = ask_running_or_stopped(queue_manager, monitor::kHistoryVerb, filter.words(),
                                              [&](Engine& engine, const Principal& owner) {
                                                monitor::HistoryReader reader(engine, owner, filter);
                                                while (reader.step()) {
                                                }
                                                return reader.take();
                                              });
  if (!entries.ok()) return message_command_exit(arguments, entries.status());
  JsonSequence sequence(true);
  for (const std::string& text : *entries) {
    const Result<Json> entry = Json::parse(text);
    if (!entry.ok()) return message_command_exit(arguments, entry.status());
    json ? print(sequence.item(*entry)) : print_line(monitor::history_line(*entry));
  }
  if (json) print(sequence.end());
  return 0;
}

}  // namespace tenace
