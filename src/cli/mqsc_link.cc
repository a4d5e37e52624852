#include "cli/mqsc_link.h"

#include "base/reason.h"

namespace tenace {

Result<MqscLink> MqscLink::connect(const MqscTarget& target) {
  TENACE_ASSIGN(Client client, Client::connect_for_control(target.queue_manager));
  return MqscLink(std::move(client));
}

Result<admin::MqscAnswer> MqscLink::run(const std::string& command) {
  TENACE_ASSIGN(ControlAnswer answer, client_.control("mqsc", {command}));
  if (answer.values.empty()) return Error{answer.reason, answer.text};
  return admin::MqscAnswer{answer.reason, std::move(answer.values.front())};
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
