#include "admin/mqsc/mqsc_output.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "admin/mqsc/mqsc_values.h"

namespace tenace::admin {
namespace {

constexpr std::string_view kIndent = "   ";
constexpr size_t kColumnWidth = 40;
constexpr size_t kPageWidth = 80;
constexpr size_t kLongestExcerpt = 240;

std::string format_note(const Note& note) { return fmt::format("{}: {}\n", note.id, printable(note.text)); }

size_t width_on_screen(std::string_view text) {
  return std::ranges::count_if(text, [](unsigned char c) { return (c & 0xC0) != 0x80; });
}

void append_columns(std::string& out, const Record& record) {
  size_t left_width = 0;  // Of the item that waits for a neighbour; 0 at the start of a line.
  for (const Parameter& field : record) {
    if (field.attribute->name.empty()) continue;
    const std::string item = display_form(field);
    const size_t width = width_on_screen(item);
    if (left_width > 0 && width < kColumnWidth) {
      out.append(kColumnWidth - left_width, ' ').append(item).push_back('\n');
      left_width = 0;
      continue;
    }
    if (left_width > 0) out.push_back('\n');
    out.append(kIndent).append(item);
    left_width = width < kColumnWidth ? width : 0;
    if (left_width == 0) out.push_back('\n');
  }
  if (left_width > 0) out.push_back('\n');
}

template <typename Words>
std::string wrap_words(const Words& words) {
  std::string out, line;
  for (const std::string_view word : words) {
    if (!line.empty() && line.size() + word.size() >= kPageWidth) out += std::exchange(line, {}) + "\n";
    line.append(line.empty() ? kIndent : " ").append(word);
  }
  return line.empty() ? out : out + line + "\n";
}

}  // namespace

std::string format_reply(const Reply& reply) {
  if (reply.script) return *reply.script;
  const std::string heading = format_note(reply.note);
  std::string out = reply.records.empty() ? heading : "";
  for (const Record& record : reply.records) append_columns(out.append(heading), record);
  for (const Note& warning : reply.warnings) out += format_note(warning);
  return out;
}

std::string format_help(std::string_view verb) {
  std::set<std::string_view> verbs{"END"}, nouns;
  for (const CommandSpec& spec : command_table()) {
    if (spec.verb.empty() || !spec.unbuilt.empty()) continue;
    verbs.insert(spec.verb);
    if (spec.verb == verb) nouns.insert(spec.noun);
  }
  if (nouns.empty()) return "AMQ8426I: Valid MQSC commands are:\n" + wrap_words(verbs);
  return fmt::format("AMQ8426I: Valid MQSC commands are {} followed by:\n", verb) + wrap_words(nouns);
}

std::string format_syntax_error(const Statement& statement, const Parsed& parsed) {
  const SyntaxError& error = *parsed.error;
  const size_t cut = error.end - std::min(error.end, kLongestExcerpt);
  std::string out = fmt::format("AMQ8405I: Syntax error on line {}, at the end of the text below. {}\n{}{}\n",
                                statement.line_at(error.begin), printable(error.text), cut > 0 ? "..." : "",
                                printable(std::string_view(statement.text).substr(cut, error.end - cut)));
  const CommandSpec* spec = parsed.command.spec;
  if (!spec) {
    const std::vector<Term> terms = split_terms(statement.text).terms;
    return out + format_help(terms.empty() ? "" : terms.front().word);
  }
  const std::vector<std::string_view> keywords = keywords_of(parsed.command);
  return out +
         fmt::format("AMQ8427I: Valid syntax is {} {}{}{}\n", spec->verb, spec->noun,
                     spec->name_rule == NameRule::kNone ? "" : "(name)",
                     keywords.empty() ? "" : " with these keywords:") +
         wrap_words(keywords);
}

}  // namespace tenace::admin
