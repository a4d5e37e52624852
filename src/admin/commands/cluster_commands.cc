// SUSPEND and RESUME QMGR, and REFRESH and RESET CLUSTER.
#include <algorithm>

#include <fmt/core.h>

#include "admin/handlers.h"
#include "auth/rights.h"
#include "catalog/cluster/membership.h"
#include "engine/engine.h"

namespace tenace::admin {
namespace {

using namespace rows;

constexpr Word kSuspendModes[] = {{"QUIESCE", MQMODE_QUIESCE}, {"FORCE", MQMODE_FORCE}};
constexpr Word kRemoval[] = {{"FORCEREMOVE", MQACT_FORCE_REMOVE}};

constexpr Row kSuspendOptions[] = {object_name("CLUSTER", MQCA_CLUSTER_NAME, kAny),
                                   object_name("CLUSNL", MQCA_CLUSTER_NAMELIST, kAny),
                                   choice("MODE", MQIACF_MODE, kAny, kSuspendModes)};
constexpr Row kRefreshClusterOptions[] = {choice("REPOS", MQIACF_REFRESH_REPOSITORY, kAny, kNoYes)};
constexpr Row kResetClusterOptions[] = {object_name("QMNAME", MQCA_Q_MGR_NAME, kAny),
                                        text("QMID", MQCA_Q_MGR_IDENTIFIER, kAny, MQ_Q_MGR_IDENTIFIER_LENGTH),
                                        choice("ACTION", MQIACF_ACTION, kAny, kRemoval),
                                        choice("QUEUES", MQIACF_REMOVE_QUEUES, kAny, kNoYes)};

Result<MessageChannelControl*> cluster_control(const Request& request) {
  TENACE_TRY(authorize_on_queue_manager(request, kChangeRight));
  if (request.manager.controls.message_channels != nullptr) return request.manager.controls.message_channels;
  return Error{MQRCCF_CHL_SYSTEM_NOT_ACTIVE, "Channels do not run in this queue manager."};
}

// Its own receivers in the clusters that CLUSTER or CLUSNL names, with their clusters.
Result<std::vector<std::pair<std::string, Object>>> receivers_named_by(const Request& request) {
  const Catalog& catalog = request.manager.engine.catalog();
  Object named(ObjectType::kChannel, MQCHT_CLUSRCVR, "");
  for (const Selector selector : {MQCA_CLUSTER_NAME, MQCA_CLUSTER_NAMELIST})
    named.set(selector, request.command.text(selector));
  TENACE_TRY(check_cluster_attributes(catalog, named));
  const std::vector<std::string_view> clusters = clusters_of(catalog, named);
  std::vector<std::pair<std::string, Object>> receivers;
  for (const auto& [name, channel] : catalog.all(ObjectType::kChannel)) {
    if (channel.subtype() != MQCHT_CLUSRCVR) continue;
    for (const std::string_view cluster : clusters_of(catalog, channel)) {
      if (std::ranges::count(clusters, cluster) > 0) receivers.emplace_back(cluster, channel);
    }
  }
  if (!receivers.empty()) return receivers;
  return Error{MQRCCF_CLUSTER_NAME_CONFLICT, fmt::format("CLUSTER or CLUSNL must name a cluster in which {} "
                                                         "has a CLUSRCVR. DISPLAY CLUSQMGR('{}') shows them.",
                                                         catalog.name(), catalog.name())};
}

Result<Reply> suspend_or_resume(const Request& request) {
  TENACE_ASSIGN(MessageChannelControl* const channels, cluster_control(request));
  TENACE_ASSIGN(const auto receivers, receivers_named_by(request));
  Engine& engine = request.manager.engine;
  const bool suspends = request.command.spec->verb == "SUSPEND";
  std::vector<std::string> suspended = suspended_clusters(engine.catalog());
  for (const auto& [cluster, receiver] : receivers) {
    const bool was_suspended = std::erase(suspended, cluster) > 0;
    if (suspends) suspended.push_back(cluster);
    if (request.command.number(MQIACF_MODE, MQMODE_QUIESCE) == MQMODE_FORCE)
      channels->stop(receiver, {.mode = MQMODE_FORCE}, [](const Status&) {});
    if (!suspends && was_suspended) channels->start(receiver, [](const Status&) {});
  }
  Object queue_manager = engine.catalog().queue_manager();
  queue_manager.set(kSuspendedClusters, std::move(suspended));
  TENACE_TRY(engine.define(std::move(queue_manager)));
  return Reply{};
}

Result<Reply> refresh_cluster(const Request& request) {
  TENACE_ASSIGN(MessageChannelControl* const channels, cluster_control(request));
  TENACE_TRY(channels->refresh_cluster(request.command.name,
                                       request.command.number(MQIACF_REFRESH_REPOSITORY) != 0));
  return Reply{};
}

Result<Reply> reset_cluster(const Request& request) {
  TENACE_ASSIGN(MessageChannelControl* const channels, cluster_control(request));
  const Command& command = request.command;
  const std::string name = command.text(MQCA_Q_MGR_NAME), id = command.text(MQCA_Q_MGR_IDENTIFIER);
  if (command.number(MQIACF_ACTION) != MQACT_FORCE_REMOVE || name.empty() == id.empty())
    return Error{MQRCCF_PARM_CONFLICT, "RESET CLUSTER needs ACTION(FORCEREMOVE), and either QMNAME or QMID."};
  TENACE_TRY(channels->remove_member(command.name, name, id, command.number(MQIACF_REMOVE_QUEUES) != 0));
  return Reply{};
}

}  // namespace

void add_cluster_commands(std::vector<CommandSpec>& table) {
  table.push_back({.verb = "SUSPEND",
                   .noun = "QMGR",
                   .name_rule = NameRule::kNone,
                   .options = kSuspendOptions,
                   .pcf_command = MQCMD_SUSPEND_Q_MGR_CLUSTER,
                   .success = {"AMQ8557I", "Suspend queue manager accepted."},
                   .run = suspend_or_resume});
  table.push_back({.verb = "RESUME",
                   .noun = "QMGR",
                   .name_rule = NameRule::kNone,
                   .options = std::span(kSuspendOptions).first(2),
                   .pcf_command = MQCMD_RESUME_Q_MGR_CLUSTER,
                   .success = {"AMQ8556I", "Resume queue manager accepted."},
                   .run = suspend_or_resume});
  table.push_back({.verb = "REFRESH",
                   .noun = "CLUSTER",
                   .name_rule = NameRule::kGeneric,
                   .options = kRefreshClusterOptions,
                   .pcf_command = MQCMD_REFRESH_CLUSTER,
                   .pcf_name = MQCA_CLUSTER_NAME,
                   .success = {"AMQ8558I", "Refresh cluster accepted."},
                   .run = refresh_cluster});
  table.push_back({.verb = "RESET",
                   .noun = "CLUSTER",
                   .options = kResetClusterOptions,
                   .pcf_command = MQCMD_RESET_CLUSTER,
                   .pcf_name = MQCA_CLUSTER_NAME,
                   .success = {"AMQ8559I", "Reset cluster accepted."},
                   .run = reset_cluster});
}

}  // namespace tenace::admin
