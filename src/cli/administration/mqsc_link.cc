#include "cli/administration/mqsc_link.h"

#include <cstdio>
#include <cstring>

#include "admin/pcf/pcf_syntax.h"
#include "base/reason.h"
#include "catalog/catalog.h"
#include "cli/support/input.h"
#include "mqi/connection/connect_plan.h"

namespace tenace {
namespace {

constexpr int64_t kUsualWaitSeconds = 60;
constexpr int32_t kResponseBufferBytes = 32762;  // The MAXMSGL of SYSTEM.MQSC.REPLY.QUEUE.

Result<Client> connect_as_application(const MqscTarget& target, const std::string& queue_manager) {
  MQCNO options = {MQCNO_DEFAULT};
  options.Options = target.client ? MQCNO_CLIENT_BINDING : MQCNO_LOCAL_BINDING;
  TENACE_ASSIGN(ConnectPlan plan, plan_connection(queue_manager, &options));
  // Unbuffered, so that reading the password takes none of the commands after it.
  if (!target.user.empty()) std::setvbuf(stdin, nullptr, _IONBF, 0);
  const std::string password = target.user.empty() ? "" : read_secret_line();
  Result<Client> client = Error();
  for (ConnectTarget& each : plan.targets) {
    if (!target.user.empty()) each.credentials = {target.user, password};
    client = Client::connect(each);
    if (client.ok()) break;
  }
  return client;
}

}  // namespace

void MqscTarget::declare_options(Arguments& arguments) {
  arguments.option("-u", "USER", user, "Connect as USER; the password is the first line of standard input");
  arguments
      .option("-w", "SECONDS", wait_seconds, "Send commands as messages, and wait this long for each answer")
      .range(1, 999'999);
}

Result<MqscLink> MqscLink::connect(const MqscTarget& target) {
  if (!target.client && !target.wait_seconds && target.user.empty() &&
      (target.via.empty() || target.via == target.queue_manager)) {
    TENACE_ASSIGN(Client client, Client::connect_for_control(target.queue_manager));
    return MqscLink(std::move(client));
  }
  const bool indirect = !target.via.empty() || (target.wait_seconds && !target.client);
  TENACE_ASSIGN(Client client, connect_as_application(target, indirect ? target.via : target.queue_manager));
  MqscLink link(std::move(client));
  if (indirect && !target.queue_manager.empty()) link.queue_manager_ = target.queue_manager;
  link.wait_ms_ = static_cast<int32_t>(target.wait_seconds.value_or(kUsualWaitSeconds) * 1000);
  TENACE_TRY(link.open_queues());
  return link;
}

Status MqscLink::open_queues() {
  TENACE_ASSIGN(commands_, client_.open(std::string(kCommandQueue), MQOO_OUTPUT, queue_manager_));
  OpenCall open;
  set_field(open.object.od.ObjectName, "SYSTEM.MQSC.REPLY.QUEUE");
  set_field(open.object.od.DynamicQName, "AMQ.MQSC.*");
  open.options = MQOO_INPUT_EXCLUSIVE;
  TENACE_TRY(client_.call(open));
  replies_ = open.handle;
  reply_queue_ = field_text(open.object.od.ObjectName);
  return {};
}

Result<admin::MqscAnswer> MqscLink::escape(const std::string& command) {
  PutCall put;
  put.handle = commands_;
  put.md.MsgType = MQMT_REQUEST;
  put.md.Persistence = MQPER_NOT_PERSISTENT;
  put.md.CodedCharSetId = kUtf8Ccsid;
  put.md.Expiry = wait_ms_ / 100;  // A command must not run long after its sender gave up on it.
  set_field(put.md.Format, MQFMT_ADMIN);
  set_field(put.md.ReplyToQ, reply_queue_);
  put.pmo.Options = MQPMO_NO_SYNCPOINT | MQPMO_NEW_MSG_ID;
  put.data = SharedBytes(encode_pcf(admin::escape_request(command)));
  TENACE_TRY(client_.call(put));

  admin::MqscAnswer answer;
  for (PcfMessage response{.control = MQCFC_NOT_LAST}; response.control != MQCFC_LAST;) {
    GetCall get;
    get.handle = replies_;
    std::memcpy(get.md.CorrelId, put.md.MsgId, sizeof get.md.CorrelId);
    get.gmo.Options = MQGMO_WAIT | MQGMO_NO_SYNCPOINT;
    get.gmo.WaitInterval = wait_ms_;
    get.length = kResponseBufferBytes;
    TENACE_TRY(client_.call(get));
    response = {};
    TENACE_TRY(decode_pcf(get.data.view(), {get.md.CodedCharSetId, get.md.Encoding}, response));
    if (answer.reason == MQRC_NONE) answer.reason = response.reason;
    if (const Result<std::string> text = admin::escaped_text(response); text.ok()) answer.output += *text;
  }
  if (answer.output.empty()) answer.output = describe_link_error({answer.reason}) + "\n";
  return answer;
}

Result<admin::MqscAnswer> MqscLink::run(const std::string& command) {
  if (commands_ != 0) return escape(command);
  TENACE_ASSIGN(ControlAnswer answer, client_.control("mqsc", {command}));
  if (answer.values.empty()) return Error{answer.reason, answer.text};
  return admin::MqscAnswer{answer.reason, std::move(answer.values.front())};
}

std::vector<std::string> shown_values(std::string_view output, const std::string& keyword) {
  std::vector<std::string> values;
  const std::string start = " " + keyword + "(";
  for (size_t at = 0; (at = output.find(start, at)) != std::string_view::npos;) {
    at += start.size();
    values.emplace_back(output.substr(at, output.find(')', at) - at));
  }
  return values;
}

std::string describe_link_error(const Error& error) {
  const auto line = [&](const std::string& head) { return head + " " + printable(error.text); };
  switch (error.reason) {
    case MQRC_Q_MGR_NAME_ERROR:
      return line("AMQ8118E: Queue manager does not exist.");
    case MQRC_Q_MGR_NOT_AVAILABLE:
      return line("AMQ8146E: Queue manager not available.");
    case MQRC_NOT_AUTHORIZED:
      return line("AMQ8135E: Not authorized.");
    case MQRC_CONNECTION_BROKEN:
      return line("AMQ8145E: Connection broken.");
    case MQRC_Q_MGR_QUIESCING:
      return line("AMQ8156E: Queue manager quiescing.");
    case MQRC_HOST_NOT_AVAILABLE:
      return line("AMQ9202E: Remote host not available.");
    case MQRC_NO_MSG_AVAILABLE:
      return line("AMQ8416E: MQSC timed out waiting for a response from the command server.");
    default:
      return line("AMQ8101E: Reason " + describe_reason(error.reason) + ".");
  }
}

}  // namespace tenace
