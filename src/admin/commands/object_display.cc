#include <algorithm>

#include "admin/commands/object_handlers.h"
#include "admin/handlers.h"
#include "engine/engine.h"

namespace tenace::admin {
namespace {

constexpr std::string_view kMask = "********";

int32_t live_value(const QueueStatus& status, Selector selector) {
  if (selector == MQIA_OPEN_INPUT_COUNT) return status.input_handles;
  if (selector == MQIA_OPEN_OUTPUT_COUNT) return status.output_handles;
  return static_cast<int32_t>(status.persistent_depth + status.non_persistent_depth);
}

// The objects of the command's kinds that the listing admits, by name.
std::vector<const Object*> admitted_objects(const Request& request, Listing& listing) {
  const Command& command = request.command;
  const std::string_view prefix = std::string_view(command.name).substr(0, command.name.rfind('*'));
  std::vector<ObjectType> types;
  for (const Kind& kind : all_kinds()) {
    if ((kind.bit & command.spec->kinds) != 0 && std::ranges::count(types, kind.type) == 0) {
      types.push_back(kind.type);
    }
  }
  std::vector<const Object*> found;
  for (const ObjectType type : types) {
    const Catalog::Objects& objects = request.manager.engine.catalog().all(type);
    for (auto at = objects.lower_bound(prefix); at != objects.end() && at->first.starts_with(prefix); ++at) {
      if ((at->second.kind().bit & command.spec->kinds) != 0 && listing.admits(type, at->first)) {
        found.push_back(&at->second);
      }
    }
  }
  if (types.size() > 1) std::ranges::stable_sort(found, {}, &Object::name);
  return found;
}

}  // namespace

Record describe_object(const QueueManager& manager, const Object& object) {
  const std::optional<QueueStatus> status =
      object.is_queue(MQQT_LOCAL) ? manager.engine.queue_status(object.name()) : std::nullopt;
  Record record;
  record.reserve(attributes_of(object.kind()).size());
  for (const Attribute* attribute : attributes_of(object.kind())) {
    Value value = value_of(object, *attribute);
    if (attribute->role == Role::kLive && status) value = live_value(*status, attribute->selector);
    if (attribute->selector == MQIACH_RESET_REQUESTED && manager.controls.message_channels) {
      value = manager.controls.message_channels->pending_reset(object.name());
    }
    if (attribute->secret && value != attribute->default_value()) value = std::string(kMask);
    record.push_back({attribute, std::move(value)});
  }
  return record;
}

Result<Reply> display_objects(const Request& request) {
  std::vector<Selector> always;
  for (const Attribute* field : request.command.spec->fields) {
    const bool identifies = field->role == Role::kName || field->role == Role::kSubtype ||
                            field->selector == MQIA_TOPIC_TYPE || field->selector == MQBACF_SUB_ID;
    if (identifies) always.push_back(field->selector);
  }
  Listing listing(request, std::move(always));
  for (const Object* object : admitted_objects(request, listing)) {
    listing.add_if_passes(describe_object(request.manager, *object));
  }
  return listing.finish(not_found(request.command));
}

Result<Reply> list_object_names(const Request& request) {
  const Command& command = request.command;
  const Attribute* subtype = subtype_attribute(command.spec->kinds);
  const Kind* only =
      subtype ? kind_with_subtype(command.spec->kinds, command.number(subtype->selector)) : nullptr;
  Listing listing(request, {});
  std::vector<std::string> names;
  std::vector<int32_t> subtypes;
  for (const Object* object : admitted_objects(request, listing)) {
    if (only && only != &object->kind()) continue;
    names.push_back(object->name());
    subtypes.push_back(object->subtype());
  }
  Record record{{command.spec->fields.front(), std::move(names)}};
  if (subtype) record.push_back({command.spec->fields.back(), std::move(subtypes)});
  return Reply{.records = {std::move(record)}};
}

}  // namespace tenace::admin
