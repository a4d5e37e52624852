#include "admin/cluster_members.h"

#include <algorithm>
#include <map>

#include "catalog/cluster/membership.h"
#include "engine/engine.h"

namespace tenace::admin {
namespace {

void add_unanswered_senders(const Catalog& catalog, std::vector<ClusterMember>& members) {
  for (const auto& [name, channel] : catalog.all(ObjectType::kChannel)) {
    if (channel.subtype() != MQCHT_CLUSSDR || name == channel.kind().default_object) continue;
    for (const std::string_view cluster : clusters_of(catalog, channel)) {
      const auto is_it = [&](const ClusterRecord* known) {
        return known->is_shared() && known->key.cluster == cluster;
      };
      if (std::ranges::any_of(catalog.clusters().named(ObjectType::kChannel, name), is_it)) continue;
      const std::string owner = "SYSTEM.TEMPQMGR." + channel.text(MQCACH_CONNECTION_NAME);
      members.push_back(
          {{.key = {ObjectType::kChannel, name, std::string(cluster), owner.substr(0, MQ_Q_MGR_NAME_LENGTH)},
            .repository = true,
            .object = channel.copy_as(MQCHT_CLUSRCVR, name)}});
    }
  }
}

}  // namespace

std::vector<ClusterMember> cluster_members(const QueueManager& manager) {
  const Catalog& catalog = manager.engine.catalog();
  std::vector<ClusterMember> members;
  for (const ClusterRecord* receiver : catalog.clusters().of_type(ObjectType::kChannel)) {
    if (catalog.clusters().counts(*receiver)) members.push_back({*receiver});
  }
  add_unanswered_senders(catalog, members);
  if (members.empty() || manager.controls.message_channels == nullptr) return members;
  std::map<std::string, ChannelStatus> statuses;
  for (const ChannelStatus& status : manager.controls.message_channels->statuses()) {
    if (ChannelStatus& kept = statuses[status.name]; kept.status != MQCHS_RUNNING) kept = status;
  }
  for (ClusterMember& member : members) {
    const ChannelStatus& status = statuses[member.record.key.name];
    std::tie(member.channel_state, member.cause) = std::tie(status.status, status.cause);
  }
  std::ranges::stable_sort(
      members, {}, [](const ClusterMember& member) -> const std::string& { return member.record.key.owner; });
  return members;
}

}  // namespace tenace::admin
