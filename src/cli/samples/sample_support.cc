#include "cli/samples/sample_support.h"

#include <cstdio>

#include "base/environment.h"
#include "base/text.h"
#include "cli/support/input.h"
#include "cli/support/output.h"

namespace tenace {

std::optional<int> SampleArguments::parse(Arguments& arguments, const std::string& more_help,
                                          int exit_code_if_missing, const std::string& what) {
  arguments.positional(to_upper(what.substr(0, what.find(' '))), object, "The " + what);
  arguments.positional("QMGR", queue_manager, "The queue manager; without it, the default one");
  arguments.positional("MORE", more, more_help);
  if (const auto exit_code = arguments.parse()) return exit_code;
  if (!object.empty()) return std::nullopt;
  print_line("Required parameter missing - " + what);
  return exit_code_if_missing;
}

MQLONG SampleArguments::number(size_t index, const std::string& label, MQLONG usual) const {
  if (index >= more.size()) return usual;
  const auto value = static_cast<MQLONG>(parse_integer(more[index]).value_or(0));
  if (!label.empty()) print_line(label + " " + std::to_string(value));
  return value;
}

CallResult connect_sample(const Arguments& arguments, const std::string& queue_manager, MQHCONN& connection,
                          MQLONG options) {
  MQCNO cno = {MQCNO_DEFAULT};
  cno.Version = MQCNO_VERSION_7;
  set_field(cno.ApplName, environment("MQAPPLNAME").empty() ? arguments.program() : "");
  if (arguments.program().ends_with('c')) {
    cno.Options = MQCNO_CLIENT_BINDING;
  } else if (environment("MQ_CONNECT_TYPE").empty()) {
    cno.Options = MQCNO_LOCAL_BINDING;
  }
  cno.Options |= options;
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

int run_sample(Arguments& arguments, const Sample& sample,
               const std::function<void(MQHCONN, SampleArguments&)>& work) {
  constexpr int kMissingNameExit = 99;
  SampleArguments given;
  if (const auto exit_code = given.parse(arguments, sample.more_help, kMissingNameExit, sample.object))
    return *exit_code;
  print_line("Sample " + sample.title + " start");
  MQHCONN connection = MQHC_UNUSABLE_HCONN;
  const CallResult connected = report_sample(
      "MQCONNX", connect_sample(arguments, given.queue_manager, connection, sample.connect_options));
  if (!connected.ok()) return connected.reason;
  work(connection, given);
  report_sample("MQDISC", mq_disc(&connection));
  print_line("Sample " + sample.title + " end");
  return 0;
}

bool was_cut_by_reconnection(const CallResult& result) {
  return result.reason == MQRC_BACKED_OUT || result.reason == MQRC_CALL_INTERRUPTED;
}

void put_sample_lines(MQHCONN connection, MQHOBJ queue) {
  while (true) {
    std::fflush(stdout);
    const auto line = read_input_line();
    if (!line.ok()) report_sample("MQPUT", line.error());
    const std::string text = line.ok() ? line->value_or("") : "";
    if (text.empty()) return;
    MQMD md = {MQMD_DEFAULT};
    set_field(md.Format, MQFMT_STRING);
    MQPMO pmo = {MQPMO_DEFAULT};
    pmo.Options = MQPMO_NO_SYNCPOINT | MQPMO_FAIL_IF_QUIESCING;
    const auto length = static_cast<MQLONG>(text.size());
    if (!report_sample("MQPUT", mq_put(connection, queue, &md, &pmo, length, text.data())).ok()) return;
  }
}

void get_sample_messages(MQHCONN connection, MQHOBJ queue, MQLONG wait_ms, std::string_view before_each) {
  constexpr MQLONG kBufferBytes = 65535;
  std::string buffer(kBufferBytes, '\0');
  const auto output_works = [] { return std::fflush(stdout) == 0 && std::ferror(stdout) == 0; };
  while (true) {
    print(before_each);
    if (!output_works()) return;
    MQMD md = {MQMD_DEFAULT};
    MQGMO gmo = {MQGMO_DEFAULT};
    gmo.Options = MQGMO_WAIT | MQGMO_SYNCPOINT | MQGMO_CONVERT | MQGMO_FAIL_IF_QUIESCING;
    gmo.WaitInterval = wait_ms;
    MQLONG length = 0;
    const CallResult got = mq_get(connection, queue, &md, &gmo, kBufferBytes, buffer.data(), &length);
    if (got.reason == MQRC_NO_MSG_AVAILABLE) return print_line("no more messages");
    if (was_cut_by_reconnection(got) && mq_back(connection).ok()) continue;
    if (!report_sample("MQGET", got).ok() || got.reason == MQRC_TRUNCATED_MSG_FAILED) return;
    const std::string text = buffer.substr(0, static_cast<size_t>(length));
    print_line("message <" + text.substr(0, text.find('\0')) + ">");
    // A message leaves the queue only after it has been printed.
    const bool printed = output_works();
    const CallResult ended =
        report_sample(printed ? "MQCMIT" : "MQBACK", printed ? mq_cmit(connection) : mq_back(connection));
    if (!ended.ok() && !was_cut_by_reconnection(ended)) return;
  }
}

}  // namespace tenace
