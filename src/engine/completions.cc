#include "engine/completions.h"

namespace tenace::core {

void Completions::cancel(ConnectionId connection) {
  std::erase_if(pending_, [&](const Pending& pending) { return pending.connection == connection; });
}

void Completions::run_ready() {
  for (size_t left = pending_.size(); left > 0 && ready(); --left) {
    const std::unique_ptr<Call> call = std::move(pending_.front().call);
    pending_.pop_front();
    call->run();
  }
}

void Completions::run_newest(ConnectionId connection) {
  if (empty() || pending_.back().connection != connection || !all_changes_durable()) return;
  const std::unique_ptr<Call> call = std::move(pending_.back().call);
  pending_.pop_back();
  call->run();
}

}  // namespace tenace::core
