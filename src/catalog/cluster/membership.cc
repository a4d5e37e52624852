#include "catalog/cluster/membership.h"

#include <algorithm>

namespace tenace {
namespace {

// One channel can serve several clusters.
void drop_repeated_channels(std::vector<Candidate>& candidates) {
  const auto channel = [](const Candidate& each) -> const std::string& { return each.receiver->key.name; };
  std::ranges::stable_sort(candidates, {}, channel);
  candidates.erase(std::ranges::unique(candidates, {}, channel).begin(), candidates.end());
}

const Object* foremost_of(const ClusterDirectory::Found& topics) {
  if (topics.empty()) return nullptr;
  const auto rank = [](const ClusterRecord* each) {
    return rank_of_shared_topic(each->definition(), each->key.owner);
  };
  return &std::ranges::min(topics, {}, rank)->definition();
}

}  // namespace

std::vector<std::string_view> clusters_of(const Catalog& catalog, const Object& object) {
  const bool is_manager = object.type() == ObjectType::kQueueManager;
  const std::string& cluster = object.text(is_manager ? MQCA_REPOSITORY_NAME : MQCA_CLUSTER_NAME);
  if (!cluster.empty()) return {cluster};
  const std::string& list_name = object.text(is_manager ? MQCA_REPOSITORY_NAMELIST : MQCA_CLUSTER_NAMELIST);
  const Object* list = list_name.empty() ? nullptr : catalog.find(ObjectType::kNamelist, list_name);
  const auto* names =
      list == nullptr ? nullptr : std::get_if<std::vector<std::string>>(list->find(MQCA_NAMES));
  if (names == nullptr) return {};
  return {names->begin(), names->end()};
}

std::vector<std::string> suspended_clusters(const Catalog& catalog) {
  const auto* names = std::get_if<std::vector<std::string>>(catalog.queue_manager().find(kSuspendedClusters));
  return names != nullptr ? *names : std::vector<std::string>();
}

std::optional<Candidate> local_instance(const Catalog& catalog, const Object& queue) {
  for (const std::string_view cluster : clusters_of(catalog, queue)) {
    const ClusterDirectory::Found own = catalog.clusters().receivers_of(catalog.name(), cluster);
    if (!own.empty()) return Candidate{&queue, own.front(), true};
  }
  return std::nullopt;
}

bool uses_local_first(const Catalog& catalog, const Object& queue) {
  if (!queue.is_queue(MQQT_LOCAL)) return true;
  const int32_t own = queue.number(MQIA_CLWL_USEQ);
  return (own == MQCLWL_USEQ_AS_Q_MGR ? catalog.queue_manager().number(MQIA_CLWL_USEQ) : own) ==
         MQCLWL_USEQ_LOCAL;
}

std::vector<Candidate> find_instances(const Catalog& catalog, std::string_view name, bool aliases) {
  const ClusterDirectory& directory = catalog.clusters();
  std::vector<Candidate> candidates;
  for (const ClusterRecord* queue : directory.named(ObjectType::kQueue, name)) {
    if (!directory.counts(*queue) || directory.is_own(*queue) ||
        queue->definition().is_queue_manager_alias() != aliases) {
      continue;
    }
    for (const ClusterRecord* receiver : directory.receivers_of(queue->key.owner, queue->key.cluster)) {
      // An earlier queue manager of that name may have left the queue's record behind.
      if (receiver->owner_id == queue->owner_id) candidates.push_back({&queue->definition(), receiver});
    }
  }
  drop_repeated_channels(candidates);
  return candidates;
}

std::vector<Candidate> find_channels(const Catalog& catalog, std::string_view member) {
  std::vector<Candidate> candidates;
  for (const ClusterRecord* receiver : catalog.clusters().receivers_of(member, ""))
    candidates.push_back({nullptr, receiver});
  drop_repeated_channels(candidates);
  return candidates;
}

bool uses_cluster_topics(const Catalog& catalog) {
  return catalog.clusters().has_topics() &&
         catalog.queue_manager().number(MQIA_PUBSUB_CLUSTER) == MQPSCLUS_ENABLED;
}

TopicRank rank_of_shared_topic(const Object& topic, std::string_view owner) {
  return {topic.number(MQIA_TOPIC_DEF_PERSISTENCE) != MQPER_PERSISTENT, owner, topic.name()};
}

const Object* find_topic(const Catalog& catalog, std::string_view name) {
  const Object* own = catalog.find(ObjectType::kTopic, name);
  if (own != nullptr || !uses_cluster_topics(catalog)) return own;
  ClusterDirectory::Found topics = catalog.clusters().named(ObjectType::kTopic, name);
  std::erase_if(topics, [&](const ClusterRecord* topic) { return !catalog.clusters().counts(*topic); });
  return foremost_of(topics);
}

const Object* cluster_topic_at(const Catalog& catalog, std::string_view topic_string) {
  if (!uses_cluster_topics(catalog)) return nullptr;
  ClusterDirectory::Found topics = catalog.clusters().topics_at(topic_string);
  // Rights go by name, so another member must not give a local topic's name to another branch.
  std::erase_if(topics, [&](const ClusterRecord* topic) {
    return catalog.find(ObjectType::kTopic, topic->key.name) != nullptr;
  });
  return foremost_of(topics);
}

Status check_cluster_attributes(const Catalog& catalog, const Object& object) {
  if (!object.text(MQCA_CLUSTER_NAME).empty() && !object.text(MQCA_CLUSTER_NAMELIST).empty())
    return Error{MQRCCF_CLUSTER_NAME_CONFLICT, "CLUSTER and CLUSNL cannot both be set. Blank one of them."};
  if (!object.text(MQCA_REPOSITORY_NAME).empty() && !object.text(MQCA_REPOSITORY_NAMELIST).empty())
    return Error{MQRCCF_REPOS_NAME_CONFLICT, "REPOS and REPOSNL cannot both be set. Blank one of them."};
  if (object.type() != ObjectType::kTopic || object.text(MQCA_CLUSTER_NAME).empty()) return {};
  if (object.number(MQIA_CLUSTER_PUB_ROUTE) == MQCLROUTE_TOPIC_HOST) {
    return Error{MQRCCF_ATTR_VALUE_ERROR,
                 "Tenace has no topic-host routing. Use CLROUTE(DIRECT), with which the publisher's queue "
                 "manager sends to each member that has a subscriber."};
  }
  if (!is_shareable_topic(object)) {
    return Error{
        MQRCCF_ATTR_VALUE_ERROR,
        "The root of the topic tree, $SYS and the SYSTEM topics cannot be shared in a cluster. Define a "
        "topic for the branch that you mean."};
  }
  if (catalog.queue_manager().number(MQIA_PUBSUB_CLUSTER) == MQPSCLUS_DISABLED) {
    return Error{MQRCCF_PSCLUS_DISABLED_TOPDEF,
                 "The queue manager has PSCLUS(DISABLED). To share topics: ALTER QMGR PSCLUS(ENABLED)"};
  }
  return {};
}

}  // namespace tenace
