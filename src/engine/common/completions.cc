#include "engine/common/completions.h"

namespace tenace::core {

std::function<void()> Completions::succeed_later(ConnectionId connection, Done done) {
  return [this, connection, done = std::move(done)] { answer_late(connection, done, Outcome()); };
}

void Completions::dismiss(ConnectionId connection) {
  admitted_.erase(connection);
  if (connection != 0 && !empty()) void_below_[connection] = last_void_below_ = taken_ + pending_.size();
}

void Completions::change_durable() {
  TENACE_CHECK(changes_durable_ < changes_started_);
  ++changes_durable_;
}

void Completions::run_ready() {
  for (size_t left = pending_.size(); left > 0 && ready(); --left) {
    const Pending next = std::move(pending_.front());
    pending_.pop_front();
    bool is_void = false;
    if (taken_ < last_void_below_) {
      const auto dismissed = void_below_.find(next.connection);
      is_void = dismissed != void_below_.end() && taken_ < dismissed->second;
    }
    if (++taken_ == last_void_below_) void_below_ = {};
    if (!is_void) next.call->run();
  }
}

}  // namespace tenace::core
