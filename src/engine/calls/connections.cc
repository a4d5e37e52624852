#include "engine/calls/connections.h"

#include <algorithm>

namespace tenace::core {

Result<Connection*> Connections::find(ConnectionId id) {
  const auto found = open_.find(id);
  if (found != open_.end()) return &found->second;
  return Error{MQRC_CONNECTION_BROKEN, "the connection has ended"};
}

Result<Handle*> Connections::find_handle(ConnectionId id, HandleId handle) {
  TENACE_ASSIGN(Connection* const connection, find(id));
  return connection->find(handle);
}

Result<ConnectionId> Connections::connect(ConnectRequest request) {
  Status admitted = guard_.check_not_quiescing(!request.internal);
  if (admitted.ok())
    admitted = guard_.require(request.principal, {ObjectType::kQueueManager, catalog_.name(), kConnectRight});
  completions_.count(admitted);
  monitor_.on_connect(request, admitted);
  TENACE_TRY(admitted);

  const ConnectionId id = ++last_id_;
  Connection& connection = open_[id];
  connection.id = id;
  connection.owner = {.connection = id, .unlimited = request.internal};
  if (!request.internal) ++applications_;
  connection.request = std::move(request);
  completions_.admit(id);
  return id;
}

Connection& Connections::begin_ending(Connection& connection, counts::Disconnection how) {
  monitor_.on_disconnect(how);
  // The node moves, so what refers to the connection stays valid.
  ending_.insert(open_.extract(connection.id));
  if (!connection.request.internal) --applications_;
  for (auto& [id, handle] : connection.handles) {
    if (handle.reader) consumers_.fail_all(*handle.reader, {MQRC_HOBJ_ERROR, "the connection ended"});
  }
  if (UnitOfWork* held = std::exchange(connection.owner.held, nullptr)) work_.back_out(*held);
  branches_.leave(connection.owner);
  return connection;
}

void Connections::finish_ending(Connection& connection, std::function<void()> then) {
  const auto close_some = [this, &connection, then = std::move(then)] {
    while (!connection.handles.empty()) {
      if (budget_.exhausted()) return false;
      budget_.spend_on_definition();
      handles_.close(connection, connection.handles.begin()->second);
    }
    TENACE_CHECK(connection.owner.current == nullptr && connection.owner.held == nullptr);
    ending_.erase(ConnectionId{connection.id});
    if (then) then();
    return true;
  };
  budget_.allow_call();
  if (!close_some()) timers_.start(close_some);
}

void Connections::commit_work(Connection& connection, std::function<void(Outcome)> then) {
  UnitOfWork& work = work_.detach(connection.owner);
  const bool doomed = work.doomed;
  WorkTable::then(doomed ? work_.back_out(work) : work_.commit(work), [doomed, then = std::move(then)] {
    then(doomed ? Outcome::warning(MQRC_BACKED_OUT) : Outcome());
  });
}

void Connections::disconnect(ConnectionId id, Done done) {
  const Result<Connection*> found = find(id);
  if (!found.ok()) return completions_.answer(id, std::move(done), Outcome(found.error()));
  struct Ending {
    Done done;
    Outcome outcome;
    int parts = 2;  // The commit and the handles.
  };
  const auto ending = std::make_shared<Ending>(Ending{std::move(done)});
  const auto finish_part = [this, id, ending] {
    if (--ending->parts > 0) return;
    completions_.answer_late(id, std::move(ending->done), std::move(ending->outcome));
    completions_.admit_no_more(id);
  };
  Connection& connection = begin_ending(**found, counts::kByCall);
  commit_work(connection, [ending, finish_part](Outcome outcome) {
    ending->outcome = std::move(outcome);
    finish_part();
  });
  finish_ending(connection, finish_part);
}

void Connections::abandon(ConnectionId id, counts::Disconnection how) {
  if (const Result<Connection*> found = find(id); found.ok()) {
    Connection& connection = begin_ending(**found, how);
    if (connection.owner.current != nullptr) work_.back_out(work_.detach(connection.owner));
    finish_ending(connection, {});
  }
  completions_.dismiss(id);
}

bool Connections::stop(ConnectionId id) {
  const Result<Connection*> found = find(id);
  if (!found.ok()) return false;
  std::function<void()> on_ended = std::move((*found)->request.on_ended);
  abandon(id, counts::kByOperator);
  if (on_ended) completions_.add(id, std::move(on_ended));
  return true;
}

Result<Connection*> Connections::find_to_end_work(ConnectionId id) {
  Result<Connection*> found = find(id);
  if (!found.ok() || !(*found)->owner.is_in_branch) return found;
  return Error{MQRC_ENVIRONMENT_ERROR,
               "the connection is in an XA transaction, which only its transaction manager ends"};
}

void Connections::commit(ConnectionId id, Done done) {
  const Result<Connection*> found = find_to_end_work(id);
  const UnitOfWork* work = found.ok() ? (*found)->owner.current : nullptr;
  monitor_.count(found.ok() && (work == nullptr || !work->doomed) ? counts::kCommits
                                                                  : counts::kFailedCommits);
  if (!found.ok()) return completions_.answer(id, std::move(done), Outcome(found.error()));
  commit_work(**found, [this, id, done = std::move(done)](Outcome outcome) mutable {
    completions_.answer_late(id, std::move(done), std::move(outcome));
  });
}

void Connections::back_out(ConnectionId id, Done done) {
  const Result<Connection*> found = find_to_end_work(id);
  if (!found.ok()) return completions_.answer(id, std::move(done), Outcome(found.error()));
  monitor_.count(counts::kBackouts);
  WorkTable::then(work_.back_out(work_.detach((*found)->owner)),
                  completions_.succeed_later(id, std::move(done)));
}

void Connections::release_held(ConnectionId id, bool commit, Done done) {
  const Result<Connection*> found = find(id);
  if (!found.ok()) return completions_.answer(id, std::move(done), Outcome(found.error()));
  UnitOfWork* work = std::exchange((*found)->owner.held, nullptr);
  if (work != nullptr) work = commit ? work_.commit(*work) : work_.back_out(*work);
  WorkTable::then(work, completions_.succeed_later(id, std::move(done)));
}

std::vector<ConnectionStatus> Connections::statuses() const {
  std::vector<ConnectionStatus> statuses;
  for (const auto& [id, connection] : open_) {
    const UnitOfWork* work = connection.owner.current;
    ConnectionStatus& status =
        statuses.emplace_back(ConnectionStatus{id, connection.request, work != nullptr ? work->size() : 0});
    status.work_started_wall_ms = connection.owner.started_wall_ms;
    const std::vector<const Branch*> branches = branches_.of(id);
    const auto newest = std::ranges::max_element(branches, {}, [&](const Branch* branch) {
      return std::pair(branch->work == work, branch->status.started_wall_ms);
    });
    if (newest != branches.end()) status.branch = branches_.status_of(**newest);
    for (const auto& [handle_id, handle] : connection.handles) {
      const Queue* queue = handle.route.queue();
      status.handles.push_back(
          {handle_id, handle.object_type, handle.name(), queue != nullptr ? queue->name : "", handle.options,
           handle.reader && !handle.reader->consumers.empty(), handle.reads_ahead,
           handle.route.route().topic_string, handle.subscription.name, handle.publications});
    }
  }
  return statuses;
}

}  // namespace tenace::core
