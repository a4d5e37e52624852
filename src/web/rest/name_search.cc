#include "web/rest/name_search.h"

#include "base/text.h"
#include "web/limits.h"

namespace tenace::web {

Result<NameSearch> NameSearch::of(const Call& call) {
  constexpr int64_t kDefaultLength = 100;
  NameSearch search;
  TENACE_ASSIGN(search.offset, call.number("offset", 0, 0, INT32_MAX));
  TENACE_ASSIGN(search.limit, call.number("limit", kDefaultLength, 0, kMaxListedItems));
  search.find_ = to_upper(trim(call.request().parameter_or_empty("find")));
  if (search.find_.size() > kMaxSoughtBytes) return bad_request("The text to find is too long.");
  search.with_system_ = call.request().parameter("system") != nullptr || search.find_.starts_with("SYSTEM");
  return search;
}

bool NameSearch::matches(std::string_view text) const {
  if (find_.empty()) return true;
  const std::string upper = to_upper(text);
  const std::vector<std::string_view> parts = split(find_, '*');
  if (parts.size() == 1) return upper.find(find_) != std::string::npos;
  if (!upper.starts_with(parts.front())) return false;
  std::string_view rest = std::string_view(upper).substr(parts.front().size());
  for (size_t i = 1; i + 1 < parts.size(); ++i) {
    const size_t at = rest.find(parts[i]);
    if (at == std::string_view::npos) return false;
    rest.remove_prefix(at + parts[i].size());
  }
  return rest.ends_with(parts.back());
}

}  // namespace tenace::web
