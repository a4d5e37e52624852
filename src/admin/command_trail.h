#pragma once

#include <functional>
#include <string>

#include "admin/command.h"
#include "engine/event.h"
#include "engine/history_entry.h"

// What a command leaves behind: its entry in the history, and its events.
namespace tenace::admin {

inline constexpr size_t kMaxRecordedCommandBytes = 1024;

// Whether it only reads. Reset Queue Statistics counts as such, since monitors poll with it.
bool is_inquiry(const CommandSpec& spec);
// As MQSC, whichever way it came, and without passwords.
std::string command_text(const Command& command);

Actor actor_for(const Principal& principal, std::string command);
// The parameters that say who caused a configuration or command event.
void add_actor(Event& event, const Catalog& catalog, const Actor& actor);

class CommandTrail {
 public:
  // `command` must outlast it.
  CommandTrail(Engine& engine, const Principal& principal, const Command& command);

  // The changes that `work` makes are the command's.
  void run(const std::function<void()>& work);
  // Once. A command that succeeded and changed no definition gets an entry of its own.
  void finish(Reason outcome);

 private:
  Engine& engine_;
  const Command& command_;
  const Actor actor_;
  const int32_t command_events_;  // CMDEV before the command.
  bool recorded_ = false;
};

}  // namespace tenace::admin
