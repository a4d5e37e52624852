#include "admin/config_events.h"

#include "admin/command_trail.h"
#include "admin/commands/access_commands.h"
#include "admin/commands/channel_rule_fields.h"
#include "admin/handlers.h"
#include "admin/pcf/pcf_syntax.h"
#include "auth/right_names.h"
#include "auth/users.h"
#include "engine/engine.h"

namespace tenace::admin {
namespace {

constexpr rows::Row kUserFields[] = {
    rows::text("GROUPS", MQCACF_GROUP_ENTITY_NAMES, kinds::kUser, kMaxUserNameBytes)
        .list_of(kMaxGroupsOfBuiltInUser),
    rows::text("PASSWORD", MQCACH_PASSWORD, kinds::kUser, kMaxPasswordBytes).hidden(),
};

Parameter stored_field(const Object& object, const Attribute& attribute) {
  const Value* own = object.type() == ObjectType::kUser ? object.find(attribute.selector) : nullptr;
  Value value = object.type() != ObjectType::kUser ? value_of(object, attribute)
                : own != nullptr                   ? *own
                                                   : attribute.default_value();
  if (attribute.secret && value != attribute.default_value() && value != Value(std::string(kChangedSecret)))
    value = std::string(kHiddenSecret);
  return {&attribute, std::move(value)};
}

}  // namespace

Record stored_fields(const Object& object) {
  if (object.type() == ObjectType::kChannelRule) return describe_channel_rule(object);
  if (object.type() == ObjectType::kAuthorityRecord) return describe_authority_record(object);
  Record record;
  for (const Attribute* attribute :
       object.type() == ObjectType::kUser ? fields_from(kUserFields) : attributes_of(object.kind())) {
    if (attribute->role != Role::kLive) record.push_back(stored_field(object, *attribute));
  }
  return record;
}

std::string shown_name(const Object& object) {
  if (object.type() == ObjectType::kChannelRule) return object.text(MQCACH_CHANNEL_NAME);
  return object.type() == ObjectType::kAuthorityRecord ? object.text(MQCACF_AUTH_PROFILE_NAME)
                                                       : object.name();
}

int32_t event_object_type(ObjectType type) {
  switch (type) {
    case ObjectType::kChannelRule:
      return MQOT_CHLAUTH;
    case ObjectType::kAuthorityRecord:
      return MQOT_AUTH_REC;
    case ObjectType::kPolicy:
      return MQOT_PROT_POLICY;
    case ObjectType::kClientChannel:
      return MQOT_CHANNEL;
    case ObjectType::kSubscription:
    case ObjectType::kUser:
      return MQOT_NONE;
    default:
      return authority_type_of(type);
  }
}

Event config_event(const Catalog& catalog, Reason reason, const Actor& actor, const Object& object) {
  Event event(MQCMD_CONFIG_EVENT, reason);
  add_actor(event, catalog, actor);
  event.integer(MQIACF_OBJECT_TYPE, event_object_type(object.type()));
  for (PcfParameter& parameter : pcf_parameters(stored_fields(object))) {
    // The event's own object type has that selector.
    if (parameter.selector == MQIACF_OBJECT_TYPE) parameter.selector = MQIACF_AUTH_REC_TYPE;
    event.add(std::move(parameter));
  }
  return event;
}

void raise_config_events(Engine& engine, const HistoryEntry& change) {
  const auto is_on = [](const Object& object) {
    return object.number(MQIA_CONFIGURATION_EVENT) == MQEVR_ENABLED;
  };
  const Catalog& catalog = engine.catalog();
  // Turning them off is the last change that is reported. As in IBM MQ, the queue manager's own are not.
  const bool is_wanted = is_on(catalog.queue_manager()) ||
                         (change.type == ObjectType::kQueueManager && change.before && is_on(*change.before));
  if (!is_wanted || change.actor.origin == MQEVO_INTERNAL || !(change.before || change.after) ||
      event_object_type(*change.type) == MQOT_NONE) {
    return;
  }
  const Reason reason = !change.before  ? MQRC_CONFIG_CREATE_OBJECT
                        : !change.after ? MQRC_CONFIG_DELETE_OBJECT
                                        : MQRC_CONFIG_CHANGE_OBJECT;
  std::vector<Event> set;
  for (const std::optional<Object>* object : {&change.before, &change.after}) {
    if (*object) set.push_back(config_event(catalog, reason, change.actor, **object));
  }
  engine.raise(std::move(set));
}

}  // namespace tenace::admin
