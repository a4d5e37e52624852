#include "transfer/mqi_connection.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/reason.h"
#include "base/text.h"

namespace tenace {
namespace {

constexpr size_t kUsualGetBytes = size_t{64} << 10;

// The structures of an MQCONNX. They point at each other, and into the target.
struct ConnectOptions {
  explicit ConnectOptions(ConnectTarget& target) {
    cno.Version = MQCNO_VERSION_7;
    cno.Options = target.options | MQCNO_RECONNECT_DISABLED;
    set_field(cno.ApplName, target.application);
    if (auto& channel = target.channel) {
      cd.Version = MQCD_VERSION_9;
      cd.StrucLength = MQCD_LENGTH_9;
      set_field(cd.ChannelName, channel->name);
      set_field(cd.ConnectionName, channel->connection_name);
      set_field(cd.SSLCipherSpec, channel->cipher);
      cd.MaxMsgLength = channel->max_message_bytes;
      cd.SSLPeerNamePtr = channel->peer_pattern.empty() ? nullptr : channel->peer_pattern.data();
      cd.SSLPeerNameLength = static_cast<MQLONG>(channel->peer_pattern.size());
      cno.Options |= MQCNO_CLIENT_BINDING;
      cno.ClientConnPtr = &cd;
    }
    if (auto& credentials = target.credentials) {
      csp.AuthenticationType = MQCSP_AUTH_USER_ID_AND_PWD;
      csp.CSPUserIdPtr = credentials->user.data();
      csp.CSPUserIdLength = static_cast<MQLONG>(credentials->user.size());
      csp.CSPPasswordPtr = credentials->secret.data();
      csp.CSPPasswordLength = static_cast<MQLONG>(credentials->secret.size());
      cno.SecurityParmsPtr = &csp;
    }
    if (!target.keys.repository.empty()) {
      set_field(sco.KeyRepository, target.keys.repository);
      cno.SSLConfigPtr = &sco;
    }
  }

