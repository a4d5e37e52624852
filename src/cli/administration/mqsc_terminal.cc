#include "cli/administration/mqsc_terminal.h"

#include <editline/readline.h>

#include <clocale>
#include <cstdlib>
#include <cstring>
#include <set>

#include "admin/mqsc/mqsc_parser.h"

namespace tenace {
namespace {

constexpr int kHistoryLines = 1000;

// The words that may follow `typed`, which is whole words only.
std::set<std::string_view> words_after(const std::string& typed) {
  const std::vector<admin::Term> terms = admin::split_terms(typed).terms;
  std::set<std::string_view> words;
  if (terms.size() >= 2) {
    const admin::Command command = admin::parse_mqsc({typed, {{0, 1}}}).command;
    if (command.spec) std::ranges::copy(admin::keywords_of(command), std::inserter(words, words.end()));
    return words;
  }
  for (const admin::CommandSpec& spec : admin::command_table()) {
    if (terms.empty()) words.insert(spec.verb);
    if (!terms.empty() && spec.verb.starts_with(terms.front().word)) words.insert(spec.noun);
  }
  words.erase("");
  return words;
}

// libedit asks again with a rising `index` until it gets null, and frees what it gets.
char* complete_keyword(const char* start, int index) {
  const std::string prefix = to_upper(start);
  for (const std::string_view word : words_after(std::string(rl_line_buffer, rl_point - prefix.size()))) {
    if (word.starts_with(prefix) && index-- == 0) return strndup(word.data(), word.size());
  }
  return nullptr;
}

}  // namespace

std::optional<std::string> edit_mqsc_line(const std::string& prompt) {
  if (rl_completion_entry_function != complete_keyword) {
    std::setlocale(LC_CTYPE, "");
    rl_completion_entry_function = complete_keyword;
    stifle_history(kHistoryLines);
  }
  char* typed = readline(prompt.c_str());
  if (!typed) return std::nullopt;
  std::string line = typed;
  std::free(typed);
  if (!line.empty()) add_history(line.c_str());
  return line;
}

}  // namespace tenace
