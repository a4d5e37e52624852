#include "engine/calls/attribute_calls.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "catalog/attributes.h"

namespace tenace::core {
namespace {

constexpr Selector kSettableByCall[] = {MQIA_INHIBIT_GET,   MQIA_INHIBIT_PUT,          MQIA_TRIGGER_CONTROL,
                                        MQIA_TRIGGER_DEPTH, MQIA_TRIGGER_MSG_PRIORITY, MQIA_TRIGGER_TYPE,
                                        MQIA_DIST_LISTS,    MQCA_TRIGGER_DATA};

// MQ takes any queue attribute for any queue, and marks those that the queue's type lacks.
const Attribute* find_on_other_queue_type(const Object& object, Selector selector) {
  if (object.type() != ObjectType::kQueue) return nullptr;
  for (const int32_t type : {MQQT_LOCAL, MQQT_ALIAS, MQQT_REMOTE}) {
    if (const Attribute* found = find_attribute(Object(ObjectType::kQueue, type, "").kind(), selector))
      return found;
  }
  return nullptr;
}

std::optional<int32_t> live_number(const Queue* queue, const Object& object, Selector selector) {
  if (queue != nullptr && selector == MQIA_CURRENT_Q_DEPTH)
    return static_cast<int32_t>(queue->messages.depth());
  if (queue != nullptr && selector == MQIA_OPEN_INPUT_COUNT) return queue->users.input;
  if (queue != nullptr && selector == MQIA_OPEN_OUTPUT_COUNT) return queue->users.output;
  if (const Value* names = selector == MQIA_NAME_COUNT ? object.find(MQCA_NAMES) : nullptr) {
    return static_cast<int32_t>(std::get<std::vector<std::string>>(*names).size());
  }
  return std::nullopt;
}

void append_value(const Value& value, const Attribute& attribute, Attributes& out) {
  ByteWriter characters(out.characters);
  if (const auto* number = std::get_if<int32_t>(&value)) {
    out.integers.push_back(*number);
  } else if (const auto* text = std::get_if<std::string>(&value)) {
    characters.padded(*text, attribute.width());
  } else if (const auto* texts = std::get_if<std::vector<std::string>>(&value)) {
    for (const std::string& item : *texts) characters.padded(item, attribute.width());
  } else {
    const auto& numbers = std::get<std::vector<int32_t>>(value);
    out.integers.push_back(numbers.empty() ? 0 : numbers.front());
  }
}

Reason reason_for_bad_value(Selector selector) {
  switch (selector) {
    case MQIA_TRIGGER_CONTROL:
      return MQRC_TRIGGER_CONTROL_ERROR;
    case MQIA_TRIGGER_DEPTH:
      return MQRC_TRIGGER_DEPTH_ERROR;
    case MQIA_TRIGGER_MSG_PRIORITY:
      return MQRC_TRIGGER_MSG_PRIORITY_ERR;
    case MQIA_TRIGGER_TYPE:
      return MQRC_TRIGGER_TYPE_ERROR;
    default:
      return MQRC_INHIBIT_VALUE_ERROR;
  }
}

}  // namespace

Result<Handle*> AttributeCalls::handle_for(ConnectionId id, HandleId handle_id, int32_t option,
                                           size_t selectors) {
  TENACE_ASSIGN(Handle* const handle, connections_.find_handle(id, handle_id));
  if (selectors > kMaxSelectorsPerCall) {
    return Error{MQRC_SELECTOR_LIMIT_EXCEEDED,
                 fmt::format("a call takes {} selectors at most", kMaxSelectorsPerCall)};
  }
  if ((handle->options & option) == 0) {
    return option == MQOO_SET
               ? Error{MQRC_NOT_OPEN_FOR_SET, "the object was not opened with MQOO_SET"}
               : Error{MQRC_NOT_OPEN_FOR_INQUIRE, "the object was not opened with MQOO_INQUIRE"};
  }
  TENACE_TRY(handle->route.refresh());
  return handle;
}

Result<InquireReply> AttributeCalls::inquire(ConnectionId id, HandleId handle_id,
                                             const std::vector<int32_t>& selectors) {
  TENACE_ASSIGN(const Handle* const handle, handle_for(id, handle_id, MQOO_INQUIRE, selectors.size()));
  const Object& object = handle->route.route().first();
  const bool is_elsewhere = handle->route.route().path.front().role == Decider::kClusterQueue;
  const Queue* queue = object.is_queue(MQQT_LOCAL) && !is_elsewhere ? handle->route.destination() : nullptr;
  InquireReply reply{{}, {selectors}};
  for (const Selector selector : selectors) {
    const Attribute* attribute = find_attribute(object.kind(), selector);
    if (is_elsewhere && selector != MQCA_Q_NAME &&
        std::ranges::count(shared_selectors(ObjectType::kQueue), selector) == 0)
      attribute = nullptr;
    if (is_elsewhere && selector == MQIA_Q_TYPE) {
      reply.attributes.integers.push_back(MQQT_CLUSTER);
    } else if (const std::optional<int32_t> live = live_number(queue, object, selector)) {
      reply.attributes.integers.push_back(*live);
    } else if (attribute != nullptr && !attribute->secret) {
      append_value(value_of(object, *attribute), *attribute, reply.attributes);
    } else if (const Attribute* other = find_on_other_queue_type(object, selector)) {
      reply.outcome = Outcome::warning(MQRC_SELECTOR_NOT_FOR_TYPE);
      append_value(other->is_numeric() ? Value(MQIAV_NOT_APPLICABLE) : std::string(other->width(), '*'),
                   *other, reply.attributes);
    } else {
      return Error{MQRC_SELECTOR_ERROR,
                   fmt::format("{} is not an attribute of this type of object", selector)};
    }
  }
  return reply;
}

Status AttributeCalls::set(ConnectionId id, HandleId handle_id, const Attributes& values) {
  TENACE_ASSIGN(const Handle* const handle, handle_for(id, handle_id, MQOO_SET, values.selectors.size()));
  Object object = handle->route.route().first();
  size_t integers_used = 0;
  ByteReader characters(values.characters);
  for (const Selector selector : values.selectors) {
    const Attribute* attribute = find_attribute(object.kind(), selector);
    if (attribute == nullptr || std::ranges::count(kSettableByCall, selector) == 0) {
      return Error{MQRC_SELECTOR_ERROR,
                   fmt::format("MQSET cannot set {} on this queue. Use ALTER", selector)};
    }
    if (attribute->is_numeric() && integers_used == values.integers.size()) {
      return Error{MQRC_INT_ATTR_COUNT_ERROR, "there are more integer selectors than values"};
    }
    Value value = attribute->is_numeric() ? Value(values.integers[integers_used++])
                                          : std::string(characters.padded(attribute->width()));
    if (!characters.ok())
      return Error{MQRC_CHAR_ATTR_LENGTH_ERROR, "CharAttrs is shorter than its selectors need"};
    if (const Status valid = attribute->check(value); !valid.ok()) {
      return Error{reason_for_bad_value(selector), valid.error().text};
    }
    object.set(selector, std::move(value));
  }
  if (object == handle->route.route().first()) return {};
  stamp_object(object, clock_.wall_ms());
  definitions_.save(std::move(object));
  return {};
}

}  // namespace tenace::core
