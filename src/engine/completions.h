#pragma once

#include <cstdint>
#include <deque>
#include <functional>

#include "engine/calls.h"

namespace tenace::core {

// Callbacks that wait for poll(). Definitions change at once in memory, so a callback also waits for every
// definition change that came before it: nothing that depends on one leaves the process until it is durable.
class Completions {
 public:
  // `connection` is 0 for a callback that belongs to none.
  void add(ConnectionId connection, std::function<void()> callback);
  void cancel(ConnectionId connection);

  void change_started() { ++changes_started_; }
  void change_durable() { ++changes_durable_; }

  bool empty() const { return pending_.empty(); }
  bool ready() const { return !empty() && pending_.front().changes_needed <= changes_durable_; }
  // Runs the callbacks that are ready now, and leaves those that they add.
  void run_ready();

 private:
  struct Pending {
    ConnectionId connection;
    uint64_t changes_needed;
    std::function<void()> callback;
  };

  std::deque<Pending> pending_;
  uint64_t changes_started_ = 0;
  uint64_t changes_durable_ = 0;
};

}  // namespace tenace::core
