#include "transfer/bridge/definitions.h"

#include <fmt/core.h>

#include "base/text.h"

namespace tenace::bridge {
namespace {

std::string define_ledger(const BridgeLane& lane) {
  return fmt::format("DEFINE QLOCAL({}) DEFPSIST(YES) DESCR('The last batch of tenace bridge')",
                     quote_mqsc(lane.name));
}

// A source with the other end's name is the transmission queue to it.
std::vector<std::string> define_queues(const BridgeLane& lane, bool at_source) {
  std::vector<std::string> commands = {define_ledger(lane)};
  for (const BridgedQueue& queue : lane.queues) {
    if (at_source && queue.source == lane.to && queue.target == lane.to)
      commands.push_back(fmt::format("DEFINE QLOCAL({}) USAGE(XMITQ) MAXMSGL({})", quote_mqsc(queue.source),
                                     kMaxMessageBytes));
  }
  return commands;
}

std::string define_channel(const ClientChannel& channel, bool has_user) {
  const std::string name = quote_mqsc(channel.name);
  std::string script =
      fmt::format("DEFINE CHANNEL({}) CHLTYPE(SVRCONN) MAXMSGL({}) SHARECNV(1){}\n", name, kMaxMessageBytes,
                  channel.cipher.empty() ? "" : " SSLCIPH(" + quote_mqsc(channel.cipher) + ")");
  if (!has_user) return script;
  return script + fmt::format(
                      "SET CHLAUTH({}) TYPE(ADDRESSMAP) ADDRESS('*') USERSRC(CHANNEL) CHCKCLNT(REQUIRED) "
                      "ACTION(REPLACE)\n",
                      name);
}

}  // namespace

std::string foreign_mqsc(const std::vector<BridgeLane>& lanes, const ConnectTarget& foreign) {
  std::string script =
      fmt::format("* For {}. A DEFINE fails harmlessly if its object is there.\n", foreign.queue_manager);
  for (const BridgeLane& lane : lanes) {
    for (const std::string& command : define_queues(lane, !lane.outbound())) script += command + "\n";
  }
  if (foreign.channel) script += define_channel(*foreign.channel, foreign.credentials.has_value());
  if (!foreign.credentials) return script + "* With --user, this script also grants the bridge its rights.\n";

  const std::string user = quote_mqsc(foreign.credentials->user);
  const auto grant = [&](const std::string& queue, std::string_view rights) {
    return fmt::format("SET AUTHREC PROFILE({}) OBJTYPE(QUEUE) PRINCIPAL({}) AUTHADD({})\n",
                       quote_mqsc(queue), user, rights);
  };
  script += fmt::format("SET AUTHREC OBJTYPE(QMGR) PRINCIPAL({}) AUTHADD(CONNECT,INQ,SETALL)\n", user);
  for (const BridgeLane& lane : lanes) {
    script += grant(lane.name, "BROWSE,GET,INQ,PUT");
    for (const BridgedQueue& queue : lane.queues) {
      // Exception reports go back through the transmission queue.
      if (!lane.outbound()) {
        script +=
            grant(queue.source, queue.source == lane.to ? "BROWSE,GET,INQ,PUT,SETALL" : "BROWSE,GET,INQ");
      } else if (queue.source != lane.to) {
        script += grant(queue.target, "PUT,SETALL");
      }
    }
  }
  return script +
         "* Add this for the dead-letter queue, and for each queue that a transmission queue sends to:\n* " +
         grant("NAME", "PUT,SETALL");
}

std::vector<std::string> own_mqsc(const std::vector<BridgeLane>& lanes, bool stands) {
  std::vector<std::string> commands;
  for (const BridgeLane& lane : lanes) {
    std::ranges::move(define_queues(lane, lane.outbound()), std::back_inserter(commands));
    if (!stands) continue;
    std::string names;
    for (const std::string& name : lane.names()) names += (names.empty() ? "" : ",") + quote_mqsc(name);
    commands.push_back(
        fmt::format("DEFINE NAMELIST({}) NAMES({}) DESCR('What tenace bridge carries') REPLACE",
                    quote_mqsc(lane.name), names));
  }
  return commands;
}

}  // namespace tenace::bridge
