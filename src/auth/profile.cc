#include "auth/profile.h"

#include <algorithm>
#include <span>
#include <vector>

#include <cmqcfc.h>

#include "base/text.h"

namespace tenace {
namespace {

constexpr std::string_view kAnyQualifiers = "**";

std::vector<std::string_view> qualifiers_of(std::string_view name) { return split(name, '.'); }

bool qualifiers_match(std::span<const std::string_view> profile, std::span<const std::string_view> name) {
  return std::ranges::equal(profile, name, channel_profile_matches);
}

}  // namespace

bool is_generic_profile(std::string_view profile) {
  return profile.find_first_of("*?") != std::string_view::npos;
}

Status check_object_profile(std::string_view profile) {
  std::string plain(profile);
  std::ranges::replace_if(plain, [](char c) { return c == '*' || c == '?'; }, 'X');
  if (!is_object_name(plain)) {
    return Error{MQRCCF_PROFILE_NAME_ERROR, "A profile has 1 to 48 characters from A-Z a-z 0-9 . / _ % * ?"};
  }
  const size_t twice = profile.find(kAnyQualifiers);
  if (twice == std::string_view::npos) return {};
  if (twice == profile.rfind(kAnyQualifiers) &&
      std::ranges::count(qualifiers_of(profile), kAnyQualifiers) == 1)
    return {};
  return Error{MQRCCF_PROFILE_NAME_ERROR,
               "A profile may have ** once, as a whole qualifier: APP.** or **.REPLY."};
}

bool object_profile_matches(std::string_view profile, std::string_view name) {
  const std::vector<std::string_view> wanted = qualifiers_of(profile), given = qualifiers_of(name);
  const size_t before = std::ranges::find(wanted, kAnyQualifiers) - wanted.begin();
  if (before == wanted.size()) return qualifiers_match(wanted, given);
  const size_t after = wanted.size() - before - 1;
  return given.size() >= before + after &&
         qualifiers_match(std::span(wanted).first(before), std::span(given).first(before)) &&
         qualifiers_match(std::span(wanted).last(after), std::span(given).last(after));
}

// After a mismatch only the latest '*' need take one more character.
bool channel_profile_matches(std::string_view profile, std::string_view name) {
  size_t next = 0, after_star = 0, star_end = 0;
  for (size_t at = 0; at < name.size();) {
    if (next < profile.size() && profile[next] == '*') {
      after_star = ++next;
      star_end = at;
    } else if (next < profile.size() && (profile[next] == '?' || profile[next] == name[at])) {
      ++next;
      ++at;
    } else if (after_star > 0) {
      next = after_star;
      at = ++star_end;
    } else {
      return false;
    }
  }
  return profile.find_first_not_of('*', next) == std::string_view::npos;
}

std::string profile_specificity(std::string_view profile) {
  std::string ranks;
  for (size_t i = 0; i < profile.size(); ++i) {
    if (profile.substr(i).starts_with(kAnyQualifiers)) {
      ranks += '0';
      ++i;
    } else if (profile.substr(i).starts_with(".**")) {
      continue;  // That dot need not be in the name, so APP beats APP.** for the name APP.
    } else {
      ranks += profile[i] == '*' ? '1' : profile[i] == '?' ? '2' : '4';
    }
  }
  return ranks + '3';  // The end beats a wildcard, and loses to more text.
}

}  // namespace tenace
