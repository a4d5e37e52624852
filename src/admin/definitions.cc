#include "admin/definitions.h"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "admin/handlers.h"
#include "catalog/cluster/membership.h"

namespace tenace::admin {
namespace {

std::string type_label(const Kind& kind) {
  return std::string(kind.subtype_word.empty() ? kind.noun : kind.subtype_word);
}

Status check_same_kind(const Object& existing, const Command& command) {
  if (!command.kind || command.kind == &existing.kind()) return {};
  return Error{MQRCCF_OBJECT_WRONG_TYPE,
               fmt::format("{} has the type {}, not {}. A type changes only by DELETE and DEFINE.",
                           existing.name(), type_label(existing.kind()), type_label(*command.kind))};
}

Result<const Object*> existing_object(const Catalog& catalog, const Command& command) {
  if (command.spec->kinds == kinds::kQmgr) return &catalog.queue_manager();
  const Object* object = catalog.find(object_type_of(command), command.name);
  if (!object) return not_found(command);
  TENACE_TRY(check_same_kind(*object, command));
  return object;
}

// The object that supplies what a DEFINE leaves unnamed, under the new name.
Result<Object> inherit(const Catalog& catalog, const Command& command) {
  const Kind& kind = *command.kind;
  const std::string like = like_name(command);
  const Object* source = catalog.find(kind.type, like.empty() ? kind.default_object : like);
  if (!like.empty() && !source) {
    return Error{MQRC_UNKNOWN_OBJECT_NAME, fmt::format("The LIKE object {} was not found.", like)};
  }
  if (!like.empty() && &source->kind() != &kind) {
    return Error{MQRCCF_LIKE_OBJECT_WRONG_TYPE,
                 fmt::format("The LIKE object {} has the type {}, not {}.", like, type_label(source->kind()),
                             type_label(kind))};
  }
  Object object(kind.type, kind.subtype, command.name);
  if (!source || &source->kind() != &kind) return object;
  for (const auto& [selector, value] : source->changed_values()) {
    const Attribute* attribute = find_attribute(kind, selector);
    if (attribute && attribute->role == Role::kSettable) object.set(selector, value);
  }
  return object;
}

// What the queue manager set outlasts a REPLACE: the creation time, or that a queue is dynamic.
void keep_read_only(const Object& before, Object& after) {
  for (const auto& [selector, value] : before.changed_values()) {
    const Attribute* attribute = find_attribute(before.kind(), selector);
    if (!attribute || attribute->role == Role::kReadOnly) after.set(selector, value);
  }
}

Status check_topic_string(const Catalog& catalog, const Change& change) {
  const std::string& wanted = change.after->text(MQCA_TOPIC_STRING);
  if (change.before && change.before->text(MQCA_TOPIC_STRING) != wanted) {
    return Error{MQRCCF_ATTR_VALUE_FIXED,
                 "TOPICSTR cannot be changed. Delete the topic and define it again."};
  }
  if (change.before || wanted.empty()) return {};
  const Catalog::Names& others = catalog.named_by(Catalog::kTopicString, wanted);
  if (others.empty()) return {};
  return Error{MQRCCF_TOPICSTR_ALREADY_EXISTS,
               fmt::format("The topic {} already has this TOPICSTR.", *others.begin())};
}

Selector persistence_selector(const Object& object) {
  return object.type() == ObjectType::kTopic ? MQIA_TOPIC_DEF_PERSISTENCE : MQIA_DEF_PERSISTENCE;
}

void track_persistence(const Command& command, Change& change) {
  Object& after = *change.after;
  const Selector selector = persistence_selector(after);
  if (!change.before || !after.find(selector)) return;
  const bool settled = command.names(selector) || after.number(selector) == MQPER_PERSISTENT;
  change.resets_persistence = !settled && change.before->number(selector) == MQPER_PERSISTENT;
  if (change.resets_persistence) after.set(kResetPersistence, 1);
  if (settled) after.reset(kResetPersistence);
}

Result<Change> apply_attributes(const Catalog& catalog, const Command& command, Change change) {
  Object& after = *change.after;
  for (const Parameter& parameter : command.attributes)
    after.set(parameter.attribute->selector, parameter.value);
  if (const auto* names = std::get_if<std::vector<std::string>>(after.find(MQCA_NAMES))) {
    after.set(MQIA_NAME_COUNT, static_cast<int32_t>(names->size()));
  }
  TENACE_TRY(check_cluster_attributes(catalog, after));
  if (after.type() == ObjectType::kTopic) TENACE_TRY(check_topic_string(catalog, change));
  track_persistence(command, change);
  return change;
}

}  // namespace

std::string like_name(const Command& command) {
  for (const Parameter& option : command.options) {
    if (option.attribute->name == kLikeKeyword) return std::get<std::string>(option.value);
  }
  return {};
}

ObjectType object_type_of(const Command& command) {
  if (command.kind) return command.kind->type;
  if (command.number(MQIACH_CHANNEL_TABLE) == MQCHTAB_CLNTCONN) return ObjectType::kClientChannel;
  return only_kind(std::bit_floor(command.spec->kinds))->type;
}

std::vector<Selector> required_attributes(const Kind& kind) {
  using namespace kinds;
  std::vector<Selector> required;
  if ((kind.bit & (kSdr | kRqstr | kClntconn | kClussdr)) != 0) required.push_back(MQCACH_CONNECTION_NAME);
  if ((kind.bit & (kSdr | kSvr)) != 0) required.push_back(MQCACH_XMIT_Q_NAME);
  return required;
}

Result<Change> plan_define(const Catalog& catalog, const Command& command) {
  const Attribute& name = *attributes_of(*command.kind).front();
  if (!name.check(command.name).ok()) {
    return Error{name_error(command.kind->bit),
                 fmt::format("'{}' is not {}.", command.name, name.describe_values())};
  }
  Change change;
  change.before = catalog.find(command.kind->type, command.name);
  if (change.before) {
    // SET, as in SET POLICY, always replaces.
    if (command.number(MQIACF_REPLACE, command.spec->verb == "SET") == MQRP_NO) {
      return Error{
          command.kind->bit == kinds::kSub ? MQRCCF_SUB_ALREADY_EXISTS : MQRCCF_OBJECT_ALREADY_EXISTS,
          fmt::format("Object {} already exists. ALTER changes it; REPLACE defines it afresh.",
                      command.name)};
    }
    TENACE_TRY(check_same_kind(*change.before, command));
  }
  TENACE_ASSIGN(change.after, inherit(catalog, command));
  if (change.before) keep_read_only(*change.before, *change.after);
  return apply_attributes(catalog, command, std::move(change));
}

Result<Change> plan_alter(const Catalog& catalog, const Command& command) {
  TENACE_ASSIGN(const Object* before, existing_object(catalog, command));
  return apply_attributes(catalog, command, {before, *before});
}

Result<Change> plan_delete(const Catalog& catalog, const Command& command) {
  TENACE_ASSIGN(const Object* before, existing_object(catalog, command));
  return Change{before};
}

std::vector<Note> warnings_about(const Command& command, const Change& change) {
  const Object& after = *change.after;
  const Kind& kind = after.kind();
  std::vector<Note> warnings;
  if (change.resets_persistence) {
    const Attribute& attribute = *find_attribute(kind, persistence_selector(after));
    warnings.push_back(
        {"TEN3003W",
         fmt::format("REPLACE changed DEFPSIST of {}({}) from YES to {}, because the command leaves it "
                     "out. A put that leaves persistence to this definition may no longer survive a "
                     "restart. Add DEFPSIST(YES) to the command to keep it.",
                     kind.noun, after.name(), attribute.word_for(after.number(attribute.selector)))});
  }
  for (const std::string& name : command.left_out)
    warnings.push_back({"TEN3001W", name + " is for z/OS, and was left out."});
  if (!kind.no_effect.empty()) {
    if (!after.name().starts_with("SYSTEM.")) {
      warnings.push_back({"TEN3001W", fmt::format("{} {} is kept, but has no effect: {}.", type_label(kind),
                                                  after.name(), kind.no_effect)});
    }
    return warnings;
  }
  std::string inert;
  for (const auto& [attribute, value, offset] : command.attributes) {
    if (attribute->effect == Effect::kActedOn || value == *find_default(kind, attribute->selector)) continue;
    // The SYSTEM objects come with some such values, and a dump repeats them.
    if (after.name().starts_with("SYSTEM.") && change.before &&
        *change.before->find(attribute->selector) == value)
      continue;
    if (attribute->effect == Effect::kNone) {
      inert += (inert.empty() ? "" : ", ") + std::string(attribute->name);
    } else {
      warnings.push_back(
          {"TEN3002W", fmt::format("Tenace cannot enforce {}. While it is set, what it guards is "
                                   "refused, and the reason is logged.",
                                   attribute->name)});
    }
  }
  if (!inert.empty()) warnings.push_back({"TEN3001W", "Kept, but with no effect in Tenace: " + inert + "."});
  return warnings;
}

}  // namespace tenace::admin
