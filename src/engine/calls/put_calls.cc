#include "engine/calls/put_calls.h"

#include <fmt/core.h>

#include "auth/recorded_principal.h"
#include "engine/calls/group_rules.h"
#include "engine/calls/open_rules.h"
#include "engine/calls/put_rules.h"
#include "engine/produce/cluster_address.h"

namespace tenace::core {
namespace {

void count_put(decltype(Counters::defaulted_puts)& counts, const std::string& caller, const Route& route) {
  std::pair key(caller, route.first().name());
  if (counts.size() >= kMaxDefaultedPutKeys && !counts.contains(key)) key = {"*", "*"};
  ++counts[key];
}

// The whole principal is kept only if the queue manager may act on the message later, with its sender's
// rights.
std::string put_by(const Connection& connection, const Principal& caller, const Route& route,
                   const PutRequest& request) {
  if (!route.remote && route.queue == kCommandQueue) {
    Principal commander = request.originator.value_or(caller);
    commander.place = connection.request.place();
    return record_principal(commander);
  }
  if (request.originator) return record_principal(*request.originator);
  const bool acts_later = request.md.Report != MQRO_NONE || request.delay_ms > 0 ||
                          !route.topic_string.empty() ||
                          bytes_of(request.md.Format) == MQFMT_DEAD_LETTER_HEADER;
  return acts_later ? record_principal(caller) : caller.user;
}

// Nobody hears of an asynchronous put's failure in time, so a persistent one spoils its unit of work.
bool failure_dooms_work(Handle* handle, const PutRequest& request) {
  constexpr int32_t kUnheard = MQPMO_SYNCPOINT | MQPMO_ASYNC_RESPONSE;
  if ((request.options & kUnheard) != kUnheard || request.md.Persistence == MQPER_NOT_PERSISTENT)
    return false;
  if (handle == nullptr || (handle->options & MQOO_OUTPUT) == 0 || !handle->route.refresh().ok()) return true;
  const Result<ResolvedPersistence> persistence =
      decide_persistence(handle->route.route(), request.md.Persistence);
  return !persistence.ok() || persistence->persistent();
}

void take_place(MQMD& to, const MQMD& from) {
  set_id(to.GroupId, to_id(from.GroupId));
  to.MsgSeqNumber = from.MsgSeqNumber;
  to.Offset = from.Offset;
  to.OriginalLength = from.OriginalLength;
}

}  // namespace

void PutCalls::put(ConnectionId id, HandleId handle_id, const PutRequest& request, PutDone&& done) {
  const Result<Connection*> connection = connections_.find(id);
  if (!connection.ok())
    return completions_.answer(id, std::move(done), PutReply{connection.error(), request.md});
  Progress progress{{{}, request.md}};
  put_through(**connection, (*connection)->find(handle_id), request, progress);
  conclude(id, request, progress, std::move(done));
}

void PutCalls::publish_forwarded(ConnectionId id, const PutRequest& request, PutDone&& done) {
  Result<std::string> topic_string = forwarded_topic(catalog_, request.md, request.body);
  if (!topic_string.ok())
    return completions_.answer(id, std::move(done), PutReply{topic_string.error(), request.md});
  PutRequest publication = request;
  publication.options |= MQPMO_SCOPE_QMGR;
  put1(id, {.object_type = MQOT_TOPIC, .topic_string = std::move(*topic_string)}, publication,
       std::move(done));
}

void PutCalls::put1(ConnectionId id, OpenRequest target, const PutRequest& request, PutDone&& done) {
  if (request.decided && target.name == kClusterPublicationQueue && target.queue_manager == catalog_.name())
    return publish_forwarded(id, request, std::move(done));
  const Result<Connection*> connection = connections_.find(id);
  if (!connection.ok())
    return completions_.answer(id, std::move(done), PutReply{connection.error(), request.md});
  const Result<Handle*> handle = open_for_put1(**connection, std::move(target), request);
  Progress progress{.reply = {{}, request.md}, .is_put1 = true};
  put_through(**connection, handle, request, progress);
  if (handle.ok()) handles_.close(**connection, **handle);
  conclude(id, request, progress, std::move(done));
}

Result<Handle*> PutCalls::open_for_put1(Connection& connection, OpenRequest target,
                                        const PutRequest& request) {
  if ((request.options & MQPMO_LOGICAL_ORDER) != 0) {
    return Error{MQRC_OPTIONS_ERROR, "MQPUT1 keeps no group between calls, so it has no MQPMO_LOGICAL_ORDER"};
  }
  if (target.object_type == MQOT_Q) {
    const Route route = resolve(catalog_, target.name, target.queue_manager);
    if (route.status.ok() && route.last().is_queue(MQQT_MODEL)) {
      return Error{MQRC_Q_TYPE_ERROR, "MQPUT1 cannot put to a model queue. Use MQOPEN"};
    }
  }
  target.options = open_options_for_put1(request.options);
  // A channel must not stand still for one message whose name the repositories have not answered.
  target.may_defer = !request.may_take_turns || request.decided;
  return handles_.open(connection, target);
}

void PutCalls::put_through(Connection& connection, const Result<Handle*>& handle, const PutRequest& request,
                           Progress& progress) {
  PutReply& reply = progress.reply;
  const bool syncpoint = (request.options & MQPMO_SYNCPOINT) != 0;
  UnitOfWork own_work;
  // Without a branch, stage() refuses the put.
  const bool lacks_branch = connection.owner.is_coordinated && connection.owner.current == nullptr;
  UnitOfWork& work = syncpoint && !lacks_branch ? work_.current(connection.owner) : own_work;
  reply.outcome = handle.ok() ? stage(connection, **handle, request, work, progress) : handle.error();
  if (!progress.wide)
    monitor_.on_put(connection.request, handle.ok() ? *handle : nullptr, progress.is_put1, request, reply);
  if (reply.outcome.failed()) {
    TENACE_CHECK(own_work.puts.empty());
    reply.md = request.md;
    if (failure_dooms_work(handle.ok() ? *handle : nullptr, request)) work.doomed = true;
  } else if (progress.wide) {
    progress.failure_dooms_work = failure_dooms_work(*handle, request);
  } else if (!syncpoint) {
    progress.ending = work_.commit(own_work);
  }
}

void PutCalls::conclude(ConnectionId id, const PutRequest& request, Progress& progress, PutDone&& done) {
  if (!progress.wide)
    return answer(id, progress.ending, request.may_answer_at_once, std::move(done),
                  std::move(progress.reply));
  auto then = [this, id, passed = request.md, done = std::move(done), reply = std::move(progress.reply),
               is_put1 = progress.is_put1,
               bytes = request.body.size()](Outcome outcome, UnitOfWork* ending) mutable {
    if (outcome.failed()) reply.md = passed;
    if (outcome.reason != MQRC_NONE) reply.outcome = std::move(outcome);
    monitor_.on_publish(is_put1, bytes, reply);
    answer(id, ending, false, std::move(done), std::move(reply));
  };
  wide_.add({id, std::move(progress.wide), (request.options & MQPMO_SYNCPOINT) != 0,
             progress.failure_dooms_work, std::move(then)});
}

Status PutCalls::admit(const Connection& connection, Handle& handle, const PutRequest& request) {
  TENACE_TRY(check_put_options(handle.options, request.options));
  TENACE_TRY(guard_.check_not_quiescing((request.options & MQPMO_FAIL_IF_QUIESCING) != 0));
  const bool names_its_group = (request.options & MQPMO_LOGICAL_ORDER) == 0;
  TENACE_TRY(handle.route.chooses() ? handle.route.choose_again(names_its_group ? group_of(request.md) : "")
                                    : handle.route.refresh());
  const Route& route = handle.route.route();
  if (!route.topic_string.empty()) TENACE_TRY(check_publication(request));
  if (request.originator && request.originator_needs_authority)
    TENACE_TRY(guard_.require_on_route(*request.originator, kPutRight, route));
  return (request.options & MQPMO_SYNCPOINT) != 0 ? work_.check_room(connection.owner) : Status();
}

Result<ResolvedPersistence> PutCalls::persistence_for(const Connection& connection, const Handle& handle,
                                                      const PutRequest& request) {
  const Route& route = handle.route.route();
  TENACE_ASSIGN(ResolvedPersistence persistence,
                request.decided ? *request.decided : decide_persistence(route, request.md.Persistence));
  if (const Status allowed = check_required_persistence(route, persistence); !allowed.ok()) {
    log_.note("TEN2002", fmt::format("A put to {} by {} was refused with 2047: {}", handle.name(),
                                     connection.describe(), allowed.error().text));
    return allowed.error();
  }
  return persistence;
}

Outcome PutCalls::stage(Connection& connection, Handle& handle, const PutRequest& request, UnitOfWork& work,
                        Progress& progress) {
  PutReply& reply = progress.reply;
  TENACE_TRY(admit(connection, handle, request));
  const Route& route = handle.route.route();
  const bool passed_on = request.decided.has_value();
  Outcome outcome = check_descriptor(request.md);
  // Its descriptor may be the very fault that made it a dead letter.
  if (passed_on && bytes_of(request.md.Format) == MQFMT_DEAD_LETTER_HEADER) outcome = {};
  if (outcome.failed()) return outcome;
  TENACE_ASSIGN(reply.persistence, persistence_for(connection, handle, request));

  MQMD& md = reply.md;
  TENACE_TRY(set_context(origin_, connection, handle, request, md));
  // Each copy of a publication gets an id of its own.
  const bool lacks_id = is_none(to_id(md.MsgId)) && route.topic_string.empty();
  if ((request.options & MQPMO_NEW_MSG_ID) != 0 || lacks_id) origin_.give_id(md.MsgId);
  if ((request.options & MQPMO_NEW_CORREL_ID) != 0) origin_.give_id(md.CorrelId);
  Draft draft{md,
              reply.persistence,
              {},
              request.body,
              put_by(connection, connection.principal_for(handle), route, request)};
  resolve_defaults(catalog_, route, passed_on, draft.md);
  TENACE_TRY(check_body(catalog_, route, passed_on, draft));

  GroupProgress::Call call{.logical = (request.options & MQPMO_LOGICAL_ORDER) != 0,
                           .syncpoint = (request.options & MQPMO_SYNCPOINT) != 0,
                           .persistence = reply.persistence.value};
  if (Outcome placed = place_put(handle.putting, passed_on, ids_, draft, call); placed.reason != MQRC_NONE)
    outcome = std::move(placed);
  if (outcome.failed()) return outcome;
  take_place(md, draft.md);
  const int32_t flags = draft.md.MsgFlags;
  if (Outcome sent = deliver(connection, handle, request, std::move(draft), work, progress.wide);
      sent.reason != MQRC_NONE)
    outcome = std::move(sent);
  if (outcome.failed()) return outcome;

  handle.putting.advance(call, call.syncpoint ? &work : nullptr);
  count(connection, route, request);
  if (!route.topic_string.empty()) handle.publications = {handle.publications.count + 1, clock_.wall_ms()};
  std::tie(reply.resolved_queue, reply.resolved_queue_manager) = handles_.resolved_names(handle);
  reply.remote = route.remote;
  handle.route.note_put(flags);
  return outcome;
}

Outcome PutCalls::deliver(const Connection& connection, const Handle& handle, const PutRequest& request,
                          Draft&& draft, UnitOfWork& work, std::unique_ptr<Fanout>& wide) {
  if (request.delay_ms > 0) return delays_.put(handle.route, request, std::move(draft), work);
  const Route& route = handle.route.route();
  if (!route.topic_string.empty()) {
    // Other connections can add to a branch's work, and a handle's place in a group waits for no outcome.
    const bool may_take_turns = request.may_take_turns && !connection.owner.is_in_branch &&
                                is_none(to_id(draft.md.GroupId)) && handle.putting.last() == nullptr;
    TENACE_ASSIGN(std::unique_ptr<Fanout> fanout,
                  publisher_.begin(route, std::move(draft),
                                   {request.options, request.publication_level, connection.id}));
    if (!may_take_turns || !fanout->is_wide()) return publisher_.finish(*fanout, work);
    wide = std::move(fanout);
    return {};
  }
  const Status status = producer_.deliver(route, *handle.route.destination(), draft, work);
  if (status.reason() == MQRC_MSG_TOO_BIG_FOR_Q || status.reason() == MQRC_MSG_TOO_BIG_FOR_Q_MGR ||
      status.reason() == MQRC_Q_SPACE_NOT_AVAILABLE) {
    log_.note("TEN2003", fmt::format("A put to {} by {} was refused with {}: {}", handle.name(),
                                     connection.describe(), status.reason(), status.error().text));
  }
  return status;
}

void PutCalls::count(const Connection& connection, const Route& route, const PutRequest& request) {
  const ConnectRequest& caller = connection.request;
  if (!request.decided && !caller.internal && request.md.Persistence == MQPER_PERSISTENCE_AS_Q_DEF)
    count_put(counters_.defaulted_puts, caller.application, route);
  if (request.persistence_unstated) count_put(counters_.unstated_puts, caller.principal.user, route);
}

void PutCalls::answer(ConnectionId id, UnitOfWork* ending, bool at_once, PutDone&& done, PutReply&& reply) {
  if (ending != nullptr) {
    ending->done = [this, id, done = std::move(done), reply = std::move(reply)]() mutable {
      answer(id, nullptr, false, std::move(done), std::move(reply));
    };
  } else if (store_.congested()) {
    // Holding the answer back is what slows a producer down to the speed of the disk.
    store_.when_drained([this, id, done = std::move(done), reply = std::move(reply)]() mutable {
      completions_.answer_late(id, std::move(done), std::move(reply));
    });
  } else if (at_once && completions_.all_changes_durable()) {
    completions_.count(reply.outcome);
    done(reply);
  } else {
    completions_.answer_late(id, std::move(done), std::move(reply));
  }
}

}  // namespace tenace::core
