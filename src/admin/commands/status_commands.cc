#include <algorithm>

#include <fmt/core.h>

#include "admin/commands/connection_fields.h"
#include "admin/group_status.h"
#include "auth/rights.h"
#include "engine/engine.h"

// The status of queues and of the queue manager.
namespace tenace::admin {
namespace {

using namespace rows;

constexpr Selector kFailedCallCount = 1992;
constexpr Selector kFailedCallsByReason = 3991;
constexpr Selector kQuorum = -1;  // PCF has its two numbers apart.

constexpr Word kQueueStatusTypes[] = {{"QUEUE", MQIACF_Q_STATUS}, {"HANDLE", MQIACF_Q_HANDLE}};
constexpr Word kOpenTypes[] = {{"ALL", MQQSOT_ALL}, {"INPUT", MQQSOT_INPUT}, {"OUTPUT", MQQSOT_OUTPUT}};
constexpr Word kInputTypes[] = {{"NO", MQQSO_NO}, {"SHARED", MQQSO_SHARED}, {"EXCL", MQQSO_EXCLUSIVE}};
constexpr Word kQueueManagerStates[] = {{"RUNNING", MQQMSTA_RUNNING}, {"QUIESCING", MQQMSTA_QUIESCING}};
constexpr Word kPartStates[] = {{"RUNNING", MQSVC_STATUS_RUNNING}, {"STOPPED", MQSVC_STATUS_STOPPED}};
constexpr Word kQueueManagerInformation[] = {{"QMGR", MQIACF_Q_MGR_STATUS_INFO_Q_MGR},
                                             {"NATIVEHA", MQIACF_Q_MGR_STATUS_INFO_NHA}};
constexpr Word kNativeHaTypes[] = {
    {"INSTANCE", MQNHATYPE_INSTANCE}, {"GROUP", MQNHATYPE_GROUP}, {"ALL", MQNHATYPE_ALL}};
constexpr Word kInstanceRoles[] = {
    {"UNKNOWN", MQNHAROLE_UNKNOWN}, {"ACTIVE", MQNHAROLE_ACTIVE}, {"REPLICA", MQNHAROLE_REPLICA}};
constexpr Word kInstanceStates[] = {
    {"UNKNOWN", MQNHASTATUS_UNKNOWN},          {"NORMAL", MQNHASTATUS_NORMAL},
    {"CHECKING", MQNHASTATUS_CHECKING},        {"SYNCHRONIZING", MQNHASTATUS_SYNCHRONIZING},
    {"REBASING", MQNHASTATUS_REBASING},        {"DISKFULL", MQNHASTATUS_DISK_FULL},
    {"DISCONNECTED", MQNHASTATUS_DISCONNECTED}};
constexpr Word kUnknownBacklog[] = {{"UNKNOWN", MQNHABACKLOG_UNKNOWN}};

constexpr Row kQueueStatusOptions[] = {
    choice("TYPE", MQIACF_Q_STATUS_TYPE, kAny, kQueueStatusTypes),
    choice("OPENTYPE", MQIACF_OPEN_TYPE, kAny, kOpenTypes),
};

constexpr std::string_view kUncollectedOfQueues[] = {"APPLDESC", "ASTATE", "CURFSIZE", "CURMAXFS", "MEDIALOG",
                                                     "QMURID",   "QTIME",  "TID",      "URID",     "URTYPE"};

constexpr Row kQueueStatusFields[] = {
    object_name("QUEUE", MQCA_Q_NAME, kAny),
    choice("TYPE", MQIACF_Q_STATUS_TYPE, kAny, kQueueStatusTypes),
    text("APPLTAG", MQCACF_APPL_TAG, kAny, MQ_APPL_TAG_LENGTH),
    choice("APPLTYPE", MQIA_APPL_TYPE, kAny, kApplicationRoles),
    choice("BROWSE", MQIACF_OPEN_BROWSE, kAny, kNoYes),
    text("CHANNEL", MQCACH_CHANNEL_NAME, kAny, MQ_CHANNEL_NAME_LENGTH),
    text("CONNAME", MQCACH_CONNECTION_NAME, kAny, MQ_CONN_NAME_LENGTH),
    count("CURDEPTH", MQIA_CURRENT_Q_DEPTH),
    choice("HSTATE", MQIACF_HANDLE_STATE, kAny, kHandleStates),
    choice("INPUT", MQIACF_OPEN_INPUT_TYPE, kAny, kInputTypes),
    choice("INQUIRE", MQIACF_OPEN_INQUIRE, kAny, kNoYes),
    count("IPPROCS", MQIA_OPEN_INPUT_COUNT),
    text("LGETDATE", MQCACF_LAST_GET_DATE, kAny, MQ_DATE_LENGTH),
    text("LGETTIME", MQCACF_LAST_GET_TIME, kAny, MQ_TIME_LENGTH),
    text("LPUTDATE", MQCACF_LAST_PUT_DATE, kAny, MQ_DATE_LENGTH),
    text("LPUTTIME", MQCACF_LAST_PUT_TIME, kAny, MQ_TIME_LENGTH),
    choice("MONQ", MQIA_MONITORING_Q, kAny, kMonitoring),
    count("MSGAGE", MQIACF_OLDEST_MSG_AGE),
    count("OPPROCS", MQIA_OPEN_OUTPUT_COUNT),
    choice("OUTPUT", MQIACF_OPEN_OUTPUT, kAny, kNoYes),
    count("PID", MQIACF_PROCESS_ID),
    choice("SET", MQIACF_OPEN_SET, kAny, kNoYes),
    count("UNCOM", MQIACF_UNCOMMITTED_MSGS).or_words(std::span(kNoYes).first(1)),
    text("USERID", MQCACF_USER_IDENTIFIER, kAny, 64),
};

constexpr Row kQueueManagerStatusOptions[] = {
    choice("TYPE", MQIACF_Q_MGR_STATUS_INFO_TYPE, kAny, kQueueManagerInformation),
    choice("NHATYPE", MQIACF_NHA_TYPE, kAny, kNativeHaTypes)};

constexpr std::string_view kUncollectedOfQueueManager[] = {
    "ARCHLOG",  "CURRLOG", "HOSTNAME", "INSTDESC", "INSTNAME", "INSTPATH", "LDAPCONN",
    "LOGINUSE", "LOGPATH", "LOGUTIL",  "MEDIALOG", "RECLOG",   "STANDBY"};

constexpr Row kQueueManagerStatusFields[] = {
    object_name("QMNAME", MQCA_Q_MGR_NAME, kAny),
    choice("STATUS", MQIACF_Q_MGR_STATUS, kAny, kQueueManagerStates),
    choice("CHINIT", MQIACF_CHINIT_STATUS, kAny, kPartStates),
    choice("CMDSERV", MQIACF_CMD_SERVER_STATUS, kAny, kPartStates),
    count("CONNS", MQIACF_CONNECTION_COUNT),
    count("FAILCNT", kFailedCallCount),
    text("FAILURES", kFailedCallsByReason, kAny, 32).list_of(0),
    text("STARTDA", MQCACF_Q_MGR_START_DATE, kAny, MQ_DATE_LENGTH),
    text("STARTTI", MQCACF_Q_MGR_START_TIME, kAny, MQ_TIME_LENGTH),
    choice("TYPE", MQIACF_Q_MGR_STATUS_INFO_TYPE, kAny, kQueueManagerInformation),
    text("INSTANCE", MQCACF_NHA_INSTANCE_NAME, kAny, MQ_NHA_INSTANCE_NAME_LENGTH),
    text("QUORUM", kQuorum, kAny, 3),
    count("", MQIACF_NHA_IN_SYNC_INSTANCES),
    count("", MQIACF_NHA_TOTAL_INSTANCES),
    text("GRPLSN", MQCACF_NHA_GROUP_LSN, kAny, 32),
    choice("NHATYPE", MQIACF_NHA_TYPE, kAny, kNativeHaTypes),
    choice("ROLE", MQIACF_NHA_INSTANCE_ROLE, kAny, kInstanceRoles),
    text("REPLADDR", MQCACF_NHA_REPL_ADDRESS, kAny, MQ_NHA_REPL_ADDRESS_LENGTH),
    choice("CONNACTV", MQIACF_NHA_INSTANCE_ACTV_CONNS, kAny, kNoYes),
    choice("INSYNC", MQIACF_NHA_INSTANCE_IN_SYNC, kAny, kNoYes),
    count("BACKLOG", MQIACF_NHA_INSTANCE_BACKLOG).or_words(kUnknownBacklog),
    text("ACKLSN", MQCACF_NHA_ACKNOWLEDGED_LSN, kAny, 32),
    choice("HASTATUS", MQIACF_NHA_INSTANCE_STATUS, kAny, kInstanceStates),
    text("SYNCTIME", MQCACF_NHA_SYNC_ISOTIME, kAny, 32),
};

Record describe_queue(const QueueStatus& status, int64_t now_ms) {
  RecordBuilder record(kQueueStatusFields);
  record.add(MQCA_Q_NAME, status.name);
  record.add(MQIACF_Q_STATUS_TYPE, MQIACF_Q_STATUS);
  record.add_count(MQIA_CURRENT_Q_DEPTH, status.persistent_depth + status.non_persistent_depth);
  record.add(MQIA_OPEN_INPUT_COUNT, status.input_handles);
  record.add(MQIA_OPEN_OUTPUT_COUNT, status.output_handles);
  record.add_time(MQCACF_LAST_GET_DATE, MQCACF_LAST_GET_TIME, status.last_get_wall_ms);
  record.add_time(MQCACF_LAST_PUT_DATE, MQCACF_LAST_PUT_TIME, status.last_put_wall_ms);
  record.add(MQIA_MONITORING_Q, MQMON_HIGH);  // The times and the age are always kept.
  const int64_t age_ms =
      status.oldest_put_wall_ms == 0 ? 0 : std::max<int64_t>(now_ms - status.oldest_put_wall_ms, 0);
  record.add_count(MQIACF_OLDEST_MSG_AGE, age_ms / 1000);
  record.add_count(MQIACF_UNCOMMITTED_MSGS, status.uncommitted);
  return record.take();
}

int32_t input_type(const Catalog& catalog, const HandleStatus& handle) {
  if ((handle.options & (MQOO_INPUT_SHARED | MQOO_INPUT_EXCLUSIVE | MQOO_INPUT_AS_Q_DEF)) == 0)
    return MQQSO_NO;
  const Object* queue = catalog.find(ObjectType::kQueue, handle.resolved_queue);
  const int32_t asked = (handle.options & MQOO_INPUT_AS_Q_DEF) != 0 && queue
                            ? queue->number(MQIA_DEF_INPUT_OPEN_OPTION)
                            : handle.options;
  const bool shareable = !queue || queue->number(MQIA_SHAREABILITY) == MQQA_SHAREABLE;
  return (asked & MQOO_INPUT_SHARED) != 0 && shareable ? MQQSO_SHARED : MQQSO_EXCLUSIVE;
}

Record describe_queue_handle(const ConnectionStatus& connection, const HandleStatus& handle, int32_t input) {
  RecordBuilder record(kQueueStatusFields);
  record.add(MQCA_Q_NAME, handle.resolved_queue);
  record.add(MQIACF_Q_STATUS_TYPE, MQIACF_Q_HANDLE);
  add_application_fields(record, connection.request);
  record.add(MQIACF_HANDLE_STATE, handle.waiting ? MQHSTATE_ACTIVE : MQHSTATE_INACTIVE);
  record.add(MQIACF_OPEN_INPUT_TYPE, input);
  record.add(MQIACF_OPEN_BROWSE, (handle.options & MQOO_BROWSE) != 0);
  record.add(MQIACF_OPEN_INQUIRE, (handle.options & MQOO_INQUIRE) != 0);
  record.add(MQIACF_OPEN_OUTPUT, (handle.options & MQOO_OUTPUT) != 0);
  record.add(MQIACF_OPEN_SET, (handle.options & MQOO_SET) != 0);
  return record.take();
}

void list_queue_handles(const Request& request, const ConnectionStatus& connection, Listing& listing) {
  const int32_t open_type = request.command.number(MQIACF_OPEN_TYPE, MQQSOT_ALL);
  for (const HandleStatus& handle : connection.handles) {
    if (handle.resolved_queue.empty() || !listing.admits(ObjectType::kQueue, handle.resolved_queue)) continue;
    const int32_t input = input_type(request.manager.engine.catalog(), handle);
    if (open_type == MQQSOT_INPUT && input == MQQSO_NO) continue;
    if (open_type == MQQSOT_OUTPUT && (handle.options & MQOO_OUTPUT) == 0) continue;
    listing.add_if_passes(describe_queue_handle(connection, handle, input));
  }
}

Scan display_queue_handles(const Request& request) {
  const bool known =
      request.command.name.ends_with('*') || request.manager.engine.queue_status(request.command.name);
  return list_connections(request, Listing(request, {MQCA_Q_NAME, MQIACF_Q_STATUS_TYPE}), list_queue_handles,
                          known
                              ? Error{MQRCCF_Q_STATUS_NOT_FOUND, "Queue Status not found: no handle matches."}
                              : not_found(request.command));
}

Result<Scan> display_queue_status(const Request& request) {
  if (request.command.number(MQIACF_Q_STATUS_TYPE) == MQIACF_Q_HANDLE) return display_queue_handles(request);
  const auto add = [&manager = request.manager](Listing& listing, const Object& queue) {
    if (const auto status = manager.engine.queue_status(queue.name()))
      listing.add_if_passes(describe_queue(*status, manager.clock.wall_ms()));
  };
  return list_objects(Listing(request, {MQCA_Q_NAME, MQIACF_Q_STATUS_TYPE, MQIA_CURRENT_Q_DEPTH}),
                      {request.manager.engine.catalog(), {ObjectType::kQueue}, request.command.name}, add,
                      not_found(request.command));
}

Result<Reply> display_group_instances(const Request& request) {
  const GroupControl* group = request.manager.controls.group;
  if (group == nullptr)
    return Error{MQRCCF_NHA_NOT_AVAILABLE, "The queue manager is not an instance of a replicated group."};
  Listing listing(request, {MQCACF_NHA_INSTANCE_NAME, MQIACF_NHA_TYPE, MQIACF_NHA_INSTANCE_ROLE});
  for (const InstanceStatus& one : group->status().instances) {
    RecordBuilder record(kQueueManagerStatusFields);
    record.add(MQCACF_NHA_INSTANCE_NAME, one.name);
    record.add(MQIACF_Q_MGR_STATUS_INFO_TYPE, MQIACF_Q_MGR_STATUS_INFO_NHA);
    record.add(MQIACF_NHA_TYPE, MQNHATYPE_INSTANCE);
    record.add(MQIACF_NHA_INSTANCE_ROLE, one.role);
    record.add(MQCACF_NHA_REPL_ADDRESS, one.address);
    record.add(MQIACF_NHA_INSTANCE_ACTV_CONNS, one.linked_to_active);
    record.add(MQIACF_NHA_INSTANCE_IN_SYNC, one.in_sync);
    record.add(MQIACF_NHA_INSTANCE_BACKLOG,
               static_cast<int32_t>(std::min<int64_t>(one.backlog_kib(), INT32_MAX)));
    record.add(MQCACF_NHA_ACKNOWLEDGED_LSN, format_log_position(one.acknowledged));
    record.add(MQIACF_NHA_INSTANCE_STATUS, one.state);
    record.add(MQCACF_NHA_SYNC_ISOTIME, one.in_sync_time());
    listing.add_if_passes(record.take());
  }
  return listing.finish({MQRCCF_Q_MGR_STATUS_NOT_FOUND, "No instance matches."});
}

void add_group_fields(RecordBuilder& record, const GroupStatus& group) {
  record.add(MQCACF_NHA_INSTANCE_NAME, group.instance);
  record.add(kQuorum, fmt::format("{}/{}", group.in_sync_count(), group.instances.size()));
  record.add_count(MQIACF_NHA_IN_SYNC_INSTANCES, group.in_sync_count());
  record.add_count(MQIACF_NHA_TOTAL_INSTANCES, group.instances.size());
  record.add(MQCACF_NHA_GROUP_LSN, format_log_position(group.committed));
}

Result<Reply> display_queue_manager_status(const Request& request) {
  TENACE_TRY(authorize_on_queue_manager(request, kDisplayRight));
  if (request.command.number(MQIACF_Q_MGR_STATUS_INFO_TYPE) == MQIACF_Q_MGR_STATUS_INFO_NHA)
    return display_group_instances(request);
  const Engine& engine = request.manager.engine;
  const auto state = [](bool running) { return running ? MQSVC_STATUS_RUNNING : MQSVC_STATUS_STOPPED; };
  const auto command_queue = engine.queue_status(std::string(kCommandQueue));
  std::vector<std::string> failures;
  uint64_t failure_count = 0;
  for (const auto& [reason, count] : engine.counters().failed_calls) {
    failures.push_back(fmt::format("{}={}", reason, count));
    failure_count += count;
  }

  RecordBuilder record(kQueueManagerStatusFields);
  record.add(MQCA_Q_MGR_NAME, engine.catalog().name());
  record.add(MQIACF_Q_MGR_STATUS, engine.quiescing() ? MQQMSTA_QUIESCING : MQQMSTA_RUNNING);
  record.add(MQIACF_CHINIT_STATUS, state(request.manager.controls.message_channels != nullptr));
  record.add(MQIACF_CMD_SERVER_STATUS, state(command_queue && command_queue->input_handles > 0));
  record.add_count(MQIACF_CONNECTION_COUNT, engine.connection_count());
  record.add_count(kFailedCallCount, failure_count);
  record.add(kFailedCallsByReason, std::move(failures));
  record.add_time(MQCACF_Q_MGR_START_DATE, MQCACF_Q_MGR_START_TIME, request.manager.started_wall_ms);
  record.add(MQIACF_Q_MGR_STATUS_INFO_TYPE, MQIACF_Q_MGR_STATUS_INFO_Q_MGR);
  if (const GroupControl* group = request.manager.controls.group) add_group_fields(record, group->status());
  Listing listing(request, {MQCA_Q_MGR_NAME, MQIACF_Q_MGR_STATUS});
  listing.add_if_passes(record.take());
  return listing.finish({MQRCCF_Q_MGR_STATUS_NOT_FOUND, "The queue manager's status does not match."});
}

Result<Reply> ping_queue_manager(const Request& request) {
  TENACE_TRY(authorize_on_queue_manager(request, kDisplayRight));
  return Reply{};
}

}  // namespace

void add_status_commands(std::vector<CommandSpec>& table) {
  table.push_back({.verb = "DISPLAY",
                   .noun = "QSTATUS",
                   .name_rule = NameRule::kGeneric,
                   .kinds = kQlocal,
                   .options = kQueueStatusOptions,
                   .fields = fields_from(kQueueStatusFields),
                   .uncollected_fields = kUncollectedOfQueues,
                   .pcf_command = MQCMD_INQUIRE_Q_STATUS,
                   .pcf_name = MQCA_Q_NAME,
                   .pcf_requested = MQIACF_Q_STATUS_ATTRS,
                   .success = {"AMQ8450I", "Display queue status details."},
                   .scan = display_queue_status});
  table.push_back({.verb = "DISPLAY",
                   .noun = "QMSTATUS",
                   .name_rule = NameRule::kNone,
                   .options = kQueueManagerStatusOptions,
                   .fields = fields_from(kQueueManagerStatusFields),
                   .uncollected_fields = kUncollectedOfQueueManager,
                   .pcf_command = MQCMD_INQUIRE_Q_MGR_STATUS,
                   .pcf_requested = MQIACF_Q_MGR_STATUS_ATTRS,
                   .success = {"AMQ8705I", "Display Queue Manager Status Details."},
                   .run = display_queue_manager_status});
  table.push_back({.verb = "PING",
                   .noun = "QMGR",
                   .name_rule = NameRule::kNone,
                   .pcf_command = MQCMD_PING_Q_MGR,
                   .success = {"AMQ8415I", "Ping queue manager command complete."},
                   .run = ping_queue_manager});
}

}  // namespace tenace::admin
