#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace tenace {

// The ADDRESS of a channel rule: "*", an IPv4 or IPv6 address whose parts may be ranges or '*' (10.1.*,
// 192.0.2.1-24, 2001:db8:*), or a host name.
class AddressPattern {
 public:
  // Fails with 3345.
  static Result<AddressPattern> parse(std::string_view text);

  // Tenace looks no name up, so such a pattern matches nothing. "localhost" is the loopback addresses.
  bool needs_lookup() const { return form_ == Form::kHostName; }
  bool matches(std::string_view address) const;
  // Of two patterns that match, the one with the greater value applies: the narrower, from the left.
  std::vector<int32_t> specificity() const;

  struct Range {
    int32_t low;
    int32_t high;
  };

 private:
  enum class Form : uint8_t { kAny, kHostName, kLocalHost, kNumeric };

  Form form_ = Form::kAny;
  std::vector<Range> parts_;  // 4 for IPv4, 8 for IPv6.
};

}  // namespace tenace
