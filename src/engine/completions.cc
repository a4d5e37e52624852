#include "engine/completions.h"

namespace tenace::core {

void Completions::add(ConnectionId connection, std::function<void()> callback) {
  pending_.push_back({connection, changes_started_, std::move(callback)});
}

void Completions::cancel(ConnectionId connection) {
  std::erase_if(pending_, [&](const Pending& pending) { return pending.connection == connection; });
}

void Completions::run_ready() {
  for (size_t left = pending_.size(); left > 0 && ready(); --left) {
    const std::function<void()> callback = std::move(pending_.front().callback);
    pending_.pop_front();
    callback();
  }
}

}  // namespace tenace::core
