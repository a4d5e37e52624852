// PCF commands: decoded, encoded again, and parsed into the command model.
#include "admin/pcf/pcf_syntax.h"
#include "fuzz/targets.h"

namespace tenace::fuzz {

void fuzz_pcf(std::string_view input) {
  PcfMessage request, again;
  if (!decode_pcf(input, {}, request).ok()) return;
  TENACE_CHECK(decode_pcf(encode_pcf(request), {}, again).ok());
  (void)admin::escaped_text(request);
  const Result<admin::Command> command = admin::parse_pcf(request);
  if (!command.ok()) return;
  for (const admin::Parameter& named : command->attributes)
    TENACE_CHECK(named.attribute->check(named.value).ok());
}

std::vector<std::string> pcf_seeds() {
  const PcfParameter queue = PcfParameter::text(MQCA_Q_NAME, "Q", MQ_Q_NAME_LENGTH);
  return {encode_pcf(admin::escape_request("PING QMGR")),
          encode_pcf({.command = MQCMD_CREATE_Q,
                      .parameters = {queue, PcfParameter::integer(MQIA_Q_TYPE, MQQT_LOCAL),
                                     PcfParameter::integer(MQIA_DEF_PERSISTENCE, MQPER_PERSISTENT)}}),
          encode_pcf({.command = MQCMD_INQUIRE_Q,
                      .parameters = {queue,
                                     {MQCFT_INTEGER_LIST, MQIACF_Q_ATTRS, {MQIACF_ALL}},
                                     {MQCFT_STRING_FILTER, MQCA_Q_DESC, {}, {"a*"}, MQCFOP_LIKE}}}),
          encode_pcf({.command = MQCMD_CREATE_NAMELIST,
                      .parameters = {PcfParameter::text(MQCA_NAMELIST_NAME, "N"),
                                     {MQCFT_STRING_LIST, MQCA_NAMES, {}, {"A", "B"}}}})};
}

}  // namespace tenace::fuzz
