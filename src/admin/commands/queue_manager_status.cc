#include <algorithm>

#include <fmt/core.h>

#include "admin/group_status.h"
#include "admin/handlers.h"
#include "auth/rights.h"
#include "engine/engine.h"

// The status of the queue manager, and of its group.
namespace tenace::admin {
namespace {

using namespace rows;

constexpr Selector kFailedCallCount = 1992;
constexpr Selector kFailedCallsByReason = 3991;
constexpr Selector kQuorum = -1;  // PCF has its two numbers apart.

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
constexpr Word kAutomaticClusters[] = {{"NONE", MQAUTOCLUS_TYPE_NONE}, {"UNIFORM", MQAUTOCLUS_TYPE_UNIFORM}};
constexpr Word kSharedFileSystem[] = {{"SHARED", MQFS_SHARED}};
constexpr Word kEncryptionStates[] = {{"UNKNOWN", MQFSENC_UNKNOWN}};
constexpr Word kGroupRoles[] = {{"NOTCONFIG", MQNHAGRPROLE_NOT_CONFIGURED}};
constexpr Word kDirectoryStates[] = {{"INACTIVE", MQLDAPC_INACTIVE}};
constexpr Word kLogTypes[] = {{"CIRCULAR", MQLOGTYPE_CIRCULAR}, {"REPLICATED", MQLOGTYPE_REPLICATED}};
constexpr Word kStandbyStates[] = {{"NOPERMIT", MQSTDBY_NOT_PERMITTED}};

constexpr Row log_extent(std::string_view name, Selector selector) {
  return text(name, selector, kAny, MQ_LOG_EXTENT_NAME_LENGTH);
}

constexpr Row kQueueManagerStatusOptions[] = {
    choice("TYPE", MQIACF_Q_MGR_STATUS_INFO_TYPE, kAny, kQueueManagerInformation),
    choice("NHATYPE", MQIACF_NHA_TYPE, kAny, kNativeHaTypes)};

constexpr Row kQueueManagerStatusFields[] = {
    object_name("QMNAME", MQCA_Q_MGR_NAME, kAny),
    choice("STATUS", MQIACF_Q_MGR_STATUS, kAny, kQueueManagerStates),
    log_extent("ARCHLOG", MQCACF_ARCHIVE_LOG_EXTENT_NAME),
    count("ARCHSZ", MQIACF_ARCHIVE_LOG_SIZE),
    choice("AUTOCLUS", MQIACF_AUTO_CLUSTER_TYPE, kAny, kAutomaticClusters),
    choice("CHINIT", MQIACF_CHINIT_STATUS, kAny, kPartStates),
    count("CHKPTCNT", MQIACF_CHECKPOINT_COUNT),
    figure("CHKPTOPS", MQIACF_CHECKPOINT_OPERATIONS),
    figure("CHKPTSZ", MQIACF_CHECKPOINT_SIZE),
    choice("CMDSERV", MQIACF_CMD_SERVER_STATUS, kAny, kPartStates),
    count("CONNS", MQIACF_CONNECTION_COUNT),
    log_extent("CURRLOG", MQCACF_CURRENT_LOG_EXTENT_NAME),
    choice("DATFSSZ", MQIACF_DATA_FS_SIZE, kAny, kSharedFileSystem),
    choice("DATFSUSE", MQIACF_DATA_FS_IN_USE, kAny, kSharedFileSystem),
    text("DATPATH", MQCACF_Q_MGR_DATA_PATH, kAny, MQ_LOG_PATH_LENGTH).variable(),
    text("DISKLSN", MQCACF_DISK_WRITTEN_LSN, kAny, 32),
    count("FAILCNT", kFailedCallCount),
    text("FAILURES", kFailedCallsByReason, kAny, 32).list_of(0),
    text("GRPNAME", MQCACF_NHA_GROUP_NAME, kAny, MQ_NHA_INSTANCE_NAME_LENGTH),
    choice("GRPROLE", MQIACF_NHA_GROUP_ROLE, kAny, kGroupRoles),
    text("HOSTNAME", MQCACF_HOST_NAME, kAny, MQ_HOST_NAME_LENGTH).variable(),
    text("INSTDESC", MQCA_INSTALLATION_DESC, kAny, MQ_INSTALLATION_DESC_LENGTH),
    text("INSTNAME", MQCA_INSTALLATION_NAME, kAny, MQ_INSTALLATION_NAME_LENGTH),
    text("INSTPATH", MQCA_INSTALLATION_PATH, kAny, MQ_INSTALLATION_PATH_LENGTH),
    choice("LDAPCONN", MQIACF_LDAP_CONNECTION_STATUS, kAny, kDirectoryStates),
    figure("LOGEXTSZ", MQIACF_LOG_EXTENT_SIZE),
    choice("LOGFSSZ", MQIACF_LOG_FS_SIZE, kAny, kSharedFileSystem),
    choice("LOGFSUSE", MQIACF_LOG_FS_IN_USE, kAny, kSharedFileSystem),
    figure("LOGINUSE", MQIACF_LOG_IN_USE),
    text("LOGPATH", MQCACF_LOG_PATH, kAny, MQ_LOG_PATH_LENGTH).variable(),
    figure("LOGPRIM", MQIACF_LOG_PRIMARIES),
    figure("LOGSEC", MQIACF_LOG_SECONDARIES),
    text("LOGSTRDA", MQCACF_LOG_START_DATE, kAny, MQ_DATE_LENGTH),
    text("LOGSTRL", MQCACF_LOG_START_LSN, kAny, 32),
    text("LOGSTRTI", MQCACF_LOG_START_TIME, kAny, MQ_TIME_LENGTH),
    choice("LOGTYPE", MQIACF_LOG_TYPE, kAny, kLogTypes),
    figure("LOGUTIL", MQIACF_LOG_UTILIZATION),
    log_extent("MEDIALOG", MQCACF_MEDIA_LOG_EXTENT_NAME),
    count("MEDIASZ", MQIACF_MEDIA_LOG_SIZE),
    choice("QMFSENC", MQIACF_Q_MGR_FS_ENCRYPTED, kAny, kEncryptionStates),
    figure("QMFSSZ", MQIACF_Q_MGR_FS_SIZE),
    figure("QMFSUSE", MQIACF_Q_MGR_FS_IN_USE),
    log_extent("RECLOG", MQCACF_RESTART_LOG_EXTENT_NAME),
    count("RECSZ", MQIACF_RESTART_LOG_SIZE),
    figure("REUSESZ", MQIACF_REUSABLE_LOG_SIZE),
    choice("STANDBY", MQIACF_PERMIT_STANDBY, kAny, kStandbyStates),
    text("STARTDA", MQCACF_Q_MGR_START_DATE, kAny, MQ_DATE_LENGTH),
    text("STARTTI", MQCACF_Q_MGR_START_TIME, kAny, MQ_TIME_LENGTH),
    object_name("UNICLUS", MQCACF_UNIFORM_CLUSTER_NAME, kAny),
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
  record.add(MQCACF_DISK_WRITTEN_LSN, format_log_position(group.own().acknowledged));
}

void add_host_fields(RecordBuilder& record, const HostStatus& host) {
  record.add(MQCACF_HOST_NAME, host.host_name);
  record.add(MQCA_INSTALLATION_NAME, "Tenace");
  record.add(MQCA_INSTALLATION_PATH, host.installation_path);
  record.add(MQCACF_Q_MGR_DATA_PATH, host.data_path);
  record.add(MQCACF_LOG_PATH, host.log_path);
  record.add(MQIACF_Q_MGR_FS_SIZE, host.file_system_megabytes);
  record.add(MQIACF_Q_MGR_FS_IN_USE, host.file_system_percent_used);
  record.add_count(MQIACF_CHECKPOINT_COUNT, host.checkpoints);
  record.add_count(MQIACF_LOG_EXTENT_SIZE, host.segment_bytes >> 10);
  record.add_count(MQIACF_RESTART_LOG_SIZE, (host.live_bytes + (1 << 20) - 1) >> 20);
  // No log is kept for an archive or for media recovery.
  record.add(MQIACF_ARCHIVE_LOG_SIZE, 0);
  record.add(MQIACF_MEDIA_LOG_SIZE, 0);
  record.add_unavailable({MQCACF_ARCHIVE_LOG_EXTENT_NAME,
                          MQCACF_CURRENT_LOG_EXTENT_NAME,
                          MQCACF_MEDIA_LOG_EXTENT_NAME,
                          MQCACF_RESTART_LOG_EXTENT_NAME,
                          MQIACF_CHECKPOINT_OPERATIONS,
                          MQIACF_CHECKPOINT_SIZE,
                          MQIACF_DATA_FS_SIZE,
                          MQIACF_DATA_FS_IN_USE,
                          MQIACF_LOG_FS_SIZE,
                          MQIACF_LOG_FS_IN_USE,
                          MQIACF_Q_MGR_FS_ENCRYPTED,
                          MQIACF_LOG_IN_USE,
                          MQIACF_LOG_UTILIZATION,
                          MQIACF_LOG_PRIMARIES,
                          MQIACF_LOG_SECONDARIES,
                          MQCACF_LOG_START_DATE,
                          MQCACF_LOG_START_TIME,
                          MQCACF_LOG_START_LSN,
                          MQIACF_REUSABLE_LOG_SIZE,
                          MQCA_INSTALLATION_DESC});
}

bool command_server_runs(const Engine& engine) {
  const std::optional<QueueStatus> queue = engine.queue_status(std::string(kCommandQueue));
  return queue && queue->input_handles > 0;
}

Result<Reply> display_queue_manager_status(const Request& request) {
  TENACE_TRY(authorize_on_queue_manager(request, kDisplayRight));
  if (request.command.number(MQIACF_Q_MGR_STATUS_INFO_TYPE) == MQIACF_Q_MGR_STATUS_INFO_NHA)
    return display_group_instances(request);
  const Engine& engine = request.manager.engine;
  const auto state = [](bool running) { return running ? MQSVC_STATUS_RUNNING : MQSVC_STATUS_STOPPED; };
  const Controls& controls = request.manager.controls;
  std::vector<std::string> failures;
  uint64_t failure_count = 0;
  for (const auto& [reason, count] : engine.counters().failed_calls) {
    failures.push_back(fmt::format("{}={}", reason, count));
    failure_count += count;
  }

  RecordBuilder record(kQueueManagerStatusFields);
  record.add(MQCA_Q_MGR_NAME, engine.catalog().name());
  record.add(MQIACF_Q_MGR_STATUS, engine.quiescing() ? MQQMSTA_QUIESCING : MQQMSTA_RUNNING);
  record.add(MQIACF_CHINIT_STATUS, state(controls.message_channels != nullptr));
  record.add(MQIACF_CMD_SERVER_STATUS, state(command_server_runs(engine)));
  record.add_count(MQIACF_CONNECTION_COUNT, engine.connection_count());
  record.add_count(kFailedCallCount, failure_count);
  record.add(kFailedCallsByReason, std::move(failures));
  record.add_time(MQCACF_Q_MGR_START_DATE, MQCACF_Q_MGR_START_TIME, request.manager.started_wall_ms);
  record.add(MQIACF_Q_MGR_STATUS_INFO_TYPE, MQIACF_Q_MGR_STATUS_INFO_Q_MGR);
  record.add(MQIACF_LOG_TYPE, controls.group != nullptr ? MQLOGTYPE_REPLICATED : MQLOGTYPE_CIRCULAR);
  record.add(MQIACF_AUTO_CLUSTER_TYPE,
             controls.uniform_cluster.empty() ? MQAUTOCLUS_TYPE_NONE : MQAUTOCLUS_TYPE_UNIFORM);
  record.add(MQCACF_UNIFORM_CLUSTER_NAME, controls.uniform_cluster);
  record.add_unavailable(
      {MQIACF_LDAP_CONNECTION_STATUS, MQIACF_PERMIT_STANDBY, MQCACF_NHA_GROUP_NAME, MQIACF_NHA_GROUP_ROLE});
  if (controls.host_status) add_host_fields(record, controls.host_status());
  if (controls.group != nullptr) {
    add_group_fields(record, controls.group->status());
  } else {
    record.add_unavailable(
        {MQCACF_NHA_INSTANCE_NAME, kQuorum, MQCACF_NHA_GROUP_LSN, MQCACF_DISK_WRITTEN_LSN});
  }
  Listing listing(request, {MQCA_Q_MGR_NAME, MQIACF_Q_MGR_STATUS});
  listing.add_if_passes(record.take());
  return listing.finish({MQRCCF_Q_MGR_STATUS_NOT_FOUND, "The queue manager's status does not match."});
}

Result<Reply> display_command_server(const Request& request) {
  TENACE_TRY(authorize_on_queue_manager(request, kDisplayRight));
  if (command_server_runs(request.manager.engine)) return Reply{};
  return Reply{.note = {"TEN3021W", "The command server cannot read its queue. The error log says why."}};
}

Result<Reply> ping_queue_manager(const Request& request) {
  TENACE_TRY(authorize_on_queue_manager(request, kDisplayRight));
  return Reply{};
}

}  // namespace

void add_queue_manager_status_commands(std::vector<CommandSpec>& table) {
  table.push_back({.verb = "DISPLAY",
                   .noun = "QMSTATUS",
                   .name_rule = NameRule::kNone,
                   .options = kQueueManagerStatusOptions,
                   .fields = fields_from(kQueueManagerStatusFields),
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
  table.push_back({.verb = "DISPLAY",
                   .noun = "CMDSERV",
                   .name_rule = NameRule::kNone,
                   .success = {"TEN3021I", "The command server is running."},
                   .run = display_command_server});
}

}  // namespace tenace::admin
