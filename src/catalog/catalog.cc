#include "catalog/catalog.h"

#include <cmqcfc.h>

namespace tenace {

const Object* Catalog::find(ObjectType type, std::string_view name) const {
  const Objects& objects = all(type);
  const auto found = objects.find(name);
  return found == objects.end() ? nullptr : &found->second;
}

const Object& Catalog::queue_manager() const {
  const Objects& objects = all(ObjectType::kQueueManager);
  TENACE_CHECK(!objects.empty());
  return objects.begin()->second;
}

const Catalog::Names& Catalog::named_by(Reference reference, std::string_view value) const {
  static const Names kNone;
  const auto found = references_[reference].find(value);
  return found == references_[reference].end() ? kNone : found->second;
}

void Catalog::index_references(const Object* object, bool add) {
  constexpr std::pair<ObjectType, Selector> kSources[] = {{ObjectType::kQueue, MQCA_INITIATION_Q_NAME},
                                                          {ObjectType::kQueue, MQCA_STREAM_QUEUE_NAME},
                                                          {ObjectType::kTopic, MQCA_TOPIC_STRING},
                                                          {ObjectType::kSubscription, MQCACF_DESTINATION}};
  for (size_t reference = 0; object != nullptr && reference < std::size(kSources); ++reference) {
    if (object->type() != kSources[reference].first) continue;
    const std::string& value = object->text(kSources[reference].second);
    if (value.empty()) continue;
    Names& names = references_[reference][value];
    if (add) {
      names.insert(object->name());
    } else if (names.erase(object->name()) > 0 && names.empty()) {
      references_[reference].erase(value);
    }
  }
}

const ClusterRecord& Catalog::put(ClusterRecord record) {
  ++version_;
  return clusters_.put(std::move(record));
}

void Catalog::erase(const ClusterKey& key) {
  ++version_;
  clusters_.erase(key);
}

void Catalog::put(Object object) {
  if (object.type() == ObjectType::kQueueManager) clusters_.set_own_name(object.name());
  index_references(find(object.type(), object.name()), false);
  index_references(&object, true);
  Objects& objects = objects_.at(static_cast<size_t>(object.type()));
  std::string name = object.name();
  objects.insert_or_assign(std::move(name), std::move(object));
  ++version_;
}

void Catalog::erase(ObjectType type, std::string_view name) {
  index_references(find(type, name), false);
  Objects& objects = objects_.at(static_cast<size_t>(type));
  if (const auto found = objects.find(name); found != objects.end()) objects.erase(found);
  ++version_;
}

}  // namespace tenace
