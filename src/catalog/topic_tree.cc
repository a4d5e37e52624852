#include "catalog/topic_tree.h"

#include <algorithm>

#include <fmt/core.h>

#include "catalog/cluster/membership.h"

namespace tenace {
namespace {

// A node written with a final slash, as in 'dev/', governs what follows the slash.
bool ends_a_node(std::string_view whole, size_t length) {
  return length == whole.size() || whole[length - 1] == '/' || whole[length] == '/';
}

// Longest first. A local object hides a cluster's.
void add_governing_topics(const Catalog& catalog, Route& route) {
  const std::string_view whole = route.topic_string;
  for (size_t length = whole.size(); length > 0; --length) {
    if (!ends_a_node(whole, length)) continue;
    const Catalog::Names& own = catalog.named_by(Catalog::kTopicString, whole.substr(0, length));
    for (const std::string& name : own) {
      if (name != kBaseTopic) route.path.push_back({catalog.find(ObjectType::kTopic, name), Decider::kTopic});
    }
    if (const Object* shared = own.empty() ? cluster_topic_at(catalog, whole.substr(0, length)) : nullptr)
      route.path.push_back({shared, Decider::kTopic});
  }
}

// MQ gives ASPARENT a different number from one attribute to the next.
int32_t as_parent_value(Selector selector) {
  switch (selector) {
    case MQIA_TOPIC_DEF_PERSISTENCE:
      return MQPER_PERSISTENCE_AS_PARENT;
    case MQIA_DEF_PRIORITY:
      return MQPRI_PRIORITY_AS_PARENT;
    case MQIA_CAP_EXPIRY:
      return MQCEX_AS_PARENT;
    case MQIA_PUB_SCOPE:
    case MQIA_SUB_SCOPE:
      return MQSCOPE_AS_PARENT;
    default:
      return 0;
  }
}

Status join_topic_string(const Catalog& catalog, std::string_view name, std::string_view rest, Route& route) {
  if (!name.empty()) {
    const Object* topic = find_topic(catalog, name);
    if (topic == nullptr) {
      return Error{MQRC_UNKNOWN_OBJECT_NAME,
                   fmt::format("queue manager {} has no topic object '{}'. Create it with DEFINE TOPIC, or "
                               "give a topic string instead",
                               catalog.name(), name)};
    }
    route.topic_string = topic->text(MQCA_TOPIC_STRING);
  }
  if (!route.topic_string.empty() && !rest.empty()) route.topic_string += '/';
  route.topic_string += rest;
  if (route.topic_string.empty() || route.topic_string.size() > kMaxTopicStringLength) {
    return Error{MQRC_TOPIC_STRING_ERROR, fmt::format("a topic string has 1 to {} bytes, and this has {}",
                                                      kMaxTopicStringLength, route.topic_string.size())};
  }
  return {};
}

}  // namespace

Route resolve_topic(const Catalog& catalog, std::string_view name, std::string_view topic_string) {
  Route route;
  route.queue_manager = catalog.name();
  route.status = join_topic_string(catalog, name, topic_string, route);
  if (!route.status.ok()) return route;

  add_governing_topics(catalog, route);

  // As in MQ, a deleted root goes on acting with its first values.
  static const Object kAbsentRoot = [] {
    std::vector<Object> objects = default_objects("QM");
    const auto root = std::ranges::find(objects, kBaseTopic, &Object::name);
    return root != objects.end() ? *root : Object(ObjectType::kTopic, 0, std::string(kBaseTopic));
  }();
  const Object* root = catalog.find(ObjectType::kTopic, kBaseTopic);
  route.path.push_back({root != nullptr ? root : &kAbsentRoot, Decider::kTopic});
  return route;
}

std::set<std::string_view> clusters_sharing(const Catalog& catalog, std::string_view topic_string) {
  std::set<std::string_view> clusters;
  if (!uses_cluster_topics(catalog)) return clusters;
  for (size_t length = topic_string.size(); length > 0; --length) {
    if (!ends_a_node(topic_string, length)) continue;
    for (const ClusterRecord* topic : catalog.clusters().topics_at(topic_string.substr(0, length)))
      clusters.insert(topic->key.cluster);
  }
  return clusters;
}

const Object& topic_that_sets(const Route& route, Selector selector) {
  for (const Step& step : route.path) {
    const Value* value = step.object->find(selector);
    if (value == nullptr) continue;
    const auto* number = std::get_if<int32_t>(value);
    if (number != nullptr ? *number != as_parent_value(selector) : !step.object->text(selector).empty()) {
      return *step.object;
    }
  }
  return route.last();
}

}  // namespace tenace
