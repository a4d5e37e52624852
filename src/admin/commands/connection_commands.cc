#include <algorithm>

#include <fmt/core.h>

#include "admin/commands/connection_fields.h"
#include "admin/transactions.h"
#include "auth/rights.h"
#include "base/byte_io.h"
#include "engine/engine.h"

namespace tenace::admin {
namespace {

using namespace rows;

// A connection's 24-byte id is 16 bytes for its queue manager (EXTCONN) and 8 for itself (CONN).
constexpr Selector kConnectionNumber = -1;
constexpr Selector kConnectionPrefix = -2;
constexpr Selector kOpenOptionWords = -3;
constexpr Selector kConnectOptionWords = -6;
constexpr Selector kTagText = -7;
constexpr size_t kPrefixLength = 16;

constexpr Word kConnectionViews[] = {{"CONN", MQIACF_CONN_INFO_CONN},
                                     {"HANDLE", MQIACF_CONN_INFO_HANDLE},
                                     {"ALL", MQIACF_CONN_INFO_ALL},
                                     {"*", MQIACF_CONN_INFO_ALL}};
constexpr Word kWorkStates[] = {{"NONE", MQUOWST_NONE},
                                {"ACTIVE", MQUOWST_ACTIVE},
                                {"PREPARED", MQUOWST_PREPARED},
                                {"UNRESOLVED", MQUOWST_UNRESOLVED}};
constexpr Word kOpenedTypes[] = {{"QUEUE", MQOT_Q},
                                 {"QMGR", MQOT_Q_MGR},
                                 {"TOPIC", MQOT_TOPIC},
                                 {"NAMELIST", MQOT_NAMELIST},
                                 {"PROCESS", MQOT_PROCESS}};
constexpr Word kOpenOptions[] = {{"MQOO_INPUT_AS_Q_DEF", MQOO_INPUT_AS_Q_DEF},
                                 {"MQOO_INPUT_SHARED", MQOO_INPUT_SHARED},
                                 {"MQOO_INPUT_EXCLUSIVE", MQOO_INPUT_EXCLUSIVE},
                                 {"MQOO_BROWSE", MQOO_BROWSE},
                                 {"MQOO_OUTPUT", MQOO_OUTPUT},
                                 {"MQOO_INQUIRE", MQOO_INQUIRE},
                                 {"MQOO_SET", MQOO_SET},
                                 {"MQOO_SAVE_ALL_CONTEXT", MQOO_SAVE_ALL_CONTEXT},
                                 {"MQOO_PASS_IDENTITY_CONTEXT", MQOO_PASS_IDENTITY_CONTEXT},
                                 {"MQOO_PASS_ALL_CONTEXT", MQOO_PASS_ALL_CONTEXT},
                                 {"MQOO_SET_IDENTITY_CONTEXT", MQOO_SET_IDENTITY_CONTEXT},
                                 {"MQOO_SET_ALL_CONTEXT", MQOO_SET_ALL_CONTEXT},
                                 {"MQOO_ALTERNATE_USER_AUTHORITY", MQOO_ALTERNATE_USER_AUTHORITY},
                                 {"MQOO_FAIL_IF_QUIESCING", MQOO_FAIL_IF_QUIESCING}};
constexpr Word kConnectOptions[] = {{"MQCNO_STANDARD_BINDING", MQCNO_STANDARD_BINDING},
                                    {"MQCNO_FASTPATH_BINDING", MQCNO_FASTPATH_BINDING},
                                    {"MQCNO_HANDLE_SHARE_NONE", MQCNO_HANDLE_SHARE_NONE},
                                    {"MQCNO_HANDLE_SHARE_BLOCK", MQCNO_HANDLE_SHARE_BLOCK},
                                    {"MQCNO_HANDLE_SHARE_NO_BLOCK", MQCNO_HANDLE_SHARE_NO_BLOCK},
                                    {"MQCNO_SHARED_BINDING", MQCNO_SHARED_BINDING},
                                    {"MQCNO_ISOLATED_BINDING", MQCNO_ISOLATED_BINDING},
                                    {"MQCNO_LOCAL_BINDING", MQCNO_LOCAL_BINDING},
                                    {"MQCNO_CLIENT_BINDING", MQCNO_CLIENT_BINDING},
                                    {"MQCNO_NO_CONV_SHARING", MQCNO_NO_CONV_SHARING},
                                    {"MQCNO_ALL_CONVS_SHARE", MQCNO_ALL_CONVS_SHARE},
                                    {"MQCNO_GENERATE_CONN_TAG", MQCNO_GENERATE_CONN_TAG},
                                    {"MQCNO_RECONNECT", MQCNO_RECONNECT},
                                    {"MQCNO_RECONNECT_DISABLED", MQCNO_RECONNECT_DISABLED},
                                    {"MQCNO_RECONNECT_Q_MGR", MQCNO_RECONNECT_Q_MGR}};

constexpr Row kPrefixField = bytes("EXTCONN", kConnectionPrefix, kAny, kPrefixLength);
constexpr Row kStopConnectionOptions[] = {kPrefixField};
constexpr Row kConnectionOptions[] = {
    choice("TYPE", MQIACF_CONN_INFO_TYPE, kAny, kConnectionViews),
    kPrefixField,
    bytes("", MQBACF_GENERIC_CONNECTION_ID, kAny, MQ_CONNECTION_ID_LENGTH),
};

constexpr Row kConnectionFields[] = {
    text("CONN", kConnectionNumber, kAny, 16),
    kPrefixField,
    bytes("", MQBACF_CONNECTION_ID, kAny, MQ_CONNECTION_ID_LENGTH),
    choice("TYPE", MQIACF_CONN_INFO_TYPE, kAny, kConnectionViews),
    count("PID", MQIACF_PROCESS_ID),
    count("TID", MQIACF_THREAD_ID),
    text("APPLDESC", MQCACF_APPL_DESC, kAny, MQ_APPL_DESC_LENGTH),
    text("APPLTAG", MQCACF_APPL_TAG, kAny, MQ_APPL_TAG_LENGTH),
    choice("APPLTYPE", MQIA_APPL_TYPE, kAny, kApplicationRoles),
    choice("ASTATE", MQIACF_ASYNC_STATE, kAny, kAsynchronousStates),
    text("CHANNEL", MQCACH_CHANNEL_NAME, kAny, MQ_CHANNEL_NAME_LENGTH),
    text("CLIENTID", MQCACH_CLIENT_ID, kAny, MQ_CLIENT_ID_LENGTH),
    text("CONNAME", MQCACH_CONNECTION_NAME, kAny, MQ_CONN_NAME_LENGTH),
    choice("CONNOPTS", kConnectOptionWords, kAny, kConnectOptions).list_of(std::size(kConnectOptions)),
    count("", MQIACF_CONNECT_OPTIONS),
    text("CONNTAG", kTagText, kAny, MQ_CONN_TAG_LENGTH),
    bytes("", MQBACF_CONN_TAG, kAny, MQ_CONN_TAG_LENGTH),
    text("USERID", MQCACF_USER_IDENTIFIER, kAny, 64),
    text("UOWLOG", MQCACF_UOW_LOG_EXTENT_NAME, kAny, MQ_LOG_EXTENT_NAME_LENGTH),
    text("UOWSTDA", MQCACF_UOW_START_DATE, kAny, MQ_DATE_LENGTH),
    text("UOWSTTI", MQCACF_UOW_START_TIME, kAny, MQ_TIME_LENGTH),
    text("UOWLOGDA", MQCACF_UOW_LOG_START_DATE, kAny, MQ_DATE_LENGTH),
    text("UOWLOGTI", MQCACF_UOW_LOG_START_TIME, kAny, MQ_TIME_LENGTH),
    choice("URTYPE", MQIACF_UOW_TYPE, kAny, kWorkTypes),
    text("EXTURID", kExternalUnitText, kAny, 2 * MQ_UOW_ID_LENGTH),
    bytes("", MQBACF_EXTERNAL_UOW_ID, kAny, MQ_UOW_ID_LENGTH),
    text("QMURID", kOwnUnitText, kAny, 48),
    bytes("", MQBACF_Q_MGR_UOW_ID, kAny, 8),
    choice("UOWSTATE", MQIACF_UOW_STATE, kAny, kWorkStates),
    text("OBJNAME", MQCACF_OBJECT_NAME, kAny, MQ_OBJECT_NAME_LENGTH),
    choice("OBJTYPE", MQIACF_OBJECT_TYPE, kAny, kOpenedTypes),
    choice("HSTATE", MQIACF_HANDLE_STATE, kAny, kHandleStates),
    choice("OPENOPTS", kOpenOptionWords, kAny, kOpenOptions).list_of(std::size(kOpenOptions)),
    count("", MQIACF_OPEN_OPTIONS),
    choice("READA", MQIA_READ_AHEAD, kAny, kNoYes),
    object_name("DEST", MQCACF_DESTINATION, kAny),
    object_name("DESTQMGR", MQCACF_DESTINATION_Q_MGR, kAny),
    bytes("SUBID", MQBACF_SUB_ID, kAny, MQ_CORREL_ID_LENGTH),
    text("SUBNAME", MQCACF_SUB_NAME, kAny, MQ_SUB_NAME_LENGTH).variable(),
    text("TOPICSTR", MQCA_TOPIC_STRING, kAny, MQ_TOPIC_STR_LENGTH).variable(),
};

// The one that stands for 0 is named only if no other is.
std::vector<int32_t> options_among(std::span<const Word> words, int32_t bits) {
  std::vector<int32_t> options;
  for (const Word& option : words) {
    if ((bits & option.value) != 0) options.push_back(option.value);
  }
  if (options.empty() && words.front().value == 0) options.push_back(0);
  return options;
}

std::string connection_number(ConnectionId id) { return fmt::format("{:016X}", id); }

RecordBuilder identify(const Engine& engine, ConnectionId id, int32_t view) {
  const std::string whole = connection_id(engine.catalog().name(), id);
  RecordBuilder record(kConnectionFields);
  record.add(kConnectionNumber, connection_number(id));
  record.add(kConnectionPrefix, whole.substr(0, kPrefixLength));
  record.add(MQBACF_CONNECTION_ID, whole);
  record.add(MQIACF_CONN_INFO_TYPE, view);
  return record;
}

// As X/Open lays an XID out, with numbers of 32 bits.
std::string packed_xid(const xa::Xid& xid) {
  if (!xid.valid()) return {};
  std::string packed;
  ByteWriter out(packed);
  out.i32(xid.format);
  for (const std::string* part : {&xid.transaction, &xid.branch})
    out.u32(static_cast<uint32_t>(part->size()));
  return packed + xid.transaction + xid.branch;
}

std::string packed_unit_number(std::string_view number) {
  std::string packed;
  ByteWriter out(packed, ByteOrder::kBig);
  for (const std::string_view part : split(number, ','))
    out.u32(static_cast<uint32_t>(parse_integer(part).value_or(0)));
  return packed;
}

bool has_external_unit(const ConnectionStatus& connection) {
  return connection.branch && connection.branch->state <= BranchState::kPrepared;
}

BranchStatus unit_of(const ConnectionStatus& connection) {
  return has_external_unit(connection)
             ? *connection.branch
             : BranchStatus{.number = "0,0", .started_wall_ms = connection.work_started_wall_ms};
}

void add_work_fields(RecordBuilder& record, const ConnectionStatus& connection) {
  const bool has_work = has_external_unit(connection) || connection.uncommitted > 0;
  const BranchStatus unit = unit_of(connection);
  record.add_time(MQCACF_UOW_START_DATE, MQCACF_UOW_START_TIME, has_work ? unit.started_wall_ms : 0);
  record.add_time(MQCACF_UOW_LOG_START_DATE, MQCACF_UOW_LOG_START_TIME, unit.prepared_wall_ms);
  record.add(MQIACF_UOW_STATE, unit.state == BranchState::kPrepared ? MQUOWST_PREPARED
                               : has_work                           ? MQUOWST_ACTIVE
                                                                    : MQUOWST_NONE);
}

Record describe_handle(const Engine& engine, ConnectionId connection, const HandleStatus& handle) {
  RecordBuilder record = identify(engine, connection, MQIACF_CONN_INFO_HANDLE);
  record.add(MQCACF_OBJECT_NAME, handle.name);
  record.add(MQIACF_OBJECT_TYPE, handle.object_type);
  record.add(MQIACF_HANDLE_STATE, handle.waiting ? MQHSTATE_ACTIVE : MQHSTATE_INACTIVE);
  record.add(kOpenOptionWords, options_among(kOpenOptions, handle.options));
  record.add(MQIACF_OPEN_OPTIONS, handle.options);
  record.add(MQIA_READ_AHEAD, handle.reads_ahead);
  record.add_unavailable({MQIACF_ASYNC_STATE});
  if (!handle.topic_string.empty()) record.add(MQCA_TOPIC_STRING, handle.topic_string);
  if (const Object* subscription = engine.catalog().find(ObjectType::kSubscription, handle.subscription)) {
    record.add(MQCACF_SUB_NAME, subscription->name());
    for (const Selector kept : {MQBACF_SUB_ID, MQCACF_DESTINATION, MQCACF_DESTINATION_Q_MGR})
      record.add(kept, subscription->text(kept));
  }
  return record.take();
}

// The connection's own record, then one for each handle.
std::vector<Record> describe_connection(const Engine& engine, const ConnectionStatus& connection,
                                        bool with_handles) {
  RecordBuilder own = identify(engine, connection.id, MQIACF_CONN_INFO_CONN);
  add_application_fields(own, connection);
  const ConnectRequest& request = connection.request;
  own.add(kConnectOptionWords, options_among(kConnectOptions, request.options));
  own.add(MQIACF_CONNECT_OPTIONS, request.options);
  own.add(kTagText, std::string(unpadded(request.tag)));
  own.add(MQBACF_CONN_TAG,
          (request.tag + std::string(MQ_CONN_TAG_LENGTH, '\0')).substr(0, MQ_CONN_TAG_LENGTH));
  own.add_unavailable({MQCACH_CLIENT_ID, MQCACF_UOW_LOG_EXTENT_NAME});
  add_work_fields(own, connection);
  std::vector<Record> records{own.take()};
  if (!with_handles) return records;
  for (const HandleStatus& handle : connection.handles)
    records.push_back(describe_handle(engine, connection.id, handle));
  return records;
}

// A name may be CONN alone, or EXTCONN and CONN run together.
bool names_connection(const Command& command, ConnectionId id) {
  const bool whole_id = command.name.size() == size_t{2} * MQ_CONNECTION_ID_LENGTH;
  return matches_generic(to_upper(command.name.substr(whole_id ? 2 * kPrefixLength : 0)),
                         connection_number(id));
}

Error no_connection() { return {MQRCCF_CONNECTION_ID_ERROR, "Connection identifier not found."}; }

void list_connection(const Request& request, const ConnectionStatus& connection, Listing& listing) {
  if (!names_connection(request.command, connection.id)) return;
  const int32_t view = request.command.number(MQIACF_CONN_INFO_TYPE, MQIACF_CONN_INFO_CONN);
  std::vector<Record> records =
      describe_connection(request.manager.engine, connection, view != MQIACF_CONN_INFO_CONN);
  // Under TYPE(ALL), a match on the connection shows all its handles, and a match on a handle shows its
  // owner.
  const bool all = view == MQIACF_CONN_INFO_ALL;
  const bool whole = all && listing.passes(records.front());
  const bool any = std::ranges::any_of(records, [&](const Record& record) { return listing.passes(record); });
  for (Record& record : records) {
    if (whole || listing.passes(record) || (all && any && &record == &records.front()))
      listing.add(std::move(record));
  }
}

Result<Scan> display_connections(const Request& request) {
  TENACE_TRY(authorize_on_queue_manager(request, kDisplayRight));
  Listing listing(request, {kConnectionNumber, kConnectionPrefix, MQBACF_CONNECTION_ID, MQIACF_CONN_INFO_TYPE,
                            MQCACF_OBJECT_NAME, MQIACF_OBJECT_TYPE});
  return list_connections(request, std::move(listing), list_connection, no_connection());
}

Result<Reply> stop_connection(const Request& request) {
  TENACE_TRY(authorize_on_queue_manager(request, kChangeRight));
  if (request.command.name.ends_with('*')) return no_connection();
  for (const ConnectionStatus& connection : request.manager.engine.connections()) {
    if (!names_connection(request.command, connection.id)) continue;
    if (connection.request.internal) {
      return Error{MQRCCF_CONN_NOT_STOPPED,
                   "This connection is part of the queue manager. Use STOP CHANNEL for a channel."};
    }
    request.manager.engine.stop_connection(connection.id);
    return Reply{};
  }
  return no_connection();
}

}  // namespace

void add_application_fields(RecordBuilder& record, const ConnectionStatus& connection) {
  const ConnectRequest& application = connection.request;
  record.add(MQCACF_APPL_TAG, application.application);
  record.add(MQCACF_APPL_DESC, application.internal ? "Part of the queue manager" : "");
  record.add(MQIA_APPL_TYPE, application.internal ? MQAT_QMGR : MQAT_USER);
  record.add(MQCACH_CHANNEL_NAME, application.channel);
  record.add(MQCACH_CONNECTION_NAME, application.address);
  record.add(MQIACF_PROCESS_ID, application.process_id);
  record.add(MQIACF_THREAD_ID, application.thread_id);
  record.add(MQCACF_USER_IDENTIFIER, application.principal.user);
  record.add_unavailable({MQIACF_ASYNC_STATE});
  const BranchStatus unit = unit_of(connection);
  record.add(MQIACF_UOW_TYPE, has_external_unit(connection) ? MQUOWT_XA : MQUOWT_Q_MGR);
  record.add(kExternalUnitText, external_unit_id(unit.xid));
  record.add(MQBACF_EXTERNAL_UOW_ID, packed_xid(unit.xid));
  record.add(kOwnUnitText, own_unit_id(unit.number));
  record.add(MQBACF_Q_MGR_UOW_ID, packed_unit_number(unit.number));
}

Scan list_connections(const Request& request, Listing listing,
                      void (*add)(const Request&, const ConnectionStatus&, Listing&), Error if_empty) {
  auto add_next = [&request, add, all = request.manager.engine.connections(),
                   next = size_t{0}](Listing& filled) mutable {
    if (next == all.size()) return false;
    add(request, std::exchange(all[next++], {}), filled);
    return true;
  };
  return fill_listing(std::move(listing), std::move(add_next), std::move(if_empty));
}

void add_connection_commands(std::vector<CommandSpec>& table) {
  table.push_back({.verb = "DISPLAY",
                   .noun = "CONN",
                   .name_rule = NameRule::kOptional,
                   .options = kConnectionOptions,
                   .fields = fields_from(kConnectionFields),
                   .pcf_command = MQCMD_INQUIRE_CONNECTION,
                   .pcf_name = MQBACF_CONNECTION_ID,
                   .pcf_requested = MQIACF_CONNECTION_ATTRS,
                   .success = {"AMQ8276I", "Display Connection details."},
                   .scan = display_connections});
  table.push_back({.verb = "STOP",
                   .noun = "CONN",
                   .options = kStopConnectionOptions,
                   .pcf_command = MQCMD_STOP_CONNECTION,
                   .pcf_name = MQBACF_CONNECTION_ID,
                   .success = {"AMQ8457I", "Connection stopped."},
                   .run = stop_connection});
}

}  // namespace tenace::admin
