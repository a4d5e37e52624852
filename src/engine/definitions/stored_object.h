#pragma once

#include "catalog/object.h"
#include "engine/queue/entry.h"
#include "store/store.h"

// A definition as the log holds it.

namespace tenace::core {

struct StoredObject {
  Object object;
  QueueId queue = kNoQueue;  // Of a local queue.
};

StateChange storing(const Object& object, QueueId queue);
StateChange erasing(const Object& object);
Result<StoredObject> decode_stored_object(std::string_view value);

}  // namespace tenace::core
