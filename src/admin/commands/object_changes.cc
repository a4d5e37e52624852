#include <algorithm>

#include <fmt/core.h>

#include "admin/commands/access_commands.h"
#include "admin/commands/object_handlers.h"
#include "admin/definitions.h"
#include "admin/handlers.h"
#include "auth/rights.h"
#include "base/text.h"
#include "engine/engine.h"

namespace tenace::admin {
namespace {

// The attribute whose change would pull the ground from under open handles or stored messages, if any.
const Attribute* change_needing_force(const Engine& engine, const Object& before, const Object& after) {
  if (before.type() != ObjectType::kQueue) return nullptr;
  const auto changes = [&](Selector selector) {
    const Value* value = before.find(selector);
    return value && *value != *after.find(selector);
  };
  const auto attribute = [&](Selector selector) { return find_attribute(before.kind(), selector); };
  for (const Selector selector : {MQCA_BASE_OBJECT_NAME, MQIA_BASE_TYPE, MQCA_REMOTE_Q_NAME,
                                  MQCA_REMOTE_Q_MGR_NAME, MQCA_XMIT_Q_NAME}) {
    if (changes(selector) && engine.is_open(before.name())) return attribute(selector);
  }
  const std::optional<QueueStatus> status = engine.queue_status(before.name());
  if (!status) return nullptr;
  const bool holds_messages = status->persistent_depth + status->non_persistent_depth > 0;
  if (changes(MQIA_USAGE) && (holds_messages || engine.is_open(before.name()))) return attribute(MQIA_USAGE);
  const bool ends_sharing =
      changes(MQIA_SHAREABILITY) && after.number(MQIA_SHAREABILITY) == MQQA_NOT_SHAREABLE;
  return ends_sharing && status->input_handles > 1 ? attribute(MQIA_SHAREABILITY) : nullptr;
}

// Otherwise the right to change one queue would be a right to put to any other.
Status authorize_stream(const Request& request, const Change& change) {
  if (change.after->type() != ObjectType::kQueue) return {};
  const std::string& target = change.after->text(MQCA_STREAM_QUEUE_NAME);
  if (target.empty() || (change.before && change.before->text(MQCA_STREAM_QUEUE_NAME) == target)) return {};
  return authorize(request, ObjectType::kQueue, target, kChangeRight);
}

Result<Reply> carry_out(const Request& request, Change change) {
  const QueueManager& manager = request.manager;
  if (change.before && request.command.number(MQIACF_FORCE) == MQFC_NO) {
    if (const Attribute* attribute = change_needing_force(manager.engine, *change.before, *change.after)) {
      return Error{MQRCCF_OBJECT_OPEN,
                   fmt::format("Object {} is in use, so only ALTER with FORCE can change {}.",
                               change.before->name(), attribute->name)};
    }
  }
  TENACE_TRY(authorize_stream(request, change));
  Reply reply;
  reply.warnings = warnings_about(request.command, change);
  stamp_object(*change.after, manager.clock.wall_ms());
  TENACE_TRY(manager.engine.define(std::move(*change.after)));
  if (change.resets_persistence) manager.logger.warning("TEN3003", reply.warnings.front().text);
  return reply;
}

template <typename Control>
bool is_running(const Control* control, const std::string& name) {
  return control &&
         std::ranges::any_of(control->statuses(), [&](const auto& each) { return each.name == name; });
}

Status check_channel_is_idle(const ChannelControl* control, const std::string& name) {
  if (!control) return {};
  for (const ChannelStatus& status : control->statuses()) {
    if (status.name != name) continue;
    if (status.status != MQCHS_INACTIVE && status.status != MQCHS_STOPPED) {
      return Error{MQRCCF_CHANNEL_IN_USE, fmt::format("Channel {} is in use. STOP it first.", name)};
    }
    if (status.in_doubt) {
      return Error{MQRCCF_CHANNEL_INDOUBT,
                   fmt::format("Channel {} is in doubt. START or RESOLVE it first.", name)};
    }
  }
  return {};
}

Status check_is_idle(const Controls& controls, const Object& object) {
  if (object.type() == ObjectType::kChannel) {
    TENACE_TRY(check_channel_is_idle(controls.message_channels, object.name()));
    return check_channel_is_idle(controls.client_channels, object.name());
  }
  if ((object.type() == ObjectType::kListener && is_running(controls.listeners, object.name())) ||
      (object.type() == ObjectType::kService && is_running(controls.services, object.name()))) {
    return Error{MQRCCF_OBJECT_OPEN, fmt::format("Object {} is in use. STOP it first.", object.name())};
  }
  return {};
}

// Commands have a reason of their own for what the MQI calls 2042.
Result<Reply> reply_for(const Status& status) {
  if (status.ok()) return Reply{};
  return Error{status.reason() == MQRC_OBJECT_IN_USE ? MQRCCF_OBJECT_OPEN : status.reason(),
               status.error().text};
}

}  // namespace

Result<Reply> define_object(const Request& request) {
  const Command& command = request.command;
  const Catalog& catalog = request.manager.engine.catalog();
  const std::string like = like_name(command);
  const ObjectType type = object_type_of(command);
  const Object* replaced = command.number(MQIACF_REPLACE) ? catalog.find(type, command.name) : nullptr;
  TENACE_TRY(authorize(request, type, command.name, replaced ? kChangeRight : kCreateRight));
  if (!like.empty()) TENACE_TRY(authorize(request, type, like, kDisplayRight));

  TENACE_ASSIGN(Change change, plan_define(catalog, command));
  for (const Selector selector : required_attributes(*command.kind)) {
    // The default objects are never run, and a dump repeats them with their blanks left out.
    if (command.names(selector) || !change.after->text(selector).empty() ||
        command.name == command.kind->default_object)
      continue;
    return Error{selector == MQCACH_CONNECTION_NAME ? MQRCCF_MISSING_CONN_NAME : MQRCCF_XMIT_Q_NAME_ERROR,
                 fmt::format("A {} channel needs {}.", command.kind->subtype_word,
                             find_attribute(*command.kind, selector)->name)};
  }
  if (type == ObjectType::kSubscription && !command.names(MQBACF_DESTINATION_CORREL_ID) &&
      all_zero(change.after->text(MQBACF_DESTINATION_CORREL_ID))) {
    change.after->set(MQBACF_DESTINATION_CORREL_ID, "");
  }
  return carry_out(request, std::move(change));
}

Result<Reply> alter_object(const Request& request) {
  const Command& command = request.command;
  TENACE_TRY(command.spec->kinds == kinds::kQmgr
                 ? authorize_on_queue_manager(request, kChangeRight)
                 : authorize(request, object_type_of(command), command.name, kChangeRight));
  TENACE_ASSIGN(Change change, plan_alter(request.manager.engine.catalog(), command));
  return carry_out(request, std::move(change));
}

Result<Reply> delete_object(const Request& request) {
  Command command = request.command;
  Engine& engine = request.manager.engine;
  const ObjectType type = object_type_of(command);
  // SUBID can stand for a subscription's name.
  if (const std::string id = command.text(MQBACF_SUB_ID); !id.empty() && command.name == "*") {
    for (const auto& [name, subscription] : engine.catalog().all(type)) {
      if (subscription.text(MQBACF_SUB_ID) == id) command.name = name;
    }
  }
  TENACE_TRY(authorize(request, type, command.name, kDeleteRight));
  if (command.number(MQIACF_IGNORE_STATE) == MQIS_YES && !engine.catalog().find(type, command.name))
    return Reply{};
  TENACE_ASSIGN(const Change change, plan_delete(engine.catalog(), command));
  TENACE_TRY(check_is_idle(request.manager.controls, *change.before));
  const Status removed =
      engine.remove(type, command.name, command.number(MQIACF_PURGE) == MQPO_YES, cause_of(request));
  if (removed.ok()) remove_authority_records(engine, type, command.name);
  return reply_for(removed);
}

Result<Reply> clear_queue(const Request& request) {
  TENACE_ASSIGN(const Object* queue, named_object(request, ObjectType::kQueue, kClearRight));
  if (!queue->is_queue(MQQT_LOCAL)) {
    return Error{MQRCCF_Q_WRONG_TYPE, fmt::format("{} is a {}. Only a local queue holds messages.",
                                                  queue->name(), queue->kind().noun)};
  }
  return reply_for(request.manager.engine.clear_queue(queue->name(), cause_of(request)));
}

}  // namespace tenace::admin
