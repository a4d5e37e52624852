#include "base/constant_names.h"

#include <cmqc.h>
#include <cmqcfc.h>
#include <cmqstrc.h>

namespace tenace {

std::string_view command_constant(int32_t command) { return MQCMD_STR(command); }

std::string_view selector_constant(int32_t selector) {
  for (const auto name_of : {MQIA_STR, MQCA_STR, MQIACF_STR, MQCACF_STR, MQIACH_STR, MQCACH_STR, MQIAMO_STR,
                             MQIAMO64_STR, MQCAMO_STR, MQBACF_STR, MQGACF_STR}) {
    if (const std::string_view name = name_of(selector); !name.empty()) return name;
  }
  return "";
}

std::string_view value_constant(int32_t selector, int32_t value) {
  switch (selector) {
    case MQIACF_REASON_QUALIFIER:
      return MQRQ_STR(value);
    case MQIACF_COMMAND:
      return MQCMD_STR(value);
    case MQIACF_EVENT_ORIGIN:
      return MQEVO_STR(value);
    case MQIACF_OBJECT_TYPE:
      return MQOT_STR(value);
    case MQIA_APPL_TYPE:
      return MQAT_STR(value);
    case MQIA_Q_TYPE:
      return MQQT_STR(value);
    case MQIA_DEFINITION_TYPE:
      return MQQDT_STR(value);
    case MQIACF_OPERATION_TYPE:
      return MQOPER_STR(value);
    case MQIACF_PERSISTENCE:
    case MQIA_DEF_PERSISTENCE:
    case MQIA_TOPIC_DEF_PERSISTENCE:
      return MQPER_STR(value);
    case MQIACH_CHANNEL_TYPE:
      return MQCHT_STR(value);
    case MQIACF_CONV_REASON_CODE:
      return MQRC_STR(value);
    default:
      return "";
  }
}

}  // namespace tenace
