#include "cli/samples/sample_support.h"

#include <cstdio>

#include "base/environment.h"
#include "base/text.h"
#include "cli/support/input.h"
#include "cli/support/output.h"

namespace tenace {

std::optional<int> SampleArguments::parse(Arguments& arguments, const std::string& more_help,
                                          int exit_code_if_missing) {
  arguments.positional("QUEUE", queue, "The queue");
  arguments.positional("QMGR", queue_manager, "The queue manager; without it, the default one");
  arguments.positional("MORE", more, more_help);
  if (const auto exit_code = arguments.parse()) return exit_code;
  if (!queue.empty()) return std::nullopt;
  print_line("Required parameter missing - queue name");
  return exit_code_if_missing;
}

MQLONG SampleArguments::number(size_t index, const std::string& label, MQLONG usual) const {
  if (index >= more.size()) return usual;
  const auto value = static_cast<MQLONG>(parse_integer(more[index]).value_or(0));
  if (!label.empty()) print_line(label + " " + std::to_string(value));
  return value;
}

CallResult connect_sample(const Arguments& arguments, const std::string& queue_manager, MQHCONN& connection) {
  MQCNO cno = {MQCNO_DEFAULT};
  cno.Version = MQCNO_VERSION_7;
  set_field(cno.ApplName, environment("MQAPPLNAME").empty() ? arguments.program() : "");
  if (arguments.program().ends_with('c')) {
    cno.Options = MQCNO_CLIENT_BINDING;
  } else if (environment("MQ_CONNECT_TYPE").empty()) {
    cno.Options = MQCNO_LOCAL_BINDING;
  }
  MQCSP csp = {MQCSP_DEFAULT};
  std::string user = environment("MQSAMP_USER_ID");
  std::string secret;
  const bool has_token = !environment("MQSAMP_TOKEN").empty();
  if (has_token || !user.empty()) {
    print(has_token ? "Enter token: " : "Enter password: ");
    std::fflush(stdout);
    secret = read_secret_line();
    print_line();
    cno.SecurityParmsPtr = &csp;
  }
  if (has_token) {
    csp.Version = MQCSP_VERSION_3;
    csp.AuthenticationType = MQCSP_AUTH_ID_TOKEN;
    csp.TokenPtr = secret.data();
    csp.TokenLength = static_cast<MQLONG>(secret.size());
  } else if (!user.empty()) {
    csp.AuthenticationType = MQCSP_AUTH_USER_ID_AND_PWD;
    csp.CSPUserIdPtr = user.data();
    csp.CSPUserIdLength = static_cast<MQLONG>(user.size());
    csp.CSPPasswordPtr = secret.data();
    csp.CSPPasswordLength = static_cast<MQLONG>(secret.size());
  }
  return mq_connx(queue_manager.c_str(), &cno, &connection);
}

CallResult report_sample(const std::string& verb, CallResult completion) {
  if (completion.reason != MQRC_NONE)
    print_line(verb + " ended with reason code " + std::to_string(completion.reason));
  if (!completion.text.empty()) print_error(completion.text);
  return completion;
}

}  // namespace tenace
