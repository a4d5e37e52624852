#include "mqi/xa/managed_connections.h"

#include <dlfcn.h>

#include <array>
#include <cstdio>

#include <fmt/core.h>

#include "base/home.h"
#include "base/text.h"
#include "mqi/session/sessions.h"
#include "mqi/xa/open_string.h"

namespace tenace {
namespace {

constexpr size_t kMaxManagersOfThread = 16;

// A handle that leads to no coordinated session is a free place. Having no destructor, this still serves an
// xa_close from an atexit handler.
thread_local std::array<MQHCONN, kMaxManagersOfThread> managed_handles;

std::shared_ptr<MqiSession> managed_at(MQHCONN handle) {
  if (handle == 0) return nullptr;
  const auto session = find_session(handle);
  return session.ok() && (*session)->coordination() ? *session : nullptr;
}

std::shared_ptr<MqiSession> managed_under(int manager_id) {
  for (const MQHCONN handle : managed_handles) {
    if (auto session = managed_at(handle); session && session->coordination()->manager_id == manager_id)
      return session;
  }
  return nullptr;
}

bool is_named(MqiSession& session, const std::string& name) {
  const InitialData& peer = session.link().agreed();
  if (!name.empty() && !name.starts_with('*')) return name == peer.queue_manager;
  if (!peer.channel.empty()) return true;
  const Result<QueueManagerPaths> usual = find_queue_manager("");
  return name.empty() && (!usual.ok() || usual->name == peer.queue_manager);
}

// The application's handle stays valid until its MQDISC.
void release_managed(MqiSession& session) {
  const bool is_needed = session.coordination()->has_application;
  std::ranges::replace(managed_handles, session.handle(), 0);
  session.coordination().reset();
  if (is_needed) return;
  (void)session.disconnect();
  remove_session(session.handle());
}

Status manage(MqiSession& session, Coordination coordination) {
  const auto place = std::ranges::find_if(managed_handles, [](MQHCONN each) { return !managed_at(each); });
  if (place == managed_handles.end()) {
    return Error{MQRC_MAX_CONNS_LIMIT_REACHED,
                 fmt::format("this thread has opened {} queue managers. Close one", kMaxManagersOfThread)};
  }
  session.coordination() = std::move(coordination);
  if (session.xa({xa::Verb::kOpen}).result != xa::kOk) {
    session.coordination().reset();
    return Error{MQRC_CONNECTION_BROKEN, "the queue manager refused XA, or has stopped. See its error log"};
  }
  *place = session.handle();
  return {};
}

// `replaced` is a broken session. It stays if this fails, so that its calls go on failing as they did.
Result<std::shared_ptr<MqiSession>> connect_managed(ConnectPlan plan, Coordination coordination,
                                                    MqiSession* replaced) {
  TENACE_ASSIGN(Connected connected, follow_plan(plan));
  auto session = add_session(std::move(plan), std::move(connected.link), Reconnect::kNever);
  if (const Status managed = manage(*session, std::move(coordination)); !managed.ok()) {
    remove_session(session->handle());
    return managed.error();
  }
  if (replaced != nullptr) release_managed(*replaced);
  return session;
}

Result<ConnectPlan> plan_managed(OpenString open) {
  MQCNO cno = {MQCNO_DEFAULT};
  MQCD cd = {MQCD_CLIENT_CONN_DEFAULT};
  MQCSP csp = {MQCSP_DEFAULT};
  cno.Version = MQCNO_VERSION_5;
  cno.Options = MQCNO_RECONNECT_DISABLED;
  if (!open.channel.empty()) {
    set_field(cd.ChannelName, open.channel);
    set_field(cd.ConnectionName, open.connection_name);
    cd.MaxMsgLength = kMaxMessageBytes;
    cno.Options |= MQCNO_CLIENT_BINDING;
    cno.ClientConnPtr = &cd;
  }
  if (!open.user.empty()) {
    csp.AuthenticationType = MQCSP_AUTH_USER_ID_AND_PWD;
    csp.CSPUserIdPtr = open.user.data();
    csp.CSPUserIdLength = static_cast<MQLONG>(open.user.size());
    csp.CSPPasswordPtr = open.password.data();
    csp.CSPPasswordLength = static_cast<MQLONG>(open.password.size());
    cno.SecurityParmsPtr = &csp;
  }
  return plan_connection(open.queue_manager, &cno);
}

Status complete_registry(Registry& registry, const std::string& library_name) {
  if (!library_name.empty()) {
    void* library = dlopen(library_name.c_str(), RTLD_LAZY);
    if (library == nullptr) return Error{MQRC_OPTIONS_ERROR, fmt::format("cannot load AXLIB: {}", dlerror())};
    registry.ax_reg = dlsym(library, "ax_reg");
    registry.ax_unreg = dlsym(library, "ax_unreg");
  }
  if (registry.ax_reg != nullptr && registry.ax_unreg != nullptr) return {};
  return Error{MQRC_OPTIONS_ERROR,
               "MQRMIXASwitchDynamic needs ax_reg and ax_unreg. Name their library in the open string with "
               "AXLIB=, or use MQRMIXASwitch"};
}

// Fails with 2046 if the call itself is wrong.
Status open_manager(const SwitchCall& call) {
  if (call.request.flags != 0 || call.open_string == nullptr)
    return Error{MQRC_OPTIONS_ERROR, "it takes an open string and TMNOFLAGS"};
  TENACE_ASSIGN(const OpenString open,
                parse_open_string({call.open_string, strnlen(call.open_string, kMaxOpenStringBytes + 1)}));
  Coordination coordination{call.manager_id, call.registry};
  if (coordination.registry) TENACE_TRY(complete_registry(*coordination.registry, open.registry_library));

  const auto earlier = managed_under(call.manager_id);
  if (earlier && earlier->is_usable()) return {};
  for (const auto& session : own_sessions()) {
    if (const auto entered = EnteredSession::enter(session->handle());
        !entered.ok() || !is_named(*session, open.queue_manager)) {
      continue;
    }
    if (!session->is_usable()) continue;
    if (session->coordination())
      return Error{MQRC_OPTIONS_ERROR, "this thread has opened that queue manager under another rmid"};
    // The application has connected first. Its branches would be another user's, which recovery does not
    // find.
    const std::optional<Credentials>& login = session->plan().targets.front().credentials;
    if (!open.user.empty() && (!login || login->user != open.user || login->secret != open.password)) {
      return Error{MQRC_ALREADY_CONNECTED,
                   "this thread is connected with another login than the open string's. Call xa_open before "
                   "MQCONN, or give both the same user and password"};
    }
    coordination.has_application = true;
    TENACE_TRY(manage(*session, std::move(coordination)));
    if (earlier) release_managed(*earlier);
    return {};
  }
  TENACE_ASSIGN(ConnectPlan plan, plan_managed(open));
  return connect_managed(std::move(plan), std::move(coordination), earlier.get()).status();
}

}  // namespace

Result<std::shared_ptr<MqiSession>> find_managed_session(const std::string& queue_manager) {
  for (const MQHCONN handle : managed_handles) {
    auto session = managed_at(handle);
    if (!session || !is_named(*session, queue_manager)) continue;
    if (session->is_usable()) return session;
    // On a new connection the rest of the branch could be committed without its start.
    const Coordination& lost = *session->coordination();
    if (lost.branch) return Error{MQRC_CONNECTION_BROKEN};
    return connect_managed(session->plan(), {lost.manager_id, lost.registry}, session.get());
  }
  return std::shared_ptr<MqiSession>();
}

xa::Reply call_switch(const SwitchCall& call) {
  const xa::Request& request = call.request;
  if (request.verb == xa::Verb::kOpen) {
    const Status opened = open_manager(call);
    if (opened.ok()) return {};
    // The transaction manager learns only a number.
    std::fprintf(stderr, "TEN4020E: xa_open of rmid %d failed with reason %d: %s\n", call.manager_id,
                 opened.reason(), printable(opened.error().text).c_str());
    return {opened.reason() == MQRC_OPTIONS_ERROR ? xa::kInvalid : xa::kManagerError};
  }
  const bool closes = request.verb == xa::Verb::kClose;
  const auto session = managed_under(call.manager_id);
  if (!session) return {closes ? xa::kOk : xa::kWrongState};
  const auto entered = EnteredSession::enter(session->handle());
  if (!entered.ok()) return {xa::kWrongState};
  xa::Reply reply = session->xa(request);
  if (!closes || (reply.result != xa::kOk && reply.result != xa::kUnavailable)) return reply;
  release_managed(*session);
  return {};
}

}  // namespace tenace
