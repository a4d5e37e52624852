#pragma once

#include <sys/types.h>

#include <string>

#include "base/home.h"
#include "net/socket.h"

namespace tenace {

// It marks the processes that were started under a private home, whose path is its value.
inline constexpr char kPrivateRunVariable[] = "TENACE_RUN";

// A TENACE_HOME that lasts as long as this process. A janitor process then ends every queue manager in it and
// every marked process, and removes it, however this one has ended. What a killed janitor leaves, the next
// one removes.
class PrivateHome {
 public:
  // Makes it in $TMPDIR, and sets TENACE_HOME and the mark. The process must have no other thread.
  static Result<PrivateHome> create();
  PrivateHome(PrivateHome&& other) noexcept;
  PrivateHome& operator=(PrivateHome&&) = delete;
  // Returns when all is gone.
  ~PrivateHome();

  // A child that runs no other program must call this, or it would keep the home alive.
  void let_go();

 private:
  PrivateHome(SocketHandle lifeline, pid_t janitor) : lifeline_(std::move(lifeline)), janitor_(janitor) {}

  SocketHandle lifeline_;
  pid_t janitor_;
};

// Sends the signal to the queue manager, if it runs, and returns when it has ended.
Status end_queue_manager(const QueueManagerPaths& paths, int signal);

}  // namespace tenace
