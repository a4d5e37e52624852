// Selection strings: compiled, then tried on a message with a property of each type.
#include "fuzz/targets.h"
#include "message/properties.h"
#include "message/selector/selector.h"

namespace tenace::fuzz {
namespace {

Message message_with_properties() {
  const Properties properties = {{"s", MQTYPE_STRING, "a%b_€"},
                                 {"i", MQTYPE_INT64, std::string(bytes_of(INT64_MIN))},
                                 {"r", MQTYPE_FLOAT64, std::string(bytes_of(1e300))},
                                 {"b", MQTYPE_BOOLEAN, std::string(bytes_of(int32_t{1}))},
                                 {"x", MQTYPE_BYTE_STRING, "\x01"},
                                 {"n", MQTYPE_NULL, ""}};
  const Content content = add_properties({{"MQSTR"}, SharedBytes("transfer")}, properties);
  MQMD md = default_descriptor();
  set_format(md, content.format);
  return Message(md, {}, content.data, "user");
}

}  // namespace

void fuzz_selector(std::string_view input) {
  static const Message message = message_with_properties();
  const Result<MessageSelector> selector = compile_selector(input);
  TENACE_CHECK(selector.ok() || selector.reason() == MQRC_SELECTOR_SYNTAX_ERROR);
  if (selector.ok() && *selector) (*selector)(message);
}

std::vector<std::string> selector_seeds() {
  return {"s LIKE 'a!%%' ESCAPE '!' AND NOT (i / -1 > r * 2.5e3 OR b = TRUE)",
          "i - 1 NOT BETWEEN -9223372036854775807 AND 0x10 OR n IS NULL",
          "s IN ('it''s', 'x') AND x = 0x\"01\" AND Root.MQMD.Priority <> +4",
          "JMSCorrelationID = 'ID:00' OR JMSDeliveryMode = 'PERSISTENT' OR JMSTimestamp >= 1L"};
}

}  // namespace tenace::fuzz
