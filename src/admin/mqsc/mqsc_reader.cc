#include "admin/mqsc/mqsc_reader.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "base/text.h"

namespace tenace::admin {

int Statement::line_at(size_t offset) const {
  return std::prev(std::ranges::upper_bound(pieces, offset, {}, &Piece::offset))->line;
}

bool Statement::ends_script() const {
  const std::string word = to_upper(trim(text).substr(0, 5));
  return fault.empty() && (word == "END" || word == "EXIT" || word == "QUIT");
}

bool StatementReader::is_comment(std::string_view line) {
  return line.starts_with('*') || trim(line).empty();
}

std::optional<Statement> StatementReader::add_line(std::string_view line, bool too_long) {
  ++line_number_;
  if (line.starts_with('*') || (!too_long && is_comment(line))) return std::nullopt;

  const std::string_view visible = trim(line);
  const bool keep_indent = in_statement() && !skip_indent_;
  std::string_view part = keep_indent ? line.substr(0, line.find(visible) + visible.size()) : visible;
  bool continues = part.ends_with('+') || part.ends_with('-');
  skip_indent_ = part.ends_with('+');
  if (continues) part.remove_suffix(1);

  std::string_view after_semicolon;
  for (size_t at = 0; at < part.size(); ++at) {
    if (part[at] == '\'') in_quotes_ = !in_quotes_;
    if (part[at] != ';' || in_quotes_) continue;
    after_semicolon = part.substr(at + 1);
    part = part.substr(0, at);
    continues = false;
  }
  append(part);
  if (too_long)
    note_fault(fmt::format("A line may have at most {} bytes. Continue it with +.", kMaxScriptLineBytes));
  if (!is_comment(trim(after_semicolon)))
    note_fault("Text follows the ';'. Each command starts on a new line.");
  if (continues) return std::nullopt;

  in_quotes_ = false;
  Statement complete = std::exchange(pending_, {});
  if (complete.fault.empty() && trim(complete.text).empty()) return std::nullopt;
  return complete;
}

void StatementReader::append(std::string_view part) {
  if (!pending_.fault.empty() || (part.empty() && in_statement())) return;
  pending_.pieces.push_back({pending_.text.size(), line_number_});
  if (pending_.text.size() + part.size() <= kMaxCommandBytes) {
    pending_.text.append(part);
  } else {
    note_fault(fmt::format("A command may have at most {} bytes.", kMaxCommandBytes));
  }
}

void StatementReader::note_fault(std::string fault) {
  if (pending_.fault.empty()) pending_.fault = std::move(fault);
}

std::optional<Statement> StatementReader::finish() {
  if (!in_statement()) return std::nullopt;
  note_fault(
      "The script ends after a continuation mark, so the command may be incomplete. Remove the last + or -.");
  in_quotes_ = false;
  return std::exchange(pending_, {});
}

void for_each_statement(std::string_view script, const std::function<void(const Statement&)>& visit) {
  StatementReader reader;
  bool ended = false;
  const auto deliver = [&](const std::optional<Statement>& statement) {
    ended = ended || (statement && statement->ends_script());
    if (statement && !ended) visit(*statement);
  };
  LineDecoder decoder(
      [&](std::string_view line, bool too_long) { deliver(reader.add_line(line, too_long)); });
  decoder.feed(script);
  decoder.finish();
  deliver(reader.finish());
}

}  // namespace tenace::admin
