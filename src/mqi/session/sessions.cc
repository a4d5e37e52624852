#include "mqi/session/sessions.h"

#include <pthread.h>

#include <unordered_map>

#include "base/uncancellable.h"
#include "mqi/arguments/message_handle.h"

namespace tenace {
namespace {

struct SessionTable {
  std::mutex mutex;
  std::unordered_map<MQHCONN, std::shared_ptr<MqiSession>> sessions;
  // A parent's. Its threads may have been in the middle of changing them, so a child never destroys them.
  std::vector<std::shared_ptr<MqiSession>> inherited;
  uint32_t last_handle = 0;
  pthread_key_t thread_end{};
};

SessionTable& session_table();

void forget_parents_sessions() {
  SessionTable& table = session_table();
  for (auto& [handle, session] : table.sessions) {
    // An open descriptor here would keep the parent's unit of work alive after the parent had died.
    session->link().forget();
    table.inherited.push_back(std::move(session));
  }
  table.sessions.clear();
  table.mutex.unlock();
}

void end_this_threads_sessions(void* /*key_value*/) {
  const Uncancellable in_destructors;
  for (const auto& session : own_sessions()) {
    (void)session->gate().stop();
    remove_session(session->handle());
  }
}

// Never destroyed: other threads, and atexit handlers, may make calls while the process ends.
SessionTable& session_table() {
  static SessionTable* const table = [] {
    auto* made = new SessionTable;
    pthread_key_create(&made->thread_end, end_this_threads_sessions);
    pthread_atfork([] { session_table().mutex.lock(); }, [] { session_table().mutex.unlock(); },
                   forget_parents_sessions);
    return made;
  }();
  return *table;
}

}  // namespace

std::shared_ptr<MqiSession> add_session(ConnectPlan plan, std::unique_ptr<Link> link, Reconnect reconnect) {
  SessionTable& table = session_table();
  if (plan.sharing == Sharing::kNone) pthread_setspecific(table.thread_end, &table);
  const std::lock_guard lock(table.mutex);
  MQHCONN handle = 0;
  while (handle == 0 || table.sessions.contains(handle))
    handle = static_cast<MQHCONN>(++table.last_handle & INT32_MAX);
  auto session = std::make_shared<MqiSession>(handle, std::move(plan), std::move(link), reconnect);
  table.sessions.emplace(handle, session);
  return session;
}

void remove_session(MQHCONN handle) {
  delete_message_handles_of(handle);
  SessionTable& table = session_table();
  const std::lock_guard lock(table.mutex);
  table.sessions.erase(handle);
}

Result<std::shared_ptr<MqiSession>> find_session(MQHCONN handle) {
  SessionTable& table = session_table();
  const std::lock_guard lock(table.mutex);
  const auto found = table.sessions.find(handle);
  if (found == table.sessions.end()) return Error{MQRC_HCONN_ERROR};
  return found->second;
}

std::vector<std::shared_ptr<MqiSession>> own_sessions() {
  SessionTable& table = session_table();
  const std::lock_guard lock(table.mutex);
  std::vector<std::shared_ptr<MqiSession>> own;
  for (const auto& [handle, session] : table.sessions) {
    if (session->gate().belongs_to_this_thread()) own.push_back(session);
  }
  return own;
}

std::shared_ptr<MqiSession> find_own_session(const std::string& destination) {
  std::shared_ptr<MqiSession> newest;
  for (const auto& session : own_sessions()) {
    if (session->plan().destination != destination) continue;
    if (!newest || session->handle() > newest->handle()) newest = session;
  }
  return newest;
}

Result<EnteredSession> EnteredSession::enter(MQHCONN handle) {
  TENACE_ASSIGN(auto session, find_session(handle));
  TENACE_TRY(session->gate().enter());
  return EnteredSession(std::move(session));
}

}  // namespace tenace
