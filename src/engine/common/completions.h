#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <tuple>
#include <type_traits>
#include <unordered_map>
#include <unordered_set>

#include "engine/calls.h"
#include "engine/status.h"

namespace tenace::core {

// Callbacks that wait for poll(). Definitions change at once in memory, so a callback also waits for every
// definition change that came before it: nothing that depends on one leaves the process until it is durable.
class Completions {
 public:
  explicit Completions(Counters& counters) : counters_(counters) {}

  // `connection` is 0 for a callback that belongs to none. The arguments are moved to the callback.
  template <typename Callback, typename... Arguments>
  void add(ConnectionId connection, Callback callback, Arguments&&... arguments) {
    using Made = CallWith<Callback, std::remove_cvref_t<Arguments>...>;
    pending_.push_back({connection, changes_started_,
                        std::make_unique<Made>(std::move(callback), std::forward<Arguments>(arguments)...)});
  }

  // Counts a failure, and queues `done(reply)`. `Reply` is an Outcome or has one.
  template <typename Reply>
  void answer(ConnectionId connection, std::function<void(Reply)> done, std::remove_cvref_t<Reply>&& reply) {
    if constexpr (std::is_same_v<Reply, Outcome>) {
      count(reply);
    } else {
      count(reply.outcome);
    }
    if (done) add(connection, std::move(done), std::move(reply));
  }

  // The same, for a call that had to wait: its connection may have been dismissed since.
  template <typename Reply>
  void answer_late(ConnectionId connection, std::function<void(Reply)> done,
                   std::remove_cvref_t<Reply>&& reply) {
    if (is_admitted(connection)) answer(connection, std::move(done), std::move(reply));
  }

  // A function that answers the call with success.
  std::function<void()> succeed_later(ConnectionId connection, Done done);

  void count(const Outcome& outcome) {
    if (outcome.failed()) ++counters_.failed_calls[outcome.reason];
  }

  bool is_admitted(ConnectionId connection) const {
    return connection == 0 || admitted_.contains(connection);
  }
  void admit(ConnectionId connection) { admitted_.insert(connection); }
  // Its callbacks that are queued still run.
  void admit_no_more(ConnectionId connection) { admitted_.erase(connection); }
  // The connection's callbacks that are queued now never run, and it gets no late answer.
  void dismiss(ConnectionId connection);

  void change_started() { ++changes_started_; }
  void change_durable();
  bool all_changes_durable() const { return changes_durable_ == changes_started_; }

  bool empty() const { return pending_.empty(); }
  bool ready() const { return !empty() && pending_.front().changes_needed <= changes_durable_; }
  // Runs the callbacks that are ready now, and leaves those that they add.
  void run_ready();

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

  Counters& counters_;
  std::deque<Pending> pending_;
  uint64_t taken_ = 0;  // How many have left pending_, which numbers those in it.
  std::unordered_set<ConnectionId> admitted_;
  std::unordered_map<ConnectionId, uint64_t> void_below_;  // By those numbers.
  uint64_t last_void_below_ = 0;
  uint64_t changes_started_ = 0;
  uint64_t changes_durable_ = 0;
};

}  // namespace tenace::core
