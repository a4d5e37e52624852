#include "admin/command_trail.h"

#include <algorithm>
#include <bit>

#include <fmt/core.h>

#include "admin/mqsc/mqsc_values.h"
#include "admin/pcf/pcf_syntax.h"
#include "base/constant_names.h"
#include "engine/engine.h"

namespace tenace::admin {
namespace {

Record given_parameters(const Command& command) {
  Record given;
  if (const Attribute* subtype = command.kind ? subtype_attribute(command.spec->kinds) : nullptr)
    given.push_back({subtype, command.kind->subtype});
  given.insert(given.end(), command.attributes.begin(), command.attributes.end());
  given.insert(given.end(), command.options.begin(), command.options.end());
  for (Parameter& parameter : given) {
    if (parameter.attribute->secret) parameter.value = std::string(kHiddenSecret);
  }
  return given;
}

std::optional<ObjectType> subject_type(const Command& command) {
  const Kinds kinds = command.spec->kinds;
  if (command.kind != nullptr) return command.kind->type;
  if (kinds == 0)
    return command.spec->noun == "QMGR" ? std::optional(ObjectType::kQueueManager) : std::nullopt;
  return only_kind(Kinds{1} << std::countr_zero(kinds))->type;
}

void raise_command_event(Engine& engine, const Actor& actor, const Command& command) {
  const CommandSpec& spec = *command.spec;
  Event event(MQCMD_COMMAND_EVENT, command.came_as_pcf ? MQRC_COMMAND_PCF : MQRC_COMMAND_MQSC);
  add_actor(event.group(MQGACF_COMMAND_CONTEXT), engine.catalog(), actor);
  event.integer(MQIACF_COMMAND, spec.pcf_command).group(MQGACF_COMMAND_DATA);
  if (!command.came_as_pcf) {
    event.text(MQCACF_COMMAND_MQSC, actor.command, actor.command.size());
  } else {
    if (spec.pcf_name != 0 && spec.pcf_name < MQBA_FIRST)
      event.text(spec.pcf_name, command.name, command.name.size());
    for (PcfParameter& parameter : pcf_parameters(given_parameters(command))) event.add(std::move(parameter));
  }
  engine.raise({event});
}

// Turning them off is the last command that is reported.
bool wants_command_event(const Catalog& catalog, const Command& command, int32_t setting_before) {
  const int32_t now = catalog.queue_manager().number(MQIA_COMMAND_EVENT);
  const int32_t setting = now != MQEVR_DISABLED ? now : setting_before;
  return setting == MQEVR_ENABLED || (setting == MQEVR_NO_DISPLAY && !is_inquiry(*command.spec));
}

}  // namespace

bool is_inquiry(const CommandSpec& spec) {
  return spec.verb == "DISPLAY" || spec.verb == "PING" || spec.pcf_command == MQCMD_RESET_Q_STATS ||
         command_constant(spec.pcf_command).starts_with("MQCMD_INQUIRE");
}

std::string command_text(const Command& command) {
  const CommandSpec& spec = *command.spec;
  std::string text = spec.verb.empty() ? std::string(command_constant(spec.pcf_command))
                                       : fmt::format("{} {}", spec.verb, spec.noun);
  if (spec.name_rule != NameRule::kNone) text += fmt::format("({})", quote_mqsc(command.name));
  for (const Parameter& parameter : given_parameters(command)) {
    if (parameter.attribute->name.empty()) continue;
    const std::string term = " " + script_form(parameter);
    if (text.size() + term.size() > kMaxRecordedCommandBytes) return text + " ...";
    text += term;
  }
  return text;
}

Actor actor_for(const Principal& principal, std::string command) {
  return {principal.origin != 0 ? principal.origin : MQEVO_CONSOLE, principal.user, principal.place,
          std::move(command)};
}

void add_actor(Event& event, const Catalog& catalog, const Actor& actor) {
  event.text(MQCACF_EVENT_USER_ID, actor.user, std::max<size_t>(actor.user.size(), MQ_USER_ID_LENGTH))
      .integer(MQIACF_EVENT_ORIGIN, actor.origin)
      .text(MQCACF_EVENT_Q_MGR, catalog.name(), MQ_Q_MGR_NAME_LENGTH);
}

CommandTrail::CommandTrail(Engine& engine, const Principal& principal, const Command& command)
    : engine_(engine),
      command_(command),
      actor_(actor_for(principal, command_text(command))),
      command_events_(engine.catalog().queue_manager().number(MQIA_COMMAND_EVENT)) {}

void CommandTrail::run(const std::function<void()>& work) { recorded_ = engine_.acting_as(actor_, work); }

void CommandTrail::finish(Reason outcome) {
  if (outcome == MQRC_NOT_AUTHORIZED) {
    engine_.raise({Event(MQCMD_Q_MGR_EVENT, outcome)
                       .integer(MQIACF_REASON_QUALIFIER, MQRQ_CMD_NOT_AUTHORIZED)
                       .integer(MQIACF_COMMAND, command_.spec->pcf_command)
                       .text(MQCACF_USER_IDENTIFIER, actor_.user,
                             std::max<size_t>(actor_.user.size(), MQ_USER_ID_LENGTH))});
  }
  if (outcome != MQRC_NONE) return;
  // What starts or stops something may alter a definition on the way, and that entry does not tell it all.
  if (!is_inquiry(*command_.spec) && (!recorded_ || command_.spec->start != nullptr))
    engine_.record(actor_, {.type = subject_type(command_), .name = command_.name});
  if (wants_command_event(engine_.catalog(), command_, command_events_))
    raise_command_event(engine_, actor_, command_);
}

}  // namespace tenace::admin
