#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// Text for a terminal. Whatever passes through a Page is made printable.
namespace tenace::audit {

enum class Tone : uint8_t { kPlain, kStrong, kFaint, kGood, kCaution, kBad };

struct Cell {
  Cell(std::string text = "", Tone tone = Tone::kPlain) : text(std::move(text)), tone(tone) {}
  Cell(const char* text, Tone tone = Tone::kPlain) : text(text), tone(tone) {}

  std::string text;
  Tone tone;
};
using Row = std::vector<Cell>;

class Page {
 public:
  explicit Page(bool colour) : colour_(colour) {}

  void blank() { text_ += '\n'; }
  // The cells that are not empty, two blanks apart.
  void line(size_t indent, const Row& cells);
  // Wrapped at kPageWidth.
  void paragraph(size_t indent, std::string_view text, Tone tone = Tone::kPlain);
  // In aligned columns. The last cell of a row may be of any width.
  void table(size_t indent, const std::vector<Row>& rows);

  std::string take() { return std::move(text_); }

 private:
  void write(std::string_view text, Tone tone);

  bool colour_;
  std::string text_;
};

inline constexpr size_t kPageWidth = 100;

// In characters, not bytes.
size_t text_width(std::string_view text);
// "1 put", "2 puts".
std::string counted(uint64_t count, std::string_view noun);

}  // namespace tenace::audit
