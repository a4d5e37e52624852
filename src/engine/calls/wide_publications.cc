#include "engine/calls/wide_publications.h"

#include <optional>
#include <utility>

namespace tenace::core {

void WidePublications::add(Put put) {
  puts_.push_back(std::move(put));
  if (puts_.size() > 1) return;
  timers_.start([this] {
    while (!puts_.empty() && go_on(puts_.front())) puts_.pop_front();
    return puts_.empty();
  });
}

bool WidePublications::go_on(Put& put) {
  const Result<Connection*> connection = connections_.find(put.connection);
  if (put.syncpoint && !connection.ok()) return true;
  if (!put.syncpoint && own_work_ == nullptr) own_work_ = &work_.begin();
  UnitOfWork& work = put.syncpoint ? work_.current((*connection)->owner) : *own_work_;
  std::optional<Outcome> outcome = publisher_.go_on(*put.fanout, work);
  if (!outcome) return false;

  if (outcome->failed() && put.failure_dooms_work) work.doomed = true;
  // A failure has left its own work empty.
  UnitOfWork* ending = put.syncpoint ? nullptr : work_.commit(*std::exchange(own_work_, nullptr));
  put.done(std::move(*outcome), ending);
  return true;
}

}  // namespace tenace::core
