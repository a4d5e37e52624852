#include <algorithm>

#include "admin/commands/cluster_displays.h"
#include "admin/commands/object_handlers.h"
#include "admin/handlers.h"
#include "engine/engine.h"

namespace tenace::admin {
namespace {

int32_t live_value(const QueueStatus& status, Selector selector) {
  if (selector == MQIA_OPEN_INPUT_COUNT) return status.input_handles;
  if (selector == MQIA_OPEN_OUTPUT_COUNT) return status.output_handles;
  return static_cast<int32_t>(status.persistent_depth + status.non_persistent_depth);
}

// Only channels have two types, those for clients being apart.
CatalogWalk walk_over_kinds(const Request& request) {
  std::vector<ObjectType> types;
  for (const Kind& kind : all_kinds()) {
    if ((kind.bit & request.command.spec->kinds) != 0 && std::ranges::count(types, kind.type) == 0) {
      types.push_back(kind.type);
    }
  }
  const bool named = request.command.spec->name_rule != NameRule::kNone;
  return {request.manager.engine.catalog(), std::move(types), named ? request.command.name : "*"};
}

bool has_two_types(const Command& command) { return (command.spec->kinds & kinds::kClntconn) != 0; }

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
    if (attribute->secret && value != attribute->default_value()) value = std::string(kHiddenSecret);
    record.push_back({attribute, std::move(value)});
  }
  return record;
}

Result<Scan> display_objects(const Request& request) {
  std::vector<Selector> always;
  for (const Attribute* field : request.command.spec->fields) {
    const bool identifies = field->role == Role::kName || field->role == Role::kSubtype ||
                            field->selector == MQIA_TOPIC_TYPE || field->selector == MQBACF_SUB_ID;
    if (identifies) always.push_back(field->selector);
  }
  auto add_next = [&request, walk = walk_over_kinds(request),
                   shared = SharedObjects(request)](Listing& listing) mutable {
    const Object* object = walk.next();
    if (object == nullptr) return shared.add_next(listing);
    if (listing.admits(object->type(), object->name()) &&
        (object->kind().bit & request.command.spec->kinds) != 0)
      listing.add_if_passes(describe_object(request.manager, *object));
    return true;
  };
  Scan scan =
      fill_listing(Listing(request, std::move(always)), std::move(add_next), not_found(request.command));
  if (!has_two_types(request.command)) return scan;
  return Scan([scan = std::move(scan)] {
    std::optional<Result<Reply>> reply = scan();
    if (reply && reply->ok()) {
      std::ranges::stable_sort((*reply)->records, {},
                               [](const Record& record) -> const Value& { return record.front().value; });
    }
    return reply;
  });
}

Result<Scan> list_object_names(const Request& request) {
  const Command& command = request.command;
  const Attribute* subtype = subtype_attribute(command.spec->kinds);
  const Kind* only =
      subtype ? kind_with_subtype(command.spec->kinds, command.number(subtype->selector)) : nullptr;
  using Found = std::vector<std::pair<std::string, int32_t>>;
  return Scan([&command, subtype, wanted = only ? only->bit : command.spec->kinds,
               listing = Listing(request, {}), walk = walk_over_kinds(request),
               found = Found()]() mutable -> std::optional<Result<Reply>> {
    if (const Object* object = walk.next()) {
      if ((object->kind().bit & wanted) != 0 && listing.admits(object->type(), object->name()))
        found.emplace_back(object->name(), object->subtype());
      return std::nullopt;
    }
    if (has_two_types(command)) std::ranges::sort(found);
    std::vector<std::string> names;
    std::vector<int32_t> subtypes;
    for (auto& [name, its_subtype] : found) {
      names.push_back(std::move(name));
      subtypes.push_back(its_subtype);
    }
    Reply reply;
    Record& record = reply.records.emplace_back();
    record.push_back({command.spec->fields.front(), std::move(names)});
    if (subtype) record.push_back({command.spec->fields.back(), std::move(subtypes)});
    return reply;
  });
}

}  // namespace tenace::admin
