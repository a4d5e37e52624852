#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"

namespace tenace {

inline constexpr size_t kMaxPropertyNameLength = 4095;

struct Property {
  std::string name;  // Canonical.
  int32_t type = MQTYPE_STRING;
  // As MQSETMP takes it: a number or boolean in the machine's own form, text in UTF-8, or raw bytes.
  std::string value;
  int32_t support = MQPD_SUPPORT_OPTIONAL;
  int32_t context = MQPD_NO_CONTEXT;
  int32_t copy_options = MQCOPY_DEFAULT;

  bool operator==(const Property&) const = default;
};
using Properties = std::vector<Property>;

// Null if there is none.
const Property* find_property(const Properties& properties, std::string_view canonical_name);

// A property has one canonical name: the synonym if it has one ("JMSType" for "mcd.Type", "MQTopicString" for
// "mqps.Top"), and a name in the usr folder without its "usr.".
std::string canonical_property_name(std::string_view name);
// Its place in an MQRFH2: the folder, any groups and the element, joined by dots.
std::string property_path(std::string_view name);

// Fails with 2442 for a name that cannot be an MQRFH2 element or be named in a selector.
Status check_property_name(std::string_view name);

// The value as an MQRFH2 writes it, before XML escaping.
std::string property_text(const Property& property);
// The reverse; none if the text is not a value of that MQTYPE_*.
std::optional<std::string> parse_property_value(int32_t type, std::string_view text);

// For the integer types and MQTYPE_BOOLEAN; for the float types.
int64_t property_integer(const Property& property);
double property_real(const Property& property);

}  // namespace tenace
