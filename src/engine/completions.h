#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <tuple>

#include "engine/calls.h"

namespace tenace::core {

// Callbacks that wait for poll(). Definitions change at once in memory, so a callback also waits for every
// definition change that came before it: nothing that depends on one leaves the process until it is durable.
class Completions {
 public:
  // `connection` is 0 for a callback that belongs to none. The arguments are moved to the callback.
  template <typename Callback, typename... Arguments>
  void add(ConnectionId connection, Callback callback, Arguments&&... arguments) {
    using Made = CallWith<Callback, std::remove_cvref_t<Arguments>...>;
    pending_.push_back({connection, changes_started_,
                        std::make_unique<Made>(std::move(callback), std::forward<Arguments>(arguments)...)});
  }
  void cancel(ConnectionId connection);

  void change_started() { ++changes_started_; }
  void change_durable() { ++changes_durable_; }

  bool all_changes_durable() const { return changes_durable_ == changes_started_; }

  bool empty() const { return pending_.empty(); }
  bool ready() const { return !empty() && pending_.front().changes_needed <= changes_durable_; }
  // Runs the callbacks that are ready now, and leaves those that they add.
  void run_ready();
  // Runs the callback that was added last, if it is this connection's and ready.
  void run_newest(ConnectionId connection);

 private:
  // A lambda in a std::function would move each large reply twice.
  struct Call {
    virtual ~Call() = default;
    virtual void run() = 0;
  };
  template <typename Callback, typename... Arguments>
  struct CallWith final : Call {
    explicit CallWith(Callback callback, Arguments&&... arguments)
        : callback(std::move(callback)), arguments(std::move(arguments)...) {}
    void run() override { std::apply(callback, std::move(arguments)); }

    Callback callback;
    std::tuple<Arguments...> arguments;
  };

  struct Pending {
    ConnectionId connection;
    uint64_t changes_needed;
    std::unique_ptr<Call> call;
  };

  std::deque<Pending> pending_;
  uint64_t changes_started_ = 0;
  uint64_t changes_durable_ = 0;
};

}  // namespace tenace::core
