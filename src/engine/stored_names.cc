#include "engine/stored_names.h"

#include "base/text.h"
#include "engine/definitions/stored_object.h"

namespace tenace {

StoredNames::StoredNames(const StateMap& state) {
  queues_[core::kSharedBodiesQueue] = "(the bodies that publications share)";
  for (const auto& [key, value] : state) {
    if (key.first != StateKind::kObject) continue;
    const Result<core::StoredObject> stored = core::decode_stored_object(value);
    if (!stored.ok()) continue;
    if (stored->object.type() == ObjectType::kQueueManager) queue_manager_ = stored->object.name();
    if (stored->object.is_queue(MQQT_LOCAL)) queues_[stored->queue] = stored->object.name();
  }
}

std::optional<std::string> StoredNames::queue_of(std::string_view summary) const {
  const std::optional<core::Summary> decoded = core::decode_summary(summary);
  const auto found = decoded ? queues_.find(decoded->entry.queue) : queues_.end();
  return found == queues_.end() ? std::nullopt : std::optional(found->second);
}

std::string StoredNames::describe(std::string_view summary) const {
  const std::optional<core::Summary> decoded = core::decode_summary(summary);
  if (!decoded) return "an unknown MsgId on an unknown queue";
  const std::optional<std::string> queue = queue_of(summary);
  return "MsgId " + to_hex(bytes_of(decoded->entry.message_id)) + " on " +
         (queue ? "queue " + *queue : "an unknown queue");
}

}  // namespace tenace
