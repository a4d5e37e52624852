#pragma once

#include <string>
#include <string_view>

#include "web/call.h"

namespace tenace::web {

// The parameters find, system, offset and limit of a list.
class NameSearch {
 public:
  static Result<NameSearch> of(const Call& call);

  // `find` is part of the text, in either case. With a '*' in it, it is a pattern for all of the text.
  bool matches(std::string_view text) const;
  // A SYSTEM object that is not in use is left out, unless the search asks for such.
  bool wants(std::string_view name, bool in_use) const {
    return (with_system_ || in_use || !name.starts_with("SYSTEM.")) && matches(name);
  }
  // Counts one more match, and says whether it is on the page.
  bool admit() {
    const size_t place = matching++;
    return place >= offset && place - offset < limit;
  }

  size_t offset = 0, limit = 0, matching = 0;

 private:
  std::string find_;
  bool with_system_ = false;
};

}  // namespace tenace::web
