#include <algorithm>

#include "base/text.h"
#include "mqi/arguments/caller_memory.h"
#include "mqi/session/sessions.h"
#include "mqi/verbs.h"
#include "mqi/xa/managed_connections.h"

namespace tenace {
namespace {

void report_connection(void* options, const Link& link) {
  MQCNO cno = *load_structure<MQCNO>(options);
  const std::string& id = link.connection_id();
  if (has_option(cno.Options, MQCNO_GENERATE_CONN_TAG)) {
    const std::string tag = "MQCT" + to_hex(id);
    std::ranges::fill(cno.ConnTag, 0);
    std::ranges::copy(tag, cno.ConnTag);
  } else if (cno.Version < MQCNO_VERSION_5) {
    return;
  }
  std::ranges::copy(id, cno.ConnectionId);
  store_structure(options, cno);
}

// With MQCNO_CD_FOR_OUTPUT_ONLY the caller learns which channel of a table was used.
void report_channel(void* options, const ClientChannel& channel) {
  const MQCNO cno = *load_structure<MQCNO>(options);
  void* definition = locate(options, cno.ClientConnPtr, cno.ClientConnOffset);
  Result<MQCD> cd = load_structure<MQCD>(definition);
  if (!has_option(cno.Options, MQCNO_CD_FOR_OUTPUT_ONLY) || !cd.ok()) return;
  cd->ChannelType = MQCHT_CLNTCONN;
  cd->TransportType = MQXPT_TCP;
  set_field(cd->ChannelName, channel.name);
  set_field(cd->ConnectionName, channel.connection_name);
  set_field(cd->SSLCipherSpec, channel.cipher);
  cd->MaxMsgLength = channel.max_message_bytes;
  cd->HeartbeatInterval = channel.heartbeat_seconds;
  cd->DefReconnect = channel.default_reconnect;
  store_structure(definition, *cd);
}

// A shared connection belongs to no one thread, and so never to a transaction manager.
bool may_be_managed(const void* options) {
  if (options == nullptr) return true;
  const Result<MQCNO> cno = load_structure<MQCNO>(options);
  return cno.ok() && !has_option(cno->Options, MQCNO_HANDLE_SHARE_BLOCK | MQCNO_HANDLE_SHARE_NO_BLOCK);
}

CallResult connect_session(const char* queue_manager, void* options, MQHCONN* connection) {
  if (connection == nullptr) return Error{MQRC_HCONN_ERROR};
  *connection = MQHC_UNUSABLE_HCONN;
  if (queue_manager == nullptr) return Error{MQRC_Q_MGR_NAME_ERROR};
  const std::string name = load_name(queue_manager, MQ_Q_MGR_NAME_LENGTH);
  if (may_be_managed(options)) {
    TENACE_ASSIGN(const auto managed, find_managed_session(name));
    if (managed) {
      *connection = managed->handle();
      if (std::exchange(managed->coordination()->has_application, true))
        return CallResult::warning(MQRC_ALREADY_CONNECTED);
      if (options != nullptr) report_connection(options, managed->link());
      return {};
    }
  }
  TENACE_ASSIGN(ConnectPlan plan, plan_connection(name, options));
  if (plan.sharing == Sharing::kNone) {
    if (const auto existing = find_own_session(plan.destination); existing && existing->is_usable()) {
      *connection = existing->handle();
      return CallResult::warning(MQRC_ALREADY_CONNECTED);
    }
  }
  TENACE_ASSIGN(Connected connected, follow_plan(plan));
  if (options != nullptr) {
    report_connection(options, *connected.link);
    if (connected.target->channel) report_channel(options, *connected.target->channel);
  }
  const Reconnect reconnect = reconnect_policy(*connected.target);
  *connection = add_session(std::move(plan), std::move(connected.link), reconnect)->handle();
  return {};
}

}  // namespace

CallResult mq_conn(const char* queue_manager, MQHCONN* connection) {
  return connect_session(queue_manager, nullptr, connection);
}

CallResult mq_connx(const char* queue_manager, void* options, MQHCONN* connection) {
  if (options != nullptr) return connect_session(queue_manager, options, connection);
  if (connection != nullptr) *connection = MQHC_UNUSABLE_HCONN;
  return Error{MQRC_CNO_ERROR};
}

CallResult mq_disc(MQHCONN* connection) {
  if (connection == nullptr) return Error{MQRC_HCONN_ERROR};
  TENACE_ASSIGN(const auto found, find_session(*connection));
  TENACE_TRY(found->gate().stop());
  TENACE_ASSIGN(const auto session, EnteredSession::enter(*connection));
  session->consumers().remove_all();
  *connection = MQHC_UNUSABLE_HCONN;
  if (session->coordination()) return session->dismiss_application();
  CallResult completion = session->disconnect();
  session->gate().close();
  remove_session(session->handle());
  return completion;
}

CallResult mq_begin(MQHCONN connection, const void* options) {
  TENACE_ASSIGN(const auto session, EnteredSession::enter(connection));
  if (options != nullptr) {
    TENACE_ASSIGN(const MQBO bo, load_structure<MQBO>(options));
    if (bo.Options != MQBO_NONE) return Error{MQRC_OPTIONS_ERROR};
  }
  return session->begin();
}

CallResult mq_cmit(MQHCONN connection) {
  TENACE_ASSIGN(const auto session, EnteredSession::enter(connection));
  return session->commit();
}

CallResult mq_back(MQHCONN connection) {
  TENACE_ASSIGN(const auto session, EnteredSession::enter(connection));
  return session->backout();
}

CallResult mq_stat(MQHCONN connection, MQLONG type, void* status) {
  TENACE_ASSIGN(const auto session, EnteredSession::enter(connection));
  if (type < MQSTAT_TYPE_ASYNC_ERROR || type > MQSTAT_TYPE_RECONNECTION_ERROR)
    return Error{MQRC_STAT_TYPE_ERROR};
  TENACE_ASSIGN(const MQSTS asked, load_structure<MQSTS>(status));
  MQSTS answer = {MQSTS_DEFAULT};
  if (type == MQSTAT_TYPE_ASYNC_ERROR) {
    const auto settle = [&] { return session->async_puts().settle(session->link()); };
    TENACE_TRY(session->perform(CallEffect::kRepeatable, settle, CallHeader()));
    answer = session->async_puts().take_status();
  } else {
    answer.Reason =
        type == MQSTAT_TYPE_RECONNECTION ? session->reconnection_state() : session->reconnection_error();
    if (answer.Reason != MQRC_NONE)
      answer.CompCode = answer.Reason == MQRC_RECONNECTING ? MQCC_WARNING : MQCC_FAILED;
    answer.ObjectType = MQOT_Q_MGR;
    set_field(answer.ObjectQMgrName, session->link().agreed().queue_manager);
  }
  answer.Version = asked.Version;
  answer.ObjectString = asked.ObjectString;
  answer.SubName = asked.SubName;
  answer.ObjectString.VSLength = answer.SubName.VSLength = 0;
  store_structure(status, answer);
  return {};
}

}  // namespace tenace
