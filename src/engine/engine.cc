#include "engine/engine.h"

#include <algorithm>

#include "engine/consume/get_rules.h"
#include "engine/parts.h"
#include "engine/recovery.h"

namespace tenace {
namespace {

// Callbacks can make further calls without end (a channel draining a queue), and sockets need a turn too.
constexpr int kMaxRoundsPerPoll = 256;

template <typename Reply>
Reply reply_of(Result<Reply> result) {
  return result.ok() ? std::move(*result) : Reply{result.error()};
}

QueueStatus status_of(const core::Queue& queue, core::Messages& messages) {
  const core::MessageList::Counts& held = queue.messages.counts();
  QueueStatus status{.name = queue.name,
                     .persistent_depth = held.depth[1],
                     .non_persistent_depth = held.depth[0],
                     .uncommitted = held.uncommitted,
                     .non_persistent_held = held.non_persistent_taken,
                     .input_handles = queue.users.input,
                     .output_handles = queue.users.output,
                     .last_put_wall_ms = queue.statistics.last_put_wall_ms,
                     .last_get_wall_ms = queue.statistics.last_get_wall_ms,
                     .puts = queue.statistics.tally.sum(counts::kPuts),
                     .gets = queue.statistics.tally.sum(counts::kGets),
                     .temporary = queue.temporary,
                     .non_persistent_in_doubt = queue.non_persistent_in_doubt,
                     .bytes = static_cast<uint64_t>(queue.bytes),
                     .queue_time_us = queue.statistics.queue_time_us};
  for (int priority = 0; priority <= core::kMaxPriority; ++priority) {
    const Slot first = queue.messages.first(priority);
    if (first == kNoSlot) continue;
    const int64_t put_ms = int64_t{messages.entry(first).put_wall_seconds} * 1000;
    if (status.oldest_put_wall_ms == 0 || put_ms < status.oldest_put_wall_ms)
      status.oldest_put_wall_ms = put_ms;
  }
  return status;
}

// Makes the history name a connection for the changes of one of its calls.
class CallScope {
 public:
  CallScope(core::Parts& parts, ConnectionId connection, std::string_view verb, int32_t origin = MQEVO_OTHER)
      : parts_(parts), connection_(connection), verb_(verb), origin_(origin), scope_(parts.history, [this] {
          return actor();
        }) {}

 private:
  Actor actor() const {
    const ConnectRequest& caller = (*parts_.connections.find(connection_))->request;
    return {origin_, caller.principal.user, caller.place(), std::string(verb_)};
  }

