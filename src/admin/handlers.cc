#include "admin/handlers.h"

#include <algorithm>

#include <fmt/core.h>

#include "engine/engine.h"

namespace tenace::admin {

Status authorize(const Request& request, ObjectType type, std::string_view name, uint32_t rights) {
  return request.manager.engine.authorize(request.principal, type, name, rights);
}

Status authorize_on_queue_manager(const Request& request, uint32_t rights) {
  return authorize(request, ObjectType::kQueueManager, request.manager.engine.catalog().name(), rights);
}

std::string cause_of(const Request& request) {
  const Command& command = request.command;
  return fmt::format("{} {}({}) by user '{}'", command.spec->verb, command.spec->noun, command.name,
                     request.principal.user);
}

Result<const Object*> named_object(const Request& request, ObjectType type, uint32_t rights) {
  TENACE_TRY(authorize(request, type, request.command.name, rights));
  if (const Object* object = request.manager.engine.catalog().find(type, request.command.name)) return object;
  return not_found(request.command);
}

Error not_found(const Command& command) {
  const CommandSpec& spec = *command.spec;
  Error error{MQRC_UNKNOWN_OBJECT_NAME, fmt::format("Object {} not found.", command.name)};
  if (spec.kinds == kinds::kSub) error.reason = MQRC_NO_SUBSCRIPTION;
  if ((spec.kinds & kinds::kChannels) != 0 && spec.fields.empty()) {
    error = {MQRCCF_CHANNEL_NOT_FOUND, fmt::format("Channel {} not found.", command.name)};
  }
  return error;
}

std::vector<const Attribute*> fields_from(std::span<const rows::Row> table) {
  std::vector<const Attribute*> fields;
  for (const Attribute& field : table) fields.push_back(&field);
  return fields;
}

void RecordBuilder::add(Selector selector, Value value) {
  const auto field = std::ranges::find(table_, selector, &Attribute::selector);
  TENACE_CHECK(field != table_.end());
  // The record keeps the table's order.
  const Attribute* attribute = &*field;
  record_.insert(std::ranges::upper_bound(record_, attribute, {}, &Parameter::attribute),
                 {attribute, std::move(value)});
}

void RecordBuilder::add_count(Selector selector, uint64_t count) {
  add(selector, static_cast<int32_t>(std::min<uint64_t>(count, INT32_MAX)));
}

void RecordBuilder::add_unavailable(std::initializer_list<Selector> selectors) {
  for (const Selector selector : selectors) {
    const auto field = std::ranges::find(table_, selector, &Attribute::selector);
    TENACE_CHECK(field != table_.end());
    add(selector,
        field->type == ValueType::kIntegerList ? Value(Indicator().pair()) : field->default_value());
  }
}

void RecordBuilder::add_time(Selector date, Selector time, int64_t wall_ms) {
  add(date, wall_ms == 0 ? "" : format_utc(wall_ms, "%Y-%m-%d"));
  add(time, wall_ms == 0 ? "" : format_utc(wall_ms, "%H.%M.%S"));
}

}  // namespace tenace::admin
