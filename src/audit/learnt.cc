#include "audit/learnt.h"

#include <algorithm>
#include <map>
#include <set>

#include "catalog/attribute_rows.h"
#include "catalog/topic_tree.h"
#include "engine/pubsub/topic_match.h"

namespace tenace::audit {
namespace {

// Its limits are not shared, so none is supposed.
Object without_limits(Object object) {
  for (const Selector selector : {MQIA_MAX_MSG_LENGTH, MQIA_MAX_Q_DEPTH}) {
    if (object.find(selector) != nullptr) object.set(selector, rows::kLongestMessage);
  }
  return object;
}

// An object can be in several clusters, so each gets a namelist.
void add_learnt(Catalog& catalog, const ClusterRecord& record) {
  Object object = without_limits(record.definition());
  const std::string list_name = std::string(object.kind().noun) + " " + object.name();
  const Object* known = catalog.find(ObjectType::kNamelist, list_name);
  auto clusters = known != nullptr ? std::get<std::vector<std::string>>(*known->find(MQCA_NAMES))
                                   : std::vector<std::string>();
  if (std::ranges::count(clusters, record.key.cluster) == 0) clusters.push_back(record.key.cluster);
  Object list(ObjectType::kNamelist, 0, list_name);
  list.set(MQCA_NAMES, std::move(clusters));
  catalog.put(std::move(list));
  object.set(MQCA_CLUSTER_NAMELIST, list_name);
  catalog.put(std::move(object));
}

}  // namespace

std::deque<Site> sites_learnt_by(std::span<const Site> given) {
  std::deque<Site> sites;
  std::map<std::string, Site*> by_name;
  for (const Site& site : given) by_name[site.name()] = nullptr;
  for (const Site& site : given) {
    for (const ClusterRecord& record : site.cluster_records) {
      const auto [place, is_new] = by_name.try_emplace(record.key.owner);
      if (is_new) {
        place->second = &sites.emplace_back();
        place->second->is_learnt = true;
        place->second->catalog.put(without_limits({ObjectType::kQueueManager, 0, record.key.owner}));
      }
      if (place->second != nullptr && record.object) add_learnt(place->second->catalog, record);
    }
  }
  return sites;
}

std::vector<std::string> subscribing_members(const Site& site, const Route& topic) {
  if (topic_that_sets(topic, MQIA_PUB_SCOPE).number(MQIA_PUB_SCOPE) == MQSCOPE_QMGR) return {};
  std::set<std::string_view> clusters;
  for (const ClusterRecord& record : site.cluster_records) {
    if (record.key.type != ObjectType::kTopic) continue;
    const std::string& branch = record.definition().text(MQCA_TOPIC_STRING);
    if ((topic.topic_string + "/").starts_with(branch.ends_with('/') ? branch : branch + "/"))
      clusters.insert(record.key.cluster);
  }
  std::set<std::string> members;
  for (const ClusterRecord& record : site.cluster_records) {
    const ClusterKey& key = record.key;
    if (key.type == ObjectType::kSubscription && key.owner != site.name() && clusters.contains(key.cluster) &&
        core::topic_matches(proxy_pattern(key.name), proxy_schema(key.name), topic.topic_string)) {
      members.insert(key.owner);
    }
  }
  return {members.begin(), members.end()};
}

}  // namespace tenace::audit
