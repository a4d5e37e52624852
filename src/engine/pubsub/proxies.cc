#include "engine/pubsub/proxies.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "catalog/topic_tree.h"
#include "message/folder.h"
#include "message/parts.h"

namespace tenace::core {

std::vector<std::string> Proxies::members_for(const Route& topic) {
  if (proxies_.empty() || topic_that_sets(topic, MQIA_PUB_SCOPE).number(MQIA_PUB_SCOPE) == MQSCOPE_QMGR)
    return {};
  const std::set<std::string_view> clusters = clusters_sharing(catalog_, topic.topic_string);
  if (clusters.empty()) return {};
  std::set<std::string> members;
  for (const Subscription* match : tree_.match(topic.topic_string)) {
    const ClusterKey& key = static_cast<const Proxy*>(match)->record->key;
    if (key.owner != catalog_.name() && clusters.contains(key.cluster) &&
        !catalog_.clusters().receivers_of(key.owner, key.cluster).empty()) {
      members.insert(key.owner);
    }
  }
  return {members.begin(), members.end()};
}

Object Proxies::subscription_of(const std::string& member) {
  Object subscription(ObjectType::kSubscription, 0, "the proxy of " + member);
  subscription.set(MQCACF_DESTINATION, std::string(kClusterPublicationQueue));
  subscription.set(MQCACF_DESTINATION_Q_MGR, member);
  subscription.set(MQIACF_PUBSUB_PROPERTIES, MQPSPROP_MSGPROP);
  return subscription;
}

void Proxies::on_record_leaving(const ClusterRecord& record) {
  const auto node = proxies_.extract(&record);
  if (node && node.mapped().place) tree_.remove(*node.mapped().place);
}

void Proxies::on_record(const ClusterRecord& record) {
  if (record.key.type != ObjectType::kSubscription || !record.is_shared()) return;
  Proxy& proxy = proxies_[&record];
  proxy.record = &record;
  proxy.place = tree_.add(proxy_pattern(record.key.name), proxy_schema(record.key.name), proxy);
}

Result<std::string> forwarded_topic(const Catalog& catalog, const MQMD& md, const SharedBytes& body) {
  const MessageParts parts({format_of(md), body});
  Properties properties;
  for (const std::string& folder : parts.property_folders()) {
    if (folder.starts_with("<mqps")) TENACE_TRY(parse_folder(folder, properties));
  }
  const auto found = std::ranges::find(properties, "MQTopicString", &Property::name);
  std::string topic_string = found != properties.end() ? property_text(*found) : "";
  if (!clusters_sharing(catalog, topic_string).empty()) return topic_string;
  return Error{MQRC_TOPIC_STRING_ERROR,
               fmt::format("a member sent a publication on '{}', which {} does not share in any cluster",
                           printable(topic_string), catalog.name())};
}

}  // namespace tenace::core
