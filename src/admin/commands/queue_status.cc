#include <algorithm>

#include "admin/commands/connection_fields.h"
#include "engine/engine.h"

// The status of queues.
namespace tenace::admin {
namespace {

using namespace rows;

constexpr Word kQueueStatusTypes[] = {{"QUEUE", MQIACF_Q_STATUS}, {"HANDLE", MQIACF_Q_HANDLE}};
constexpr Word kOpenTypes[] = {{"ALL", MQQSOT_ALL}, {"INPUT", MQQSOT_INPUT}, {"OUTPUT", MQQSOT_OUTPUT}};
constexpr Word kInputTypes[] = {{"NO", MQQSO_NO}, {"SHARED", MQQSO_SHARED}, {"EXCL", MQQSO_EXCLUSIVE}};

constexpr Row kQueueStatusOptions[] = {
    choice("TYPE", MQIACF_Q_STATUS_TYPE, kAny, kQueueStatusTypes),
    choice("OPENTYPE", MQIACF_OPEN_TYPE, kAny, kOpenTypes),
    number("", MQIA_Q_TYPE, kAny, 0, MQQT_ALL,
           MQQT_ALL),  // Monitors send it. Only local queues have a status.
};

constexpr Row kQueueStatusFields[] = {
    object_name("QUEUE", MQCA_Q_NAME, kAny),
    choice("TYPE", MQIACF_Q_STATUS_TYPE, kAny, kQueueStatusTypes),
    text("APPLDESC", MQCACF_APPL_DESC, kAny, MQ_APPL_DESC_LENGTH),
    text("APPLTAG", MQCACF_APPL_TAG, kAny, MQ_APPL_TAG_LENGTH),
    choice("APPLTYPE", MQIA_APPL_TYPE, kAny, kApplicationRoles),
    choice("ASTATE", MQIACF_ASYNC_STATE, kAny, kAsynchronousStates),
    choice("BROWSE", MQIACF_OPEN_BROWSE, kAny, kNoYes),
    text("CHANNEL", MQCACH_CHANNEL_NAME, kAny, MQ_CHANNEL_NAME_LENGTH),
    text("CONNAME", MQCACH_CONNECTION_NAME, kAny, MQ_CONN_NAME_LENGTH),
    count("CURDEPTH", MQIA_CURRENT_Q_DEPTH),
    count("CURFSIZE", MQIACF_CUR_Q_FILE_SIZE),
    figure("CURMAXFS", MQIACF_CUR_MAX_FILE_SIZE),
    choice("HSTATE", MQIACF_HANDLE_STATE, kAny, kHandleStates),
    choice("INPUT", MQIACF_OPEN_INPUT_TYPE, kAny, kInputTypes),
    choice("INQUIRE", MQIACF_OPEN_INQUIRE, kAny, kNoYes),
    count("IPPROCS", MQIA_OPEN_INPUT_COUNT),
    text("LGETDATE", MQCACF_LAST_GET_DATE, kAny, MQ_DATE_LENGTH),
    text("LGETTIME", MQCACF_LAST_GET_TIME, kAny, MQ_TIME_LENGTH),
    text("LPUTDATE", MQCACF_LAST_PUT_DATE, kAny, MQ_DATE_LENGTH),
    text("LPUTTIME", MQCACF_LAST_PUT_TIME, kAny, MQ_TIME_LENGTH),
    text("MEDIALOG", MQCACF_MEDIA_LOG_EXTENT_NAME, kAny, MQ_LOG_EXTENT_NAME_LENGTH),
    choice("MONQ", MQIA_MONITORING_Q, kAny, kMonitoring),
    count("MSGAGE", MQIACF_OLDEST_MSG_AGE),
    count("", MQIACF_OPEN_OPTIONS),
    count("OPPROCS", MQIA_OPEN_OUTPUT_COUNT),
    choice("OUTPUT", MQIACF_OPEN_OUTPUT, kAny, kNoYes),
    count("PID", MQIACF_PROCESS_ID),
    text("QMURID", kOwnUnitText, kAny, 48),
    bytes("", MQBACF_Q_MGR_UOW_ID, kAny, 8),
    indicator("QTIME", MQIACF_Q_TIME_INDICATOR),
    choice("SET", MQIACF_OPEN_SET, kAny, kNoYes),
    count("TID", MQIACF_THREAD_ID),
    count("UNCOM", MQIACF_UNCOMMITTED_MSGS).or_words(std::span(kNoYes).first(1)),
    text("URID", kExternalUnitText, kAny, 2 * MQ_UOW_ID_LENGTH),
    bytes("", MQBACF_EXTERNAL_UOW_ID, kAny, MQ_UOW_ID_LENGTH),
    choice("URTYPE", MQIACF_UOW_TYPE, kAny, kWorkTypes),
    text("USERID", MQCACF_USER_IDENTIFIER, kAny, 64),
};

Record describe_queue(const Object& queue, const QueueStatus& status, int64_t now_ms) {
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
  record.add(MQIACF_Q_TIME_INDICATOR, status.queue_time_us.pair());
  record.add_count(MQIACF_CUR_Q_FILE_SIZE, (status.bytes + (1 << 20) - 1) >> 20);
  // The default, which is no limit, has the same number as "not available".
  record.add(MQIACF_CUR_MAX_FILE_SIZE, queue.number(MQIA_MAX_Q_FILE_SIZE));
  record.add_unavailable({MQCACF_MEDIA_LOG_EXTENT_NAME});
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
  add_application_fields(record, connection);
  record.add(MQIACF_OPEN_OPTIONS, handle.options);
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
      listing.add_if_passes(describe_queue(queue, *status, manager.clock.wall_ms()));
  };
  return list_objects(Listing(request, {MQCA_Q_NAME, MQIACF_Q_STATUS_TYPE, MQIA_CURRENT_Q_DEPTH}),
                      {request.manager.engine.catalog(), {ObjectType::kQueue}, request.command.name}, add,
                      not_found(request.command));
}

}  // namespace

void add_queue_status_command(std::vector<CommandSpec>& table) {
  table.push_back({.verb = "DISPLAY",
                   .noun = "QSTATUS",
                   .name_rule = NameRule::kGeneric,
                   .kinds = kQlocal,
                   .options = kQueueStatusOptions,
                   .fields = fields_from(kQueueStatusFields),
                   .pcf_command = MQCMD_INQUIRE_Q_STATUS,
                   .pcf_name = MQCA_Q_NAME,
                   .pcf_requested = MQIACF_Q_STATUS_ATTRS,
                   .success = {"AMQ8450I", "Display queue status details."},
                   .scan = display_queue_status});
}

}  // namespace tenace::admin
