#include <algorithm>

#include <fmt/core.h>

#include "admin/commands/access_commands.h"
#include "admin/commands/object_handlers.h"
#include "admin/definitions.h"
#include "admin/handlers.h"
#include "admin/mqsc/mqsc_values.h"
#include "admin/mqsc/script_text.h"
#include "auth/rights.h"
#include "engine/engine.h"

// DISPLAY CONFIG writes the definitions as a script. dmpmqcfg prints what it returns.
namespace tenace::admin {
namespace {

using namespace rows;

constexpr Selector kDumpedKinds = -1, kDumpLayout = -2, kDumpDefaults = -3, kDumpOwnAttributes = -4;
enum Layout : int32_t { kLinePerAttribute, kOneLine, kTwoLines };

constexpr Word kDumpTypes[] = {{"ALL", static_cast<int32_t>(kAny)},
                               {"QMGR", kQmgr},
                               {"QUEUE", kQueues},
                               {"CHANNEL", kChannels & ~kClntconn},
                               {"CLNTCONN", kClntconn},
                               {"LISTENER", kListener},
                               {"TOPIC", kTopic},
                               {"SUB", kSub},
                               {"NAMELIST", kNamelist},
                               {"PROCESS", kProcess},
                               {"SERVICE", kService},
                               {"AUTHINFO", kAuthinfos},
                               {"COMMINFO", kComminfo},
                               {"POLICY", kPolicy},
                               {"CHLAUTH", kChlauth},
                               {"AUTHREC", kAuthrec}};
constexpr Word kLayouts[] = {{"MQSC", kLinePerAttribute}, {"1LINE", kOneLine}, {"2LINE", kTwoLines}};
constexpr Row kDumpOptions[] = {
    choice("OBJTYPE", kDumpedKinds, kAny, kDumpTypes).list_of(std::size(kDumpTypes)),
    choice("FORMAT", kDumpLayout, kAny, kLayouts),
    choice("DEFAULTS", kDumpDefaults, kAny, kNoYes),
    choice("OWNATTRS", kDumpOwnAttributes, kAny, kNoYes, 1),
};

// Access rules come last, so that the objects that they name exist.
constexpr ObjectType kDumpOrder[] = {
    ObjectType::kQueueManager, ObjectType::kQueue,         ObjectType::kNamelist, ObjectType::kProcess,
    ObjectType::kChannel,      ObjectType::kClientChannel, ObjectType::kAuthInfo, ObjectType::kListener,
    ObjectType::kService,      ObjectType::kCommInfo,      ObjectType::kTopic,    ObjectType::kSubscription,
    ObjectType::kPolicy};

struct DumpItem {
  std::string text;
  bool comment = false;
};

std::string lay_out(const std::string& head, const std::vector<DumpItem>& items, int32_t layout) {
  std::string script = head, comments;
  size_t line_start = 0;
  for (const DumpItem& item : items) {
    if (layout == kLinePerAttribute) {
      script += (item.comment ? " +\n*  " : " +\n   ") + item.text;
    } else if (item.comment) {
      comments += " " + item.text;
    } else if (script.size() - line_start + item.text.size() + 4 > kMaxScriptLineBytes) {
      line_start = script.append(" +\n").size();
      script += item.text;
    } else {
      script += " " + item.text;
    }
  }
  return script + "\n" + (layout == kTwoLines ? "*" + comments + "\n" : "");
}

// Whether a DEFINE that left the attribute out could give it another value, here or on a new queue manager.
bool must_be_named(const Catalog& catalog, const Object& object, const Parameter& field) {
  const Attribute& attribute = *field.attribute;
  const Object* source = catalog.find(object.type(), object.kind().default_object);
  // Without a DESTCORL of zeros, the subscription would get one of its own.
  return field.value != attribute.default_value() || attribute.selector == MQBACF_DESTINATION_CORREL_ID ||
         (source && field.value != value_of(*source, attribute)) ||
         std::ranges::count(required_attributes(object.kind()), attribute.selector) > 0;
}

// Temporary queues and non-durable subscriptions end with their applications, and a subscription makes its
// own managed queue.
bool is_worth_defining(const Object& object) {
  if (object.type() == ObjectType::kSubscription)
    return object.number(MQIACF_DURABLE_SUBSCRIPTION) == MQSUB_DURABLE_YES;
  if (!object.is_queue(MQQT_LOCAL) || object.number(MQIA_DEFINITION_TYPE) == MQQDT_PREDEFINED) return true;
  return object.number(MQIA_DEFINITION_TYPE) == MQQDT_PERMANENT_DYNAMIC &&
         !object.name().starts_with("SYSTEM.MANAGED.");
}

bool is_set_by_queue_manager(const Object& object, const Attribute& attribute) {
  const bool managed_queue =
      (attribute.selector == MQCACF_DESTINATION || attribute.selector == MQCACF_DESTINATION_Q_MGR) &&
      object.number(MQIACF_DESTINATION_CLASS) == MQDC_MANAGED;
  return managed_queue || attribute.role == Role::kReadOnly || attribute.role == Role::kLive;
}

std::string dump_object(const Request& request, const Object& object) {
  const Command& command = request.command;
  const Kind& kind = object.kind();
  std::vector<DumpItem> items;
  for (const Parameter& field : describe_object(request.manager, object)) {
    const Attribute& attribute = *field.attribute;
    const bool own = attribute.selector == kRequiredPersistence || attribute.selector == kAdmittedGroup ||
                     attribute.selector == kClearPasswords;
    if (own && command.number(kDumpOwnAttributes, 1) == 0) continue;
    if (attribute.role == Role::kSubtype && !kind.subtype_word.empty()) {
      items.push_back({script_form(field)});
    } else if (is_set_by_queue_manager(object, attribute)) {
      items.push_back({display_form(field), true});
    } else if (attribute.role != Role::kSettable) {
      continue;
    } else if (attribute.secret) {
      items.push_back({std::string(attribute.name) + "(not dumped)", true});
    } else if (command.number(kDumpDefaults) == 1 ||
               must_be_named(request.manager.engine.catalog(), object, field)) {
      items.push_back({script_form(field)});
    }
  }
  const bool is_queue_manager = kind.bit == kQmgr, is_policy = kind.bit == kPolicy;
  items.push_back({is_queue_manager ? "FORCE" : is_policy ? "ACTION(REPLACE)" : "REPLACE"});
  const std::string head =
      fmt::format("{} {}({})", is_policy ? "SET" : "DEFINE", kind.noun, quote_mqsc(object.name()));
  return lay_out(is_queue_manager ? "ALTER QMGR" : head, items, command.number(kDumpLayout));
}

std::string dump_access(const Command& command, const std::vector<AccessLine>& lines) {
  std::string script;
  for (const AccessLine& line : lines) {
    if (!command.covers(line.profile)) continue;
    std::vector<DumpItem> items;
    items.reserve(line.items.size());
    for (const std::string& item : line.items) items.push_back({item});
    script += lay_out(line.head, items, command.number(kDumpLayout));
  }
  return script;
}

std::string dump_header(const Request& request) {
  const Object& queue_manager = request.manager.engine.catalog().queue_manager();
  const std::string rule(79, '*');
  return fmt::format(
      "{0}\n* Script generated on {1}\n* Script generated by user '{2}' with Tenace {3}\n"
      "* Queue manager name: {4}\n* Queue manager platform: UNIX\n"
      "* Queue manager command level: ({5}/{5})\n{0}\n",
      rule, format_utc(request.manager.clock.wall_ms(), "%Y-%m-%d at %H.%M.%S"),
      printable(request.principal.user), TENACE_VERSION, queue_manager.name(),
      queue_manager.number(MQIA_COMMAND_LEVEL));
}

Kinds dumped_kinds(const Command& command) {
  const auto* named = std::get_if<std::vector<int32_t>>(find_value(command.options, kDumpedKinds));
  if (!named) return kAny;
  Kinds all = 0;
  for (const int32_t each : *named) all |= static_cast<Kinds>(each);
  return all;
}

Reply finish_dump(const Request& request, std::string script) {
  const Kinds wanted = dumped_kinds(request.command);
  const Catalog& catalog = request.manager.engine.catalog();
  if ((wanted & kChlauth) != 0) script += dump_access(request.command, channel_rule_lines(catalog));
  if ((wanted & kAuthrec) != 0) script += dump_access(request.command, authority_lines(catalog));
  return {.script = std::move(script)};
}

// A dump that silently lacked objects would be taken for a whole one, so one refusal fails it.
Result<Scan> dump_definitions(const Request& request) {
  TENACE_TRY(authorize_on_queue_manager(request, kDisplayRight));
  CatalogWalk walk(request.manager.engine.catalog(), {std::begin(kDumpOrder), std::end(kDumpOrder)},
                   request.command.name);
  return Scan([&request, walk, wanted = dumped_kinds(request.command),
               script = dump_header(request)]() mutable -> std::optional<Result<Reply>> {
    const Object* object = walk.next();
    if (object == nullptr) return finish_dump(request, std::move(script));
    if ((object->kind().bit & wanted) == 0 || !is_worth_defining(*object)) return std::nullopt;
    if (const Status allowed = authorize(request, object->type(), object->name(), kDisplayRight);
        !allowed.ok())
      return allowed.error();
    script += dump_object(request, *object);
    return std::nullopt;
  });
}

}  // namespace

void add_dump_command(std::vector<CommandSpec>& table) {
  table.push_back({.verb = "DISPLAY",
                   .noun = "CONFIG",
                   .name_rule = NameRule::kOptional,
                   .options = kDumpOptions,
                   .scan = dump_definitions});
}

}  // namespace tenace::admin
