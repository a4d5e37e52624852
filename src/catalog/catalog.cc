#include "catalog/catalog.h"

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

void Catalog::count_initiation_queue(const Object* queue, int step) {
  if (queue == nullptr || queue->type() != ObjectType::kQueue) return;
  const std::string& name = queue->text(MQCA_INITIATION_Q_NAME);
  if (!name.empty() && (initiation_queues_[name] += step) == 0) initiation_queues_.erase(name);
}

void Catalog::put(Object object) {
  if (!initiation_queues_.empty()) count_initiation_queue(find(object.type(), object.name()), -1);
  count_initiation_queue(&object, 1);
  Objects& objects = objects_.at(static_cast<size_t>(object.type()));
  std::string name = object.name();
  objects.insert_or_assign(std::move(name), std::move(object));
  ++version_;
}

void Catalog::erase(ObjectType type, std::string_view name) {
  count_initiation_queue(find(type, name), -1);
  Objects& objects = objects_.at(static_cast<size_t>(type));
  if (const auto found = objects.find(name); found != objects.end()) objects.erase(found);
  ++version_;
}

}  // namespace tenace
