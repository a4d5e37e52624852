#include "admin/command_trail.h"
#include "admin/config_events.h"
#include "admin/handlers.h"
#include "auth/authority.h"
#include "auth/rights.h"
#include "engine/engine.h"

// Reset Queue Statistics, RESET QMGR and REFRESH QMGR.
namespace tenace::admin {
namespace {

using namespace rows;

constexpr Row kQueuePeriodFields[] = {
    object_name("QSTATS", MQCA_Q_NAME, kAny), count("RESETINT", MQIA_TIME_SINCE_RESET),
    count("HIQDEPTH", MQIA_HIGH_Q_DEPTH),     count("MSGSIN", MQIA_MSG_ENQ_COUNT),
    count("MSGSOUT", MQIA_MSG_DEQ_COUNT),
};

constexpr Word kResetActions[] = {{"STATISTICS", MQACT_COLLECT_STATISTICS},
                                  {"ADVANCELOG", MQACT_ADVANCE_LOG},
                                  {"ARCHLOG", MQACT_ARCHIVE_LOG},
                                  {"REDUCELOG", MQACT_REDUCE_LOG},
                                  {"PUBSUB", MQACT_PUBSUB}};
constexpr Row kResetQueueManagerOptions[] = {choice("TYPE", MQIACF_ACTION, kAny, kResetActions)};

constexpr Word kRefreshTypes[] = {{"CONFIGEV", MQRT_CONFIGURATION}, {"PROXYSUB", MQRT_PROXYSUB}};
constexpr Word kRefreshedObjects[] = {
    {"ALL", MQOT_ALL},           {"QMGR", MQOT_Q_MGR},         {"QUEUE", MQOT_Q},
    {"QLOCAL", MQOT_LOCAL_Q},    {"QMODEL", MQOT_MODEL_Q},     {"QALIAS", MQOT_ALIAS_Q},
    {"QREMOTE", MQOT_REMOTE_Q},  {"CHANNEL", MQOT_CHANNEL},    {"LISTENER", MQOT_LISTENER},
    {"NAMELIST", MQOT_NAMELIST}, {"PROCESS", MQOT_PROCESS},    {"SERVICE", MQOT_SERVICE},
    {"TOPIC", MQOT_TOPIC},       {"AUTHINFO", MQOT_AUTH_INFO}, {"COMMINFO", MQOT_COMM_INFO},
    {"CHLAUTH", MQOT_CHLAUTH},   {"AUTHREC", MQOT_AUTH_REC}};
constexpr Row kRefreshQueueManagerOptions[] = {
    choice("TYPE", MQIACF_REFRESH_TYPE, kAny, kRefreshTypes),
    choice("OBJECT", MQIACF_OBJECT_TYPE, kAny, kRefreshedObjects),
    text("NAME", MQCACF_OBJECT_NAME, kAny, MQ_OBJECT_NAME_LENGTH + 1),
    number("INCLINT", MQIACF_REFRESH_INTERVAL, kAny, 0, kSixNines, 0),
};

Result<Scan> reset_queue_statistics(const Request& request) {
  Engine& engine = request.manager.engine;
  return Scan([&request, &engine, reply = Reply(), refusal = Status(),
               walk = CatalogWalk(engine.catalog(), {ObjectType::kQueue},
                                  request.command.name)]() mutable -> std::optional<Result<Reply>> {
    const Object* queue = reply.records.size() < kMaxReplyRecords ? walk.next() : nullptr;
    if (queue == nullptr) {
      if (!reply.records.empty()) return std::move(reply);
      return refusal.ok() ? not_found(request.command) : refusal.error();
    }
    if (!queue->is_queue(MQQT_LOCAL)) return std::nullopt;
    const Access access{ObjectType::kQueue, queue->name(), kDisplayRight | kChangeRight};
    if (Status allowed = check_authority(engine.catalog(), request.principal, access); !allowed.ok()) {
      refusal = std::move(allowed);
      return std::nullopt;
    }
    const QueuePeriod period = *engine.reset_queue_statistics(queue->name());
    RecordBuilder record(kQueuePeriodFields);
    record.add(MQCA_Q_NAME, queue->name());
    record.add_count(MQIA_TIME_SINCE_RESET, period.seconds);
    record.add_count(MQIA_HIGH_Q_DEPTH, period.high_depth);
    record.add_count(MQIA_MSG_ENQ_COUNT, period.puts);
    record.add_count(MQIA_MSG_DEQ_COUNT, period.gets);
    reply.records.push_back(record.take());
    return std::nullopt;
  });
}

Result<Reply> reset_queue_manager(const Request& request) {
  TENACE_TRY(authorize_on_queue_manager(request, kChangeRight));
  switch (request.command.number(MQIACF_ACTION)) {
    case MQACT_COLLECT_STATISTICS:
      request.manager.engine.end_statistics_interval();
      return Reply{};
    case 0:
      return Error{MQRCCF_PARM_COUNT_TOO_SMALL, "RESET QMGR needs TYPE(STATISTICS)."};
    case MQACT_PUBSUB:
      return Error{MQRCCF_FUNCTION_RESTRICTED, "Tenace has no publish/subscribe hierarchies."};
    default:
      return Error{MQRCCF_LOG_TYPE_ERROR, "Tenace's log reclaims its own space, as a circular log does."};
  }
}

bool is_of_refreshed_type(const Object& object, int32_t wanted) {
  constexpr std::pair<int32_t, int32_t> kQueueSubtypes[] = {{MQOT_LOCAL_Q, MQQT_LOCAL},
                                                            {MQOT_MODEL_Q, MQQT_MODEL},
                                                            {MQOT_ALIAS_Q, MQQT_ALIAS},
                                                            {MQOT_REMOTE_Q, MQQT_REMOTE}};
  for (const auto& [type, subtype] : kQueueSubtypes) {
    if (wanted == type) return object.is_queue(subtype);
  }
  return wanted == MQOT_ALL || wanted == event_object_type(object.type());
}

Result<Scan> refresh_queue_manager(const Request& request) {
  TENACE_TRY(authorize_on_queue_manager(request, kChangeRight));
  const Command& command = request.command;
  Engine& engine = request.manager.engine;
  if (command.number(MQIACF_REFRESH_TYPE, MQRT_PROXYSUB) != MQRT_CONFIGURATION) {
    return Error{
        MQRCCF_PARM_VALUE_ERROR,
        "REFRESH QMGR needs TYPE(CONFIGEV). Proxy subscriptions are compared whenever a member meets a full "
        "repository; REFRESH CLUSTER does that now."};
  }
  if (engine.catalog().queue_manager().number(MQIA_CONFIGURATION_EVENT) == MQEVR_DISABLED)
    return Error{MQRCCF_EVENTS_DISABLED, "Configuration events are off. First: ALTER QMGR CONFIGEV(ENABLED)"};
  std::vector<ObjectType> types;
  for (size_t type = 1; type < kObjectTypeLimit; ++type) {
    if (event_object_type(static_cast<ObjectType>(type)) != MQOT_NONE)
      types.push_back(static_cast<ObjectType>(type));
  }
  // Stamps sort as text. INCLINT leaves out what was altered in that many minutes.
  const int64_t recent_ms = int64_t{command.number(MQIACF_REFRESH_INTERVAL)} * 60'000;
  return Scan([&engine, &command, recent_ms, walk = CatalogWalk(engine.catalog(), std::move(types)),
               latest = format_utc(request.manager.clock.wall_ms() - recent_ms, "%Y-%m-%d%H.%M.%S"),
               name = command.text(MQCACF_OBJECT_NAME),
               actor = actor_for(request.principal, "")]() mutable -> std::optional<Result<Reply>> {
    const Object* object = walk.next();
    if (object == nullptr) return Reply{};
    const bool is_recent =
        recent_ms > 0 && object->text(MQCA_ALTERATION_DATE) + object->text(MQCA_ALTERATION_TIME) > latest;
    const bool is_temporary =
        object->is_queue(MQQT_LOCAL) && object->number(MQIA_DEFINITION_TYPE) == MQQDT_TEMPORARY_DYNAMIC;
    if (!is_recent && !is_temporary &&
        is_of_refreshed_type(*object, command.number(MQIACF_OBJECT_TYPE, MQOT_ALL)) &&
        (name.empty() || matches_generic(name, shown_name(*object)))) {
      engine.raise({config_event(engine.catalog(), MQRC_CONFIG_REFRESH_OBJECT, actor, *object)});
    }
    return std::nullopt;
  });
}

}  // namespace

void add_monitoring_commands(std::vector<CommandSpec>& table) {
  table.push_back({.verb = "RESET",
                   .noun = "QSTATS",
                   .name_rule = NameRule::kGeneric,
                   .kinds = kQlocal,
                   .pcf_command = MQCMD_RESET_Q_STATS,
                   .pcf_name = MQCA_Q_NAME,
                   .success = {"TEN3020I", "Queue statistics reset."},
                   .scan = reset_queue_statistics});
  table.push_back({.verb = "RESET",
                   .noun = "QMGR",
                   .name_rule = NameRule::kNone,
                   .options = kResetQueueManagerOptions,
                   .pcf_command = MQCMD_RESET_Q_MGR,
                   .success = {"AMQ8649I", "Reset queue manager accepted."},
                   .run = reset_queue_manager});
  table.push_back({.verb = "REFRESH",
                   .noun = "QMGR",
                   .name_rule = NameRule::kNone,
                   .options = kRefreshQueueManagerOptions,
                   .pcf_command = MQCMD_REFRESH_Q_MGR,
                   .success = {"AMQ8724I", "Refresh queue manager accepted."},
                   .scan = refresh_queue_manager});
}

}  // namespace tenace::admin
