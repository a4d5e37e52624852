#include "engine/definitions/stored_object.h"

namespace tenace::core {

StateChange erasing(const Object& object) {
  return {StateKind::kObject, static_cast<char>(object.type()) + object.name(), std::nullopt};
}

StateChange storing(const Object& object, QueueId queue) {
  StateChange change = erasing(object);
  ByteWriter out(change.value.emplace());
  out.u32(queue);
  out.bytes(object.encode());
  return change;
}

Result<StoredObject> decode_stored_object(std::string_view value) {
  ByteReader in(value);
  const QueueId queue = in.u32();
  TENACE_ASSIGN(Object object, Object::decode(in.rest()));
  return StoredObject{std::move(object), queue};
}

}  // namespace tenace::core
