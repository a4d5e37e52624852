#include "audit/layout.h"

#include <algorithm>
#include <array>
#include <utility>

#include "base/text.h"

namespace tenace::audit {

size_t text_width(std::string_view text) {
  return std::ranges::count_if(text, [](char byte) { return (byte & 0xC0) != 0x80; });
}

std::string counted(uint64_t count, std::string_view noun) {
  return std::to_string(count) + " " + std::string(noun) + (count == 1 ? "" : "s");
}

void Page::write(std::string_view text, Tone tone) {
  static constexpr std::array kEscapes = {"", "\033[1m", "\033[2m", "\033[1;32m", "\033[1;33m", "\033[1;31m"};
  const bool toned = colour_ && tone != Tone::kPlain && !text.empty();
  if (toned) text_ += kEscapes.at(static_cast<size_t>(tone));
  text_ += printable(text);
  if (toned) text_ += "\033[0m";
}

void Page::line(size_t indent, const Row& cells) {
  size_t gap = indent;
  for (const Cell& cell : cells) {
    if (cell.text.empty()) continue;
    text_.append(gap, ' ');
    write(cell.text, cell.tone);
    gap = 2;
  }
  blank();
}

void Page::paragraph(size_t indent, std::string_view text, Tone tone) {
  const size_t room = kPageWidth - indent;
  while (!text.empty()) {
    size_t end = text.size() <= room ? text.size() : text.rfind(' ', room);
    if (end == std::string_view::npos) end = std::min(text.find(' '), text.size());
    text_.append(indent, ' ');
    write(text.substr(0, end), tone);
    blank();
    text.remove_prefix(std::min(end + 1, text.size()));
  }
}

void Page::table(size_t indent, const std::vector<Row>& rows) {
  std::vector<size_t> widths;
  for (const Row& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (size_t i = 0; i + 1 < row.size(); ++i) widths[i] = std::max(widths[i], text_width(row[i].text));
  }
  for (const Row& row : rows) {
    size_t gap = indent;  // Written only if something follows, so that no line ends in blanks.
    for (size_t i = 0; i < row.size(); ++i) {
      if (!row[i].text.empty()) {
        text_.append(std::exchange(gap, 0), ' ');
        write(row[i].text, row[i].tone);
      }
      if (widths[i] > 0 && i + 1 < row.size()) gap += widths[i] - text_width(row[i].text) + 2;
    }
    blank();
  }
}

}  // namespace tenace::audit
