#pragma once

#include <functional>
#include <string>
#include <vector>

#include "admin/command.h"
#include "engine/calls.h"
#include "message/pcf.h"

namespace tenace::admin {

// Runs a PCF command as `principal`. `done` runs once, with at least one response.
void run_pcf(const QueueManager& manager, const Principal& principal, const Message& request,
             std::function<void(std::vector<PcfMessage>)> done);

// Serves the command queue, one command at a time. Each runs, and is answered, as the principal that put it.
// A command leaves the queue before it runs, so a crash can lose one but never runs one twice.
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
  void answer(const MQMD& request, Persistence persistence, const std::vector<PcfMessage>& responses);
  void finish_command(const Outcome& outcome, const MQMD& request);
  void abandon(ConnectionId& connection);

  const QueueManager& manager_;
  bool running_ = false;
  ConnectionId reader_ = 0;  // 0 while the queue cannot be read.
  HandleId queue_ = 0;
  ConnectionId replier_ = 0;  // The current command's principal.
};

}  // namespace tenace::admin