  MQCNO cno = {MQCNO_DEFAULT};
  MQCD cd = {MQCD_CLIENT_CONN_DEFAULT};
  MQCSP csp = {MQCSP_DEFAULT};
  MQSCO sco = {MQSCO_DEFAULT};
};

// Another's library gives only the reason.
std::string_view connection_advice(Reason reason) {
  if (reason == MQRC_KEY_REPOSITORY_ERROR) {
    return ". Check that the library reads that kind of key repository, its password in MQKEYRPWD, and the "
           "label in "
           "MQCERTLABL. The library's amqsputc may say more";
  }
  return reason == MQRC_ENVIRONMENT_ERROR
             ? ". Check mqclient.ini and the MQ variables. The library's amqsputc may say more"
             : "";
}

}  // namespace

Result<std::unique_ptr<MqiConnection>> MqiConnection::connect(const MqiAddress& address) {
  ConnectTarget target = address.target;
  std::unique_ptr<MqiConnection> made(new MqiConnection(address.library, target.queue_manager));
  ConnectOptions options(target);
  char name[MQ_Q_MGR_NAME_LENGTH];
  set_field(name, target.queue_manager);
  MQHCONN handle = MQHC_UNUSABLE_HCONN;
  // Without this, a second connection of the thread would be the first one again.
  options.cno.Options |= MQCNO_HANDLE_SHARE_BLOCK;
  if (const Status connected = made->check(made->mqi_.connx(name, &options.cno, &handle), "MQCONNX");
      !connected.ok())
    return Error{connected.reason(),
                 connected.error().text + std::string(connection_advice(connected.reason()))};
  made->handle_ = handle;
  return made;
}

MqiConnection::~MqiConnection() {
  if (handle_ == MQHC_UNUSABLE_HCONN) return;
  mqi_.back(handle_);  // MQDISC would commit.
  mqi_.disc(&handle_);
}

Status MqiConnection::check(const CallResult& result, std::string_view verb, std::string_view object) const {
  if (result.ok()) return {};
  return Error{result.reason,
               fmt::format("{}{}{} at {} failed with {}{}{}", verb, object.empty() ? "" : " of ", object,
                           name().empty() ? "the default queue manager" : name(),
                           describe_reason(result.reason), result.text.empty() ? "" : ": ", result.text)};
}

Result<MqiConnection::Queue> MqiConnection::open(const std::string& queue, int32_t options,
                                                 const std::string& queue_manager) {
  MQOD od = {MQOD_DEFAULT};
  od.Version = MQOD_VERSION_3;
  set_field(od.ObjectName, queue);
  set_field(od.ObjectQMgrName, queue_manager);
  Queue opened{.name = queue};
  TENACE_TRY(
      check(mqi_.open(handle_, &od, options | MQOO_FAIL_IF_QUIESCING, &opened.handle), "MQOPEN", queue));
  if (field_text(od.ObjectName) != queue) {
    mqi_.close(handle_, &opened.handle, MQCO_DELETE_PURGE);
    return check(Error{MQRC_Q_TYPE_ERROR, "it is a model queue"}, "MQOPEN", queue).error();
  }
  opened.resolved_name = field_text(od.ResolvedQName);
  opened.resolved_queue_manager = field_text(od.ResolvedQMgrName);
  return opened;
}

void MqiConnection::close(Queue& queue) { mqi_.close(handle_, &queue.handle, MQCO_NONE); }

Result<std::optional<Parcel>> MqiConnection::get(const Queue& queue, const Get& how) {
  for (size_t room = kUsualGetBytes;;) {
    MQMD md = how.md;
    MQGMO gmo = {MQGMO_DEFAULT};
    gmo.Version = MQGMO_VERSION_2;
    // Whatever the queue's PROPCTL says, no property may stay behind.
    gmo.Options = how.options | MQGMO_PROPERTIES_FORCE_MQRFH2 | MQGMO_FAIL_IF_QUIESCING |
                  (how.wait_ms ? MQGMO_WAIT : 0);
    gmo.WaitInterval = how.wait_ms;
    gmo.MatchOptions = how.match;
    buffer_.resize(room);
    MQLONG length = 0;
    const CallResult got =
        mqi_.get(handle_, queue.handle, &md, &gmo, static_cast<MQLONG>(room), buffer_.data(), &length);
    if (got.reason == MQRC_NO_MSG_AVAILABLE || got.reason == MQRC_NO_MSG_UNDER_CURSOR)
      return std::optional<Parcel>();
    if (got.reason == MQRC_TRUNCATED_MSG_FAILED) {
      // The length is that before any conversion, so it can be too little again.
      room = static_cast<size_t>(length) > room ? static_cast<size_t>(length) : 2 * room;
      continue;
    }
    TENACE_TRY(check(got, "MQGET", queue.name));
    if (static_cast<size_t>(length) > room)
      return check(Error{MQRC_CONVERTED_MSG_TOO_BIG}, "MQGET", queue.name).error();
    if (room == kUsualGetBytes) return std::optional(Parcel{md, SharedBytes(buffer_.substr(0, length))});
    buffer_.resize(length);
    return std::optional(Parcel{md, SharedBytes(std::exchange(buffer_, {}))});
  }
}

Result<MQMD> MqiConnection::put(const Queue& queue, const Parcel& parcel, int32_t context, MQHOBJ from) {
  MQMD md = parcel.md;
  MQPMO pmo = {MQPMO_DEFAULT};
  // Whatever the queue's DEFPRESP says, a failure must be known before the commit.
  pmo.Options = context | MQPMO_SYNCPOINT | MQPMO_SYNC_RESPONSE | MQPMO_FAIL_IF_QUIESCING;
  pmo.Context = from;
  const auto length = static_cast<MQLONG>(parcel.data.size());
  TENACE_TRY(
      check(mqi_.put(handle_, queue.handle, &md, &pmo, length, parcel.data.data()), "MQPUT", queue.name));
  return md;
}

Status MqiConnection::commit() {
  CallResult result = mqi_.cmit(handle_);
  if (result.reason != MQRC_NONE) result.code = MQCC_FAILED;  // A backout comes as a warning.
  return check(result, "MQCMIT");
}

Status MqiConnection::back_out() { return check(mqi_.back(handle_), "MQBACK"); }

Status MqiConnection::open_queue_manager() {
  if (queue_manager_.handle != MQHO_UNUSABLE_HOBJ) return {};
  MQOD od = {MQOD_DEFAULT};
  od.ObjectType = MQOT_Q_MGR;
  return check(mqi_.open(handle_, &od, MQOO_INQUIRE, &queue_manager_.handle), "MQOPEN", "the queue manager");
}

Result<int32_t> MqiConnection::number(const Queue& queue, int32_t selector) {
  if (&queue == &queue_manager_) TENACE_TRY(open_queue_manager());
  MQLONG value = 0;
  char none = 0;
  TENACE_TRY(check(mqi_.inq(handle_, queue.handle, 1, &selector, 1, &value, 0, &none), "MQINQ", queue.name));
  return value;
}

Result<std::string> MqiConnection::own_name(int32_t selector) {
  TENACE_TRY(open_queue_manager());
  MQLONG none = 0;
  char value[MQ_OBJECT_NAME_LENGTH] = {};
  TENACE_TRY(
      check(mqi_.inq(handle_, queue_manager_.handle, 1, &selector, 0, &none, sizeof value, value), "MQINQ"));
  return std::string(field_text(value));
}

bool is_outage(Reason reason) {
  constexpr Reason kOutages[] = {MQRC_CONNECTION_BROKEN,
                                 MQRC_CONNECTION_QUIESCING,
                                 MQRC_CONNECTION_STOPPING,
                                 MQRC_HCONN_ERROR,
                                 MQRC_HOBJ_ERROR,
                                 MQRC_Q_MGR_NOT_AVAILABLE,
                                 MQRC_Q_MGR_QUIESCING,
                                 MQRC_Q_MGR_STOPPING,
                                 MQRC_STANDBY_Q_MGR,
                                 MQRC_HOST_NOT_AVAILABLE,
                                 MQRC_CHANNEL_NOT_AVAILABLE,
                                 MQRC_CALL_INTERRUPTED,
                                 MQRC_BACKED_OUT,
                                 MQRC_SYNCPOINT_NOT_AVAILABLE,
                                 MQRC_SYNCPOINT_LIMIT_REACHED,
                                 MQRC_Q_SPACE_NOT_AVAILABLE,
                                 MQRC_STORAGE_NOT_AVAILABLE,
                                 MQRC_STORAGE_MEDIUM_FULL,
                                 MQRC_RESOURCE_PROBLEM,
                                 MQRC_HANDLE_NOT_AVAILABLE,
                                 MQRC_UNEXPECTED_ERROR};
  return std::ranges::count(kOutages, reason) > 0;
}

}  // namespace tenace