  core::Parts& parts_;
  const ConnectionId connection_;
  const std::string_view verb_;
  const int32_t origin_;
  core::History::Scope scope_;
};

core::CallMonitor::Subject subject_of(core::Parts& parts, ConnectionId connection, HandleId handle) {
  return core::CallMonitor::Subject::of(parts.connections.find_handle(connection, handle));
}

GetDone reporting_inhibition(core::Parts& parts, ConnectionId connection, HandleId handle, GetDone done) {
  return [&parts, connection, handle, done = std::move(done)](const GetReply& reply) {
    if (reply.outcome.reason == MQRC_GET_INHIBITED) {
      if (const Result<core::Handle*> found = parts.connections.find_handle(connection, handle); found.ok())
        parts.monitor.on_inhibited((*parts.connections.find(connection))->request, **found,
                                   MQRC_GET_INHIBITED);
    }
    if (done) done(reply);
  };
}

}  // namespace

Engine::Engine(Store& store, const Clock& clock, Random& random, Logger& logger)
    : parts_(std::make_unique<core::Parts>(store, clock, random, logger)) {}

Engine::~Engine() = default;

Result<std::vector<RecoveredQueue>> Engine::recover(const std::vector<Object>& initial) {
  return core::recover(*parts_, initial);
}

void Engine::poll() {
  core::Parts& parts = *parts_;
  parts.budget.refill();
  parts.timers.ring_due();
  for (int round = 0; round < kMaxRoundsPerPoll; ++round) {
    parts.consumers.serve();
    if (!parts.completions.ready()) break;
    parts.completions.run_ready();
    if (parts.budget.exhausted()) break;
  }
  // Long jobs have a slice of their own, so that busy clients cannot starve them.
  parts.budget.refill();
  parts.timers.run_tasks();
  parts.queues.collect();
  parts.store.flush();
  parts.budget.refill();
}

int64_t Engine::next_deadline_ms() const {
  if (parts_->completions.ready() || parts_->audiences.has_woken()) return parts_->clock.steady_ms();
  return parts_->timers.next_due_ms();
}

void Engine::quiesce() {
  parts_->guard.quiesce();
  parts_->audiences.wake_all();
}

bool Engine::quiescing() const { return parts_->guard.quiescing(); }

bool Engine::busy() const {
  return !parts_->completions.empty() || parts_->audiences.has_woken() || parts_->timers.has_tasks() ||
         parts_->store.busy();
}

Status Engine::close() {
  TENACE_CHECK(parts_->connections.empty());
  return parts_->store.close(core::messages_to_keep(*parts_));
}

Result<ConnectionId> Engine::connect(ConnectRequest request) {
  return parts_->connections.connect(std::move(request));
}

void Engine::disconnect(ConnectionId connection, Done done) {
  parts_->connections.disconnect(connection, std::move(done));
}

void Engine::abandon(ConnectionId connection) { parts_->connections.abandon(connection); }

void Engine::open(ConnectionId connection, OpenRequest request, std::function<void(OpenReply)> done) {
  if (parts_->catalog.clusters().is_member() && parts_->cluster_waits.must_hold(connection, request))
    return parts_->cluster_waits.hold(connection, [=, this] { open(connection, request, done); });
  const CallScope scope(*parts_, connection, "MQOPEN");
  parts_->completions.answer(connection, std::move(done),
                             reply_of(parts_->object_calls.open(connection, request)));
}

void Engine::close(ConnectionId connection, HandleId handle, int32_t options, Done done) {
  const CallScope scope(*parts_, connection, "MQCLOSE");
  const auto subject = subject_of(*parts_, connection, handle);
  Outcome outcome = parts_->object_calls.close(connection, handle, options);
  parts_->monitor.count(counts::kClose, subject, outcome.failed());
  parts_->completions.answer(connection, std::move(done), std::move(outcome));
}

void Engine::put(ConnectionId connection, HandleId handle, const PutRequest& request, PutDone done) {
  if (parts_->catalog.clusters().is_member() &&
      parts_->cluster_waits.must_hold(connection, handle, request)) {
    return parts_->cluster_waits.hold(
        connection, request, [=, this](const PutRequest& kept) { put(connection, handle, kept, done); });
  }
  parts_->put_calls.put(connection, handle, request, std::move(done));
}

void Engine::put1(ConnectionId connection, OpenRequest target, const PutRequest& request, PutDone done) {
  if (parts_->catalog.clusters().is_member() &&
      parts_->cluster_waits.must_hold(connection, target, request)) {
    return parts_->cluster_waits.hold(
        connection, request, [=, this](const PutRequest& kept) { put1(connection, target, kept, done); });
  }
  parts_->put_calls.put1(connection, std::move(target), request, std::move(done));
}

void Engine::get(ConnectionId connection, HandleId handle, GetRequest request, GetDone done) {
  const Result<core::Handle*> found = parts_->connections.find_handle(connection, handle);
  const Status allowed = found.ok() ? core::check_get_options((*found)->options, request) : found.error();
  if (!allowed.ok()) return parts_->completions.answer(connection, std::move(done), GetReply{allowed});
  TENACE_CHECK((*found)->reader != nullptr);
  if (request.credit > 1) (*found)->reads_ahead = true;
  if (parts_->monitor.reports_inhibition())
    done = reporting_inhibition(*parts_, connection, handle, std::move(done));
  parts_->consumers.get(*(*found)->reader, std::move(request), std::move(done));
}

void Engine::cancel_get(ConnectionId connection, HandleId handle) {
  const Result<core::Handle*> found = parts_->connections.find_handle(connection, handle);
  if (found.ok() && (*found)->reader) parts_->consumers.cancel(*(*found)->reader);
}

void Engine::release_held(ConnectionId connection, bool commit, Done done) {
  parts_->connections.release_held(connection, commit, std::move(done));
}

void Engine::commit(ConnectionId connection, Done done) {
  parts_->connections.commit(connection, std::move(done));
}

void Engine::backout(ConnectionId connection, Done done) {
  parts_->connections.back_out(connection, std::move(done));
}

void Engine::inquire(ConnectionId connection, HandleId handle, std::vector<int32_t> selectors,
                     std::function<void(InquireReply)> done) {
  InquireReply reply = reply_of(parts_->attribute_calls.inquire(connection, handle, selectors));
  parts_->monitor.count(counts::kInquire, subject_of(*parts_, connection, handle), reply.outcome.failed());
  parts_->completions.answer(connection, std::move(done), std::move(reply));
}

void Engine::set(ConnectionId connection, HandleId handle, Attributes attributes, Done done) {
  const CallScope scope(*parts_, connection, "MQSET", MQEVO_MQSET);
  Outcome outcome = parts_->attribute_calls.set(connection, handle, attributes);
  parts_->monitor.count(counts::kSet, subject_of(*parts_, connection, handle), outcome.failed());
  parts_->completions.answer(connection, std::move(done), std::move(outcome));
}

void Engine::subscribe(ConnectionId connection, SubscribeRequest request,
                       std::function<void(SubscribeReply)> done) {
  const CallScope scope(*parts_, connection, "MQSUB", MQEVO_MQSUB);
  parts_->subscribe_calls.subscribe(connection, request, std::move(done));
}

void Engine::request_retained(ConnectionId connection, HandleId subscription, int32_t options,
                              std::function<void(RetainedReply)> done) {
  parts_->subscribe_calls.request_retained(connection, subscription, options, std::move(done));
}

void Engine::xa(ConnectionId connection, const xa::Request& request, std::function<void(xa::Reply)> done) {
  parts_->xa_calls.call(connection, request, std::move(done));
}

std::vector<BranchStatus> Engine::branches(WhichBranches which) const {
  std::vector<BranchStatus> statuses;
  for (const auto& [xid, branch] : parts_->branches.all()) {
    if (which == WhichBranches::kAll || branch.status.state != BranchState::kActive)
      statuses.push_back(parts_->branches.status_of(branch));
  }
  return statuses;
}

Status Engine::resolve_branch(const std::string& number, Resolution resolution, std::string_view cause) {
  return parts_->xa_calls.resolve(number, resolution, cause);
}

const std::map<std::string, std::string>& Engine::channel_state() const {
  return parts_->channel_calls.state();
}

void Engine::save_channel_state(ChannelChange change, Done done) {
  parts_->channel_calls.save(std::move(change), std::move(done));
}

void Engine::commit(ConnectionId connection, ChannelChange change, Done done) {
  parts_->channel_calls.commit(connection, std::move(change), std::move(done));
}

void Engine::prepare(ConnectionId connection, const std::string& name, ChannelChange change, Done done) {
  parts_->channel_calls.prepare(connection, name, std::move(change), std::move(done));
}

void Engine::resolve(const std::string& name, bool commit, ChannelChange change, Done done) {
  parts_->channel_calls.resolve(name, commit, std::move(change), std::move(done));
}

std::optional<size_t> Engine::in_doubt(const std::string& name) const {
  const core::UnitOfWork* work = parts_->work.find_prepared(name);
  return work != nullptr ? std::optional(work->gets.size()) : std::nullopt;
}

void Engine::on_channel_trigger(std::function<void(const std::string& queue)> observer) {
  parts_->triggers.set_channel_starter(std::move(observer));
}

const Catalog& Engine::catalog() const { return parts_->catalog; }

Status Engine::authorize(const Principal& principal, ObjectType type, std::string_view name,
                         uint32_t rights) {
  Status status = parts_->guard.require(principal, {type, name, rights});
  parts_->completions.count(status);
  return status;
}

Status Engine::define(Object object) { return parts_->admin_calls.define(std::move(object)); }

Status Engine::remove(ObjectType type, const std::string& name, bool purge, std::string_view cause) {
  return parts_->admin_calls.remove(type, name, purge, cause);
}

Status Engine::clear_queue(const std::string& name, std::string_view cause) {
  return parts_->admin_calls.clear_queue(name, cause);
}

bool Engine::clear_retained(std::string_view topic_string, std::string_view cause) {
  return parts_->retained.clear(topic_string, cause);
}

bool Engine::has_retained(std::string_view topic_string) {
  return parts_->retained.current(topic_string).has_value();
}

std::optional<std::string> Engine::retained_topic_after(std::string_view topic_string) const {
  return parts_->retained.next_topic(topic_string, false);
}

bool Engine::is_open(const std::string& queue) const {
  const Object* object = parts_->catalog.find(ObjectType::kQueue, queue);
  return object != nullptr && parts_->handles.uses(*object);
}

void Engine::when_durable(std::function<void()> done) {
  parts_->store.commit({}, [this, done = std::move(done)] { parts_->completions.add(0, done); });
}

void Engine::on_catalog_change(std::function<void(ObjectType, const std::string& name)> observer) {
  parts_->definitions.add_listener(std::move(observer));
}

std::optional<QueueStatus> Engine::queue_status(const std::string& name) const {
  const core::Queue* queue = parts_->queues.find(name);
  return queue != nullptr ? std::optional(status_of(*queue, parts_->messages)) : std::nullopt;
}

std::vector<QueueStatus> Engine::queue_statuses(WhichQueues which, std::string_view after,
                                                size_t most) const {
  std::vector<QueueStatus> statuses;
  if (which == WhichQueues::kOccupied) {
    for (const core::Queue* queue : parts_->queues.occupied(after, most))
      statuses.push_back(status_of(*queue, parts_->messages));
  } else {
    const core::Queues::ByName& all = parts_->queues.by_name();
    for (auto next = all.upper_bound(after); next != all.end() && statuses.size() < most; ++next)
      statuses.push_back(status_of(*next->second, parts_->messages));
  }
  return statuses;
}

std::vector<ConnectionStatus> Engine::connections() const { return parts_->connections.statuses(); }

std::optional<SubscriptionStatus> Engine::subscription_status(const std::string& name) const {
  const core::Subscription* subscription = parts_->subscriptions.find(name);
  return subscription != nullptr ? std::optional(subscription->status) : std::nullopt;
}

size_t Engine::connection_count() const { return parts_->connections.count(); }

size_t Engine::application_connection_count() const { return parts_->connections.application_count(); }

bool Engine::stop_connection(ConnectionId connection) { return parts_->connections.stop(connection); }

const Counters& Engine::counters() const { return parts_->counters; }

void Engine::count_failure(Reason reason) { ++parts_->counters.failed_calls[reason]; }

}  // namespace tenace
