#include "base/reason.h"

#include <cmqstrc.h>

namespace tenace {

std::string_view reason_name(Reason reason) {
  const std::string_view name = MQRC_STR(reason);
  return name.empty() ? MQRCCF_STR(reason) : name;
}

std::string describe_reason(Reason reason) {
  const std::string_view name = reason_name(reason);
  return std::to_string(reason) + (name.empty() ? "" : " (" + std::string(name) + ")");
}

}  // namespace tenace
