#pragma once

#include <memory>

#include "mqi/session/session.h"

// The connections of this process. A child of fork() starts with none, and a connection that is not shared
// ends with its thread.
namespace tenace {

std::shared_ptr<MqiSession> add_session(ConnectPlan plan, std::unique_ptr<Link> link, Reconnect reconnect);
void remove_session(MQHCONN handle);
Result<std::shared_ptr<MqiSession>> find_session(MQHCONN handle);
// This thread's unshared connections.
std::vector<std::shared_ptr<MqiSession>> own_sessions();
// This thread's unshared connection to that destination, if it has one.
std::shared_ptr<MqiSession> find_own_session(const std::string& destination);

// A session whose gate this thread has entered.
class EnteredSession {
 public:
  static Result<EnteredSession> enter(MQHCONN handle);

  EnteredSession(EnteredSession&&) = default;
  EnteredSession& operator=(EnteredSession&&) = delete;
  ~EnteredSession() {
    if (session_) session_->gate().leave();
  }

  MqiSession& operator*() const { return *session_; }
  MqiSession* operator->() const { return session_.get(); }

 private:
  explicit EnteredSession(std::shared_ptr<MqiSession> session) : session_(std::move(session)) {}

  std::shared_ptr<MqiSession> session_;
};

}  // namespace tenace
