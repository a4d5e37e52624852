// What the console's map shows.
#include <map>

#include "admin/cluster_members.h"
#include "admin/commands/channel_states.h"
#include "auth/authority.h"
#include "auth/rights.h"
#include "catalog/resolve.h"
#include "web/channel_survey.h"
#include "web/handlers.h"

namespace tenace::web {
namespace {

constexpr size_t kMostListedInstances = 500;
// Of records, when there are many that this user may not see.
constexpr size_t kMostInstancesLookedAt = 5'000;

Json member_json(const Engine& engine, const admin::ClusterMember& member) {
  const ClusterRecord& record = member.record;
  const bool is_own = engine.catalog().clusters().is_own(record);
  return Json::object({{"name", record.key.owner},
                       {"channel", record.key.name},
                       {"address", record.definition().text(MQCACH_CONNECTION_NAME)},
                       {"own", is_own},
                       {"repository", record.repository},
                       {"suspended", record.suspended},
                       {"weight", record.definition().number(MQIACH_CLWL_CHANNEL_WEIGHT)},
                       {"state", admin::channel_state_word(member.channel_state)},
                       {"cause", member.cause},
                       {"waiting", is_own ? 0 : engine.waiting_for_channel(record.key.name)}});
}

}  // namespace

Status survey_clusters(const CallPtr& call) {
  const Engine& engine = call->engine();
  const Catalog& catalog = engine.catalog();
  TENACE_TRY(call->require_on_queue_manager(kDisplayRight));
  std::map<std::string, std::pair<Json, Json>> by_cluster;  // Members, and instances.
  for (const admin::ClusterMember& member : admin::cluster_members(call->manager())) {
    by_cluster.try_emplace(member.record.key.cluster, Json::array(), Json::array())
        .first->second.first.push(member_json(engine, member));
  }
  size_t listed = 0, looked_at = 0;
  const ClusterRecord* queue = catalog.clusters().after(ClusterDirectory::first_key());
  const auto has_more = [&] { return queue != nullptr && queue->key.type == ObjectType::kQueue; };
  for (; has_more() && listed < kMostListedInstances && ++looked_at <= kMostInstancesLookedAt;
       queue = catalog.clusters().after(queue->key)) {
    const auto cluster = by_cluster.find(queue->key.cluster);
    if (cluster == by_cluster.end() || !queue->is_shared() ||
        !may_see(catalog, call->principal, ObjectType::kQueue, queue->key.name))
      continue;
    ++listed;
    cluster->second.second.push(
        Json::object({{"name", queue->key.name},
                      {"member", queue->key.owner},
                      {"persistent", default_persistence(queue->definition()) == MQPER_PERSISTENT},
                      {"takes_puts", queue->definition().number(MQIA_INHIBIT_PUT) == MQQA_PUT_ALLOWED}}));
  }
  const MessageChannelControl* channels = call->manager().controls.message_channels;
  Json clusters = Json::array();
  for (auto& [name, lists] : by_cluster) {
    clusters.push(Json::object({{"name", name},
                                {"repository", catalog.clusters().is_repository(name)},
                                {"in_touch", channels != nullptr && channels->hears_from_repository(name)},
                                {"members", std::move(lists.first)},
                                {"instances", std::move(lists.second)}}));
  }
  const bool may_change =
      check_authority(catalog, call->principal, {ObjectType::kQueueManager, catalog.name(), kChangeRight})
          .ok();
  call->reply(json_response(Json::object(
      {{"clusters", std::move(clusters)}, {"more_instances", has_more()}, {"may_change", may_change}})));
  return {};
}

}  // namespace tenace::web
