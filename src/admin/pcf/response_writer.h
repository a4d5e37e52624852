#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "admin/command.h"
#include "admin/pcf/pcf_syntax.h"
#include "engine/calls.h"
#include "message/dead_letter.h"

namespace tenace::admin {

// How long responses wait for their reader to make room.
inline constexpr int64_t kResponsePatienceMs = 5000;

// Puts the responses to one command, as its principal, a few at a time and as fast as the reply queue has
// room. It keeps the queue's last place for the last response. So a set that cannot be put whole still ends,
// with a response that gives the reason.
class ResponseWriter {
 public:
  // It takes `connection` over. `on_end` runs once, never inside a call of this class, and may destroy it.
  ResponseWriter(const QueueManager& manager, ConnectionId connection, const Message& request,
                 PcfResponses responses, std::function<void()> on_end);
  ~ResponseWriter();

 private:
  int64_t room() const;
  void put_next();
  void put_batch(size_t count);
  void end_batch(size_t count, const Outcome& outcome);
  void give_up(const Outcome& cause);
  void end();

  const QueueManager& manager_;
  const ConnectionId connection_;
  const MQMD request_;
  const std::string put_by_;
  const OpenRequest target_;
  MQMD md_;  // Of each response.
  PcfResponses responses_;
  size_t written_ = 0;
  int64_t last_progress_ms_;
  std::function<void()> on_end_;
  const std::unique_ptr<Alarm> alarm_;
};

// Puts a message that the command server cannot deal with on the dead-letter queue, outside syncpoint, unless
// it says MQRO_DISCARD_MSG. It logs which it was. `put_by` is of the command.
void set_aside(const QueueManager& manager, DeadLetter letter, const std::string& put_by);

ConnectRequest command_server_as(Principal principal);

}  // namespace tenace::admin
