#include "message/selector/pattern.h"

#include <algorithm>
#include <cstring>

namespace tenace::selection {
namespace {

constexpr size_t kNoMatch = std::string_view::npos;
constexpr size_t kLongestCharacter = 4;

bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }

// Where the part ends if it starts at `at`.
size_t match_from(const std::vector<std::string>& part, std::string_view text, size_t at) {
  for (const std::string& literal : part) {
    if (&literal != &part.front()) {
      if (at == text.size()) return kNoMatch;
      at = character_end(text, at);
    }
    if (!text.substr(at).starts_with(literal)) return kNoMatch;
    at += literal.size();
  }
  return at;
}

// Where the part's first occurrence from `at` on ends.
size_t match_first(const std::vector<std::string>& part, std::string_view text, size_t at) {
  for (const std::string& head = part.front(); at <= text.size(); at = character_end(text, at)) {
    // Unlike find(), memmem() takes linear time.
    const void* found = memmem(text.data() + at, text.size() - at, head.data(), head.size());
    if (found == nullptr) break;
    at = static_cast<const char*>(found) - text.data();
    if (const size_t end = match_from(part, text, at); end != kNoMatch) return end;
  }
  return kNoMatch;
}

bool ends_with_part(const std::vector<std::string>& part, std::string_view text) {
  for (auto literal = part.rbegin(); literal != part.rend(); ++literal) {
    if (literal != part.rbegin()) {
      if (text.empty()) return false;
      size_t length = 1;
      while (length < std::min(text.size(), kLongestCharacter) &&
             continues_character(text[text.size() - length]))
        ++length;
      text.remove_suffix(length);
    }
    if (!text.ends_with(*literal)) return false;
    text.remove_suffix(literal->size());
  }
  return true;
}

}  // namespace

size_t character_end(std::string_view text, size_t at) {
  const size_t last = std::min(text.size(), at + kLongestCharacter);
  while (++at < last && continues_character(text[at])) continue;
  return at;
}

Pattern::Pattern(std::string_view written, std::string_view escape) : parts_{Part(1)} {
  while (!written.empty()) {
    const bool is_escaped = !escape.empty() && written.starts_with(escape) && written.size() > escape.size();
    if (is_escaped) written.remove_prefix(escape.size());
    if (!is_escaped && written.front() == '%') {
      parts_.emplace_back(1);
    } else if (!is_escaped && written.front() == '_') {
      parts_.back().emplace_back();
    } else {
      parts_.back().back() += written.front();
    }
    written.remove_prefix(1);
  }
}

// Each inner part is taken at its first occurrence, which leaves the most for the rest, so none is tried
// twice.
bool Pattern::matches(std::string_view text) const {
  size_t at = match_from(parts_.front(), text, 0);
  if (parts_.size() == 1) return at == text.size();
  for (size_t i = 1; i + 1 < parts_.size() && at != kNoMatch; ++i) at = match_first(parts_[i], text, at);
  return at != kNoMatch && ends_with_part(parts_.back(), text.substr(at));
}

size_t Pattern::passes() const {
  size_t most = 0;
  for (size_t i = 1; i + 1 < parts_.size(); ++i) {
    size_t length = parts_[i].size() - 1;
    for (const std::string& literal : parts_[i]) length += literal.size();
    most = std::max(most, parts_[i].size() == 1 ? 1 : length);
  }
  return most;
}

}  // namespace tenace::selection
