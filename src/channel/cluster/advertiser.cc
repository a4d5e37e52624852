#include "channel/cluster/advertiser.h"

#include <algorithm>

#include "base/slices.h"
#include "base/text.h"
#include "catalog/cluster/membership.h"
#include "catalog/kinds.h"
#include "catalog/topic_tree.h"
#include "channel/cluster/senders.h"
#include "engine/pubsub/topic_match.h"

namespace tenace::mca {
namespace {

bool only_holds_defaults(const Object& object) { return object.name() == object.kind().default_object; }

bool is_in(const Catalog& catalog, const Object& object, std::string_view cluster) {
  return std::ranges::count(clusters_of(catalog, object), cluster) > 0;
}

bool lets_subscriptions_out(const Catalog& catalog, std::string_view topic_string) {
  const Route topic = resolve_topic(catalog, "", topic_string);
  return topic.status.ok() && topic_that_sets(topic, MQIA_SUB_SCOPE).number(MQIA_SUB_SCOPE) != MQSCOPE_QMGR;
}

std::string forced_proxy(const Object& topic) {
  const std::string& topic_string = topic.text(MQCA_TOPIC_STRING);
  return proxy_name(topic_string + (topic_string.ends_with('/') ? "#" : "/#"), MQWS_TOPIC);
}

}  // namespace

Advertiser::Advertiser(const ChannelServices& services, std::function<void(ClusterRecord)> issue)
    : services_(services),
      catalog_(services.engine.catalog()),
      issue_(std::move(issue)),
      alarm_(services.host.make_alarm()) {
  for (const auto& [name, channel] : catalog_.all(ObjectType::kChannel)) note_channel(name);
}

void Advertiser::note_channel(const std::string& name) {
  const Object* channel = catalog_.find(ObjectType::kChannel, name);
  if (channel != nullptr && (is_cluster_sender(*channel) || is_cluster_receiver(*channel)) &&
      !only_holds_defaults(*channel)) {
    cluster_channels_.insert(name);
  } else {
    cluster_channels_.erase(name);
  }
}

void Advertiser::on_definition(ObjectType type, const std::string& name) {
  if (type == ObjectType::kChannel) {
    const bool was_clustered = cluster_channels_.contains(name);
    note_channel(name);
    if (was_clustered || cluster_channels_.contains(name)) review_membership();
  } else if (cluster_channels_.empty() && catalog_.clusters().size() == 0) {
    return;
  } else if (type == ObjectType::kQueueManager || type == ObjectType::kNamelist) {
    review_all();
  } else if (type == ObjectType::kSubscription) {
    review_subscription(name);
  } else if (type == ObjectType::kQueue || type == ObjectType::kTopic) {
    review(type, name);
    if (type == ObjectType::kTopic && uses_cluster_topics(catalog_)) start_walk();
  }
}

void Advertiser::on_own_record(const ClusterKey& key) {
  if (key.type == ObjectType::kChannel) return review_membership();
  review(key.type, key.name);
}

void Advertiser::review_all() {
  review_membership();
  start_walk();
}

bool Advertiser::is_removed(std::string_view cluster) const {
  return std::ranges::any_of(catalog_.clusters().owned_by(catalog_.name(), ObjectType::kChannel),
                             [&](const ClusterRecord* own) {
                               return own->key.cluster == cluster && own->state == RecordState::kRemoved &&
                                      own->owner_id == catalog_.queue_manager().text(MQCA_Q_MGR_IDENTIFIER);
                             });
}

void Advertiser::rejoin(std::string_view cluster) {
  for (const ClusterRecord* own : catalog_.clusters().owned_by(catalog_.name(), ObjectType::kChannel)) {
    if (own->key.cluster != cluster || own->state != RecordState::kRemoved) continue;
    ClusterRecord withdrawn = *own;
    withdrawn.state = RecordState::kWithdrawn;
    withdrawn.version = next_version(own->key);
    issue_(std::move(withdrawn));
  }
  review_all();
}

std::vector<std::string> Advertiser::manual_senders(std::string_view cluster) const {
  std::vector<std::string> senders;
  for (const std::string& name : cluster_channels_) {
    const Object* channel = catalog_.find(ObjectType::kChannel, name);
    if (channel != nullptr && is_cluster_sender(*channel) && is_in(catalog_, *channel, cluster))
      senders.push_back(name);
  }
  return senders;
}

// A member may delete its manual senders once it has joined, and goes on trusting whom they reached.
std::vector<std::string> Advertiser::vouched_in(std::string_view cluster) const {
  std::set<std::string> vouched;
  for (const std::string& sender : manual_senders(cluster)) {
    for (std::string& partner : partners_of(services_.engine, sender)) vouched.insert(std::move(partner));
  }
  for (const ClusterRecord* own : catalog_.clusters().receivers_of(catalog_.name(), cluster)) {
    if (vouched.empty()) vouched.insert(own->vouched.begin(), own->vouched.end());
  }
  std::vector<std::string> names(vouched.begin(), vouched.end());
  names.resize(std::min(names.size(), kMaxVouchedRepositories));
  return names;
}

ClusterRecord Advertiser::new_record(ObjectType type, std::string name, std::string_view cluster) const {
  return {.key = {type, std::move(name), std::string(cluster), catalog_.name()},
          .owner_id = catalog_.queue_manager().text(MQCA_Q_MGR_IDENTIFIER)};
}

uint64_t Advertiser::next_version(const ClusterKey& key) const {
  const ClusterRecord* held = catalog_.clusters().find(key);
  return std::max<uint64_t>(services_.clock.wall_ms(), held != nullptr ? held->version + 1 : 0);
}

ClusterRecord Advertiser::receiver_record(const Object& channel, std::string_view cluster) const {
  ClusterRecord record = new_record(ObjectType::kChannel, channel.name(), cluster);
  record.repository = is_in(catalog_, catalog_.queue_manager(), cluster);
  record.suspended = std::ranges::count(suspended_clusters(catalog_), cluster) > 0;
  record.vouched = vouched_in(cluster);
  Object shared = shared_part(channel);
  if (const std::string& address = shared.text(MQCACH_CONNECTION_NAME);
      address.empty() || address.starts_with('('))
    shared.set(MQCACH_CONNECTION_NAME, (services_.host.host_name() + address).substr(0, MQ_CONN_NAME_LENGTH));
  record.object = std::move(shared);
  return record;
}

void Advertiser::review_membership() {
  const ClusterDirectory::Names before = catalog_.clusters().clusters();
  Records wanted;
  for (const std::string& name : cluster_channels_) {
    const Object* channel = catalog_.find(ObjectType::kChannel, name);
    if (channel == nullptr || !is_cluster_receiver(*channel)) continue;
    for (const std::string_view cluster : clusters_of(catalog_, *channel)) {
      if (is_object_name(cluster) && !is_removed(cluster))
        wanted.push_back(receiver_record(*channel, cluster));
    }
  }
  bring_about(std::move(wanted), catalog_.clusters().owned_by(catalog_.name(), ObjectType::kChannel));
  if (before != catalog_.clusters().clusters()) start_walk();
}

Advertiser::Records Advertiser::wanted_object(ObjectType type, const std::string& name) const {
  const Object* object = catalog_.find(type, name);
  if (object == nullptr || only_holds_defaults(*object) || !check_cluster_attributes(catalog_, *object).ok())
    return {};
  Records wanted;
  for (const std::string_view cluster : clusters_of(catalog_, *object)) {
    if (!catalog_.clusters().clusters().contains(cluster)) continue;
    wanted.push_back(new_record(type, name, cluster));
    wanted.back().object = shared_part(*object);
  }
  return wanted;
}

Advertiser::Records Advertiser::wanted_proxy(const std::string& name) const {
  if (!uses_cluster_topics(catalog_)) return {};
  const bool has_subscribers = subscribers_.contains(name);
  const bool is_wild = core::has_wildcard(proxy_pattern(name), proxy_schema(name));
  const std::string_view fixed =
      is_wild ? core::fixed_part(proxy_pattern(name), proxy_schema(name)) : proxy_pattern(name);
  std::set<std::string_view> clusters;
  if (has_subscribers && lets_subscriptions_out(catalog_, fixed))
    clusters = clusters_sharing(catalog_, fixed);
  for (const ClusterRecord* topic :
       is_wild ? catalog_.clusters().of_type(ObjectType::kTopic) : ClusterDirectory::Found()) {
    if (!catalog_.clusters().counts(*topic)) continue;
    const Object& definition = topic->definition();
    const std::string& topic_string = definition.text(MQCA_TOPIC_STRING);
    const bool is_forced =
        definition.number(MQIA_PROXY_SUB) == MQTA_PROXY_SUB_FORCE && forced_proxy(definition) == name;
    if (is_forced || (has_subscribers && topic_string.starts_with(fixed) &&
                      lets_subscriptions_out(catalog_, topic_string)))
      clusters.insert(topic->key.cluster);
  }
  Records wanted;
  for (const std::string_view cluster : clusters)
    wanted.push_back(new_record(ObjectType::kSubscription, name, cluster));
  return wanted;
}

void Advertiser::review(ObjectType type, const std::string& name) {
  ClusterDirectory::Found held = catalog_.clusters().named(type, name);
  std::erase_if(held, [&](const ClusterRecord* record) { return !catalog_.clusters().is_own(*record); });
  bring_about(type == ObjectType::kSubscription ? wanted_proxy(name) : wanted_object(type, name), held);
}

void Advertiser::review_subscription(const std::string& name) {
  const Object* subscription =
      uses_cluster_topics(catalog_) ? catalog_.find(ObjectType::kSubscription, name) : nullptr;
  std::string proxy;
  if (subscription != nullptr && !only_holds_defaults(*subscription) &&
      subscription->number(MQIACF_SUBSCRIPTION_SCOPE) != MQTSCOPE_QMGR) {
    proxy = proxy_name(subscription->text(MQCA_TOPIC_STRING), subscription->number(MQIACF_WILDCARD_SCHEMA));
    ++subscribers_[proxy];
  }
  if (auto before = proxy_of_.extract(name); before && --subscribers_.at(before.mapped()) == 0) {
    subscribers_.erase(before.mapped());
    review(ObjectType::kSubscription, before.mapped());
  }
  if (proxy.empty()) return;
  proxy_of_[name] = proxy;
  review(ObjectType::kSubscription, proxy);
}

void Advertiser::bring_about(Records wanted, const ClusterDirectory::Found& held) {
  // The new come first, so that a member that changes its receiver's name is never seen to leave.
  for (const ClusterRecord* record : held) {
    if (!record->is_shared() || std::ranges::count(wanted, record->key, &ClusterRecord::key) > 0) continue;
    wanted.push_back(*record);
    wanted.back().state = RecordState::kWithdrawn;
  }
  for (ClusterRecord& record : wanted) {
    const ClusterRecord* current = catalog_.clusters().find(record.key);
    if (current != nullptr) record.version = current->version;
    if (current != nullptr && record == *current) continue;
    record.version = next_version(record.key);
    issue_(std::move(record));
  }
}

void Advertiser::start_walk() {
  if (catalog_.clusters().size() == 0) return;
  walks_again_ = definitions_.has_value();
  if (walks_again_) return;
  definitions_.emplace(catalog_,
                       std::vector{ObjectType::kTopic, ObjectType::kQueue, ObjectType::kSubscription});
  last_record_ = ClusterDirectory::first_key();
  alarm_->start(0, [this] { walk_slice(); });
}

void Advertiser::walk_slice() {
  for (size_t step = 0; step < Slices::kStepsPerSlice; ++step) {
    if (walk_step()) continue;
    definitions_.reset();
    if (walks_again_) start_walk();
    return;
  }
  alarm_->start(0, [this] { walk_slice(); });
}

bool Advertiser::walk_step() {
  if (const Object* object = definitions_ ? definitions_->next() : nullptr) {
    if (object->type() == ObjectType::kSubscription) {
      review_subscription(object->name());
    } else {
      review(object->type(), object->name());
    }
    return true;
  }
  const ClusterRecord* record = catalog_.clusters().after(last_record_);
  if (record == nullptr) return false;
  last_record_ = record->key;
  const bool is_own = catalog_.clusters().is_own(*record);
  if (last_record_.type == ObjectType::kTopic)
    review(ObjectType::kSubscription, forced_proxy(record->definition()));
  if (is_own && last_record_.type != ObjectType::kChannel) review(last_record_.type, last_record_.name);
  return true;
}

}  // namespace tenace::mca
