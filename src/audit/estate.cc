#include "audit/estate.h"

#include <algorithm>

#include "audit/learnt.h"
#include "catalog/bridges.h"
#include "catalog/cluster/membership.h"

namespace tenace::audit {

Estate::Estate(std::vector<Site> sites) : sites_(std::move(sites)), learnt_(sites_learnt_by(sites_)) {
  for (const Site& site : sites_) {
    index_clusters(site);
    index_bridges(site);
  }
  for (const Site& site : learnt_) index_clusters(site);
  std::ranges::sort(cluster_topics_, {},
                    [](const Held& each) { return rank_of_shared_topic(*each.object, each.site->name()); });
  for (Site& site : sites_) {
    if (!in_a_cluster(site) || site.catalog.queue_manager().number(MQIA_PUBSUB_CLUSTER) == MQPSCLUS_DISABLED)
      continue;
    for (const Held& topic : cluster_topics_) lend_topic(*topic.site, *topic.object, site);
  }
}

void Estate::index_clusters(const Site& site) {
  memberships_[&site];
  index_channels(site);
  for (const ObjectType type : {ObjectType::kQueue, ObjectType::kChannel}) {
    for (const auto& [name, object] : site.catalog.all(type)) {
      if (!object.text(MQCA_CLUSTER_NAME).empty() || !object.text(MQCA_CLUSTER_NAMELIST).empty())
        clustered_.insert(&site);
    }
  }
  for (const std::string_view cluster : clusters_of(site.catalog, site.catalog.queue_manager())) {
    if (!site.live) memberships_[&site].push_back({cluster, nullptr});
  }
  for (const auto& [name, queue] : site.catalog.all(ObjectType::kQueue)) {
    if (!clusters_of(site.catalog, queue).empty()) cluster_queues_[name].push_back({&site, &queue});
  }
  for (const auto& [name, topic] : site.catalog.all(ObjectType::kTopic)) {
    if (!clusters_of(site.catalog, topic).empty()) cluster_topics_.push_back({&site, &topic});
  }
}

void Estate::lend_topic(const Site& home, const Object& topic, Site& site) const {
  const auto joins_both = [&](std::string_view cluster) {
    return is_member(home, cluster) && is_member(site, cluster);
  };
  if (std::ranges::none_of(clusters_of(home.catalog, topic), joins_both) ||
      site.catalog.find(ObjectType::kTopic, topic.name()) != nullptr ||
      !site.catalog.named_by(Catalog::kTopicString, topic.text(MQCA_TOPIC_STRING)).empty()) {
    return;
  }
  site.catalog.put(topic);
  site.borrowed[site.catalog.find(ObjectType::kTopic, topic.name())] = {&home, &topic};
}

void Estate::index_channels(const Site& site) {
  for (const auto& [name, channel] : site.catalog.all(ObjectType::kChannel)) {
    const int32_t type = channel.subtype();
    if (type == MQCHT_SENDER || type == MQCHT_SERVER) {
      const Object* queue = site.catalog.find(ObjectType::kQueue, channel.text(MQCACH_XMIT_Q_NAME));
      if (queue != nullptr) senders_[queue].push_back(&channel);
    } else if (type == MQCHT_RECEIVER || type == MQCHT_REQUESTER) {
      receivers_[name].push_back({&site, &channel});
    } else if (!site.live || type == MQCHT_CLUSRCVR) {
      for (const std::string_view cluster : clusters_of(site.catalog, channel)) {
        memberships_[&site].push_back({cluster, type == MQCHT_CLUSRCVR ? &channel : nullptr});
      }
    }
  }
}

void Estate::index_bridges(const Site& site) {
  for (const BridgeLane& lane : bridge_lanes(site.catalog)) {
    const Site* from = lane.outbound() ? &site : find(lane.from);
    if (from == nullptr || (from == &site && !lane.outbound())) continue;
    for (const auto& [source, target] : lane.queues) {
      const Object* queue = from->catalog.find(ObjectType::kQueue, source);
      if (queue == nullptr) continue;
      bridges_[queue] = {lane.name, lane.to, is_transmission_queue(*queue) && source == target ? "" : target};
    }
  }
}

const Bridged* Estate::bridge_from(const Object& queue) const {
  const auto found = bridges_.find(&queue);
  return found == bridges_.end() ? nullptr : &found->second;
}

const Site* Estate::find(std::string_view name) const {
  auto found = std::ranges::find(sites_, name, &Site::name);
  if (found == sites_.end()) {
    found = std::ranges::find_if(sites_, [&](const Site& site) { return site.answers_to(name); });
  }
  if (found != sites_.end()) return &*found;
  const auto learnt = std::ranges::find(learnt_, name, &Site::name);
  return learnt == learnt_.end() ? nullptr : &*learnt;
}

std::span<const Object* const> Estate::senders(const Object& transmission_queue) const {
  const auto found = senders_.find(&transmission_queue);
  if (found == senders_.end()) return {};
  return found->second;
}

std::span<const Held> Estate::receivers(std::string_view channel) const {
  const auto found = receivers_.find(channel);
  if (found == receivers_.end()) return {};
  return found->second;
}

bool Estate::is_member(const Site& site, std::string_view cluster) const {
  return std::ranges::count(memberships_.at(&site), cluster, &Membership::cluster) > 0;
}

std::vector<Held> Estate::cluster_instances(const Site& site, std::string_view name) const {
  std::vector<Held> instances;
  const auto found = cluster_queues_.find(name);
  if (found == cluster_queues_.end()) return instances;
  for (const Held& instance : found->second) {
    const auto joined = [&](std::string_view cluster) { return is_member(site, cluster); };
    if (instance.site != &site &&
        std::ranges::any_of(clusters_of(instance.site->catalog, *instance.object), joined)) {
      instances.push_back(instance);
    }
  }
  return instances;
}

bool Estate::share_a_cluster(const Site& one, const Site& other) const {
  return std::ranges::any_of(memberships_.at(&one), [&](const Membership& membership) {
    return is_member(other, membership.cluster);
  });
}

const Object* Estate::cluster_receiver(const Site& from, const Site& to) const {
  for (const Membership& membership : memberships_.at(&to)) {
    if (membership.receiver != nullptr && is_member(from, membership.cluster)) return membership.receiver;
  }
  return nullptr;
}

}  // namespace tenace::audit
