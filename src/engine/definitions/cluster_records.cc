#include "engine/definitions/cluster_records.h"

#include <fmt/core.h>

#include "catalog/resolve.h"

namespace tenace::core {

const ClusterRecord& ClusterRecords::install(ClusterRecord record) {
  if (const ClusterRecord* old = catalog_.clusters().find(record.key)) {
    for (ClusterObserver* observer : observers_) observer->on_record_leaving(*old);
  }
  const ClusterRecord& installed = catalog_.put(std::move(record));
  for (ClusterObserver* observer : observers_) observer->on_record(installed);
  return installed;
}

Status ClusterRecords::load(std::string_view stored) {
  TENACE_ASSIGN(ClusterRecord record, decode_cluster_record(stored));
  install(std::move(record));
  return {};
}

void ClusterRecords::save(ClusterRecord record) {
  const ClusterRecord* old = catalog_.clusters().find(record.key);
  const bool is_logged = old != nullptr || store_.check_room().ok();
  const bool has_default =
      (record.key.type == ObjectType::kQueue || record.key.type == ObjectType::kTopic) && record.is_shared();
  const bool sets_persistence =
      has_default && (old == nullptr || !old->is_shared() ||
                      default_persistence(old->definition()) != default_persistence(record.definition()));
  const ClusterRecord& saved = install(std::move(record));
  if (is_logged)
    store_.commit(
        {.changes = {{StateKind::kCluster, encode_cluster_key(saved.key), encode_cluster_record(saved)}}},
        [] {});
  if (sets_persistence) warn_of_disagreement(saved);
  if (const ClusterRecord* surplus = catalog_.clusters().surplus_of(saved.key.owner, kMaxUnsharedRecords))
    forget(ClusterKey(surplus->key));
}

void ClusterRecords::forget(const ClusterKey& key) {
  const ClusterRecord* record = catalog_.clusters().find(key);
  if (record == nullptr) return;
  for (ClusterObserver* observer : observers_) observer->on_record_leaving(*record);
  store_.commit({.changes = {{StateKind::kCluster, encode_cluster_key(key), std::nullopt}}}, [] {});
  catalog_.erase(key);
}

void ClusterRecords::warn_of_disagreement(const ClusterRecord& record) {
  const auto says_yes = [](const ClusterRecord& each) {
    return default_persistence(each.definition()) == MQPER_PERSISTENT;
  };
  const ClusterDirectory& directory = catalog_.clusters();
  const bool is_topic = record.key.type == ObjectType::kTopic;
  for (const ClusterRecord* other : is_topic
                                        ? directory.topics_at(record.definition().text(MQCA_TOPIC_STRING))
                                        : directory.named(ObjectType::kQueue, record.key.name)) {
    if (!other->is_shared() || says_yes(*other) == says_yes(record)) continue;
    return logger_.warning(
        is_topic ? "AMQ9465" : "AMQ9407",
        fmt::format("Cluster {} {} has DEFPSIST(YES) on {} and not on {}, so a put that "
                    "leaves persistence to it is only sometimes persistent. Make them agree.",
                    is_topic ? "topic" : "queue", record.key.name,
                    (says_yes(record) ? record : *other).key.owner,
                    (says_yes(record) ? *other : record).key.owner));
  }
}

}  // namespace tenace::core
