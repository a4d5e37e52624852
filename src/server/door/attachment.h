#pragma once

#include <string>

#include "engine/calls.h"
#include "server/door/door_budget.h"

namespace tenace {

class Engine;

// One application's connection to the engine, with the place that it takes in the doors' budget.
class Attachment {
 public:
  Attachment(Engine& engine, DoorBudget& budget) : engine_(engine), budget_(budget) {}

  // The caller has reserved a place. A failure gives it back.
  Status connect(ConnectRequest request);
  // The engine has ended the connection.
  void forget();
  // Backs out and ends it.
  void abandon();

  bool connected() const { return id_ != 0; }
  ConnectionId id() const { return id_; }
  Engine& engine() const { return engine_; }
  // The name by which the client and DISPLAY CONN know it.
  std::string identifier() const;
  const std::string& application() const { return application_; }
  const std::string& user() const { return user_; }

 private:
  Engine& engine_;
  DoorBudget& budget_;
  ConnectionId id_ = 0;
  std::string application_;
  std::string user_;
};

}  // namespace tenace
