#include <cstdlib>

#include <fmt/core.h>

#include "base/reason.h"
#include "base/text.h"
#include "cli/commands.h"

namespace tenace {
namespace {

constexpr int64_t kLastReason = 9999;

// A name, or a number in decimal or with 0x in front.
std::optional<int64_t> reason_in(const std::string& text) {
  const std::string word = to_upper(text);
  for (Reason reason = 0; reason <= kLastReason && !word.empty(); ++reason) {
    if (reason_name(reason) == word) return reason;
  }
  if (!word.starts_with("0X")) return parse_integer(word);
  char* end = nullptr;
  const int64_t number = std::strtoll(word.c_str(), &end, 16);
  return *end == '\0' ? std::optional(number) : std::nullopt;
}

}  // namespace

int run_mqrc(Arguments& arguments) {
  std::vector<std::string> codes;
  std::string first, last;
  bool all = false, ignored = false;
  arguments.positional("CODE", codes, "A reason code: 2085, 0x825 or MQRC_UNKNOWN_OBJECT_NAME");
  arguments.option("-r", "CODE", codes, "The same");
  arguments.flag("-R", all, "All reason codes");
  arguments.option("-f", "CODE", first, "All from this one");
  arguments.option("-l", "CODE", last, "All up to this one");
  arguments.flag("-a", ignored, "No effect");
  arguments.flag("-b", ignored, "No effect");
  arguments.footer("Tenace has no catalogue of AMQ messages: each says its cause where it is printed.");
  if (const auto exit_code = arguments.parse()) return *exit_code;

  std::vector<std::pair<std::string, std::string>> ranges;
  for (const std::string& code : codes) ranges.emplace_back(code, code);
  if (all || !first.empty() || !last.empty())
    ranges.emplace_back(first.empty() ? "0" : first, last.empty() ? std::to_string(kLastReason) : last);
  if (ranges.empty()) return arguments.reject("name a reason code");
  int exit_code = 0;
  print_line();
  for (const auto& [from, to] : ranges) {
    bool found = false;
    const int64_t end = std::min(reason_in(to).value_or(-1), kLastReason);
    for (int64_t reason = std::max<int64_t>(0, reason_in(from).value_or(end + 1)); reason <= end; ++reason) {
      const std::string_view name = reason_name(static_cast<Reason>(reason));
      if (!name.empty()) print_line(fmt::format("{0:>10}  {0:#010x}  {1}", reason, name));
      found |= !name.empty();
    }
    if (found) continue;
    print_error("mqrc: no reason code matches '" + from + "'. AMQ messages are not listed.");
    exit_code = 1;
  }
  print_line();
  return exit_code;
}

}  // namespace tenace
