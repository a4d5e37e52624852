#pragma once

#include <list>

#include "admin/command.h"
#include "admin/pcf/response_writer.h"
#include "engine/calls.h"

namespace tenace::admin {

// While this many commands wait for room on their reply queues, no other is started.
inline constexpr size_t kMaxUnfinishedAnswers = 4;

// Serves the command queue, one command at a time. Each runs, and is answered, as the principal that put it.
// A command's get is committed just ahead of its change, and shares its sync, so it never runs twice.
class CommandServer {
 public:
  // It must outlast the engine's last poll().
  explicit CommandServer(const QueueManager& manager) : manager_(manager) {}

  void start();
  // Ends its connections. A command that is under way gets no answer.
  void stop();

 private:
  void open_queue();
  void await_command();
  void pause(const Outcome& why);
  void serve(const Message& request);
  void answer(const Message& request, PcfResponses responses);
  void abandon(ConnectionId& connection);

  const QueueManager& manager_;
  bool running_ = false;
  ConnectionId reader_ = 0;  // 0 while the queue cannot be read.
  HandleId queue_ = 0;
  ConnectionId replier_ = 0;  // The current command's principal.
  std::list<std::unique_ptr<ResponseWriter>> writers_;
};

}  // namespace tenace::admin
