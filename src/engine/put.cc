#include <fmt/core.h>

#include "auth/recorded_principal.h"
#include "base/text.h"
#include "catalog/topic_tree.h"
#include "engine/delivery.h"
#include "engine/groups.h"
#include "engine/handles.h"
#include "engine/messages.h"
#include "engine/open_rules.h"
#include "engine/publish.h"
#include "engine/put_rules.h"
#include "engine/replies.h"
#include "engine/work.h"
#include "message/transmission.h"

// MQPUT and MQPUT1.
namespace tenace {
namespace core {
namespace {

void count_put(decltype(Counters::defaulted_puts)& counts, const std::string& caller, const Handle& handle) {
  std::pair key(caller, handle.route.first().name());
  if (counts.size() >= kMaxDefaultedPutKeys && !counts.contains(key)) key = {"*", "*"};
  ++counts[key];
}

Result<ResolvedPersistence> persistence_for(State& state, const Connection& connection, const Handle& handle,
                                            const PutRequest& request) {
  TENACE_ASSIGN(
      ResolvedPersistence persistence,
      request.decided ? *request.decided : decide_persistence(handle.route, request.md.Persistence));
  if (const Status guard = check_required_persistence(handle.route, persistence); !guard.ok()) {
    log_refusal(state, "TEN2002",
                fmt::format("A put to {} by {} was refused with 2047: {}", handle.name,
                            describe_caller(connection), guard.error().text));
    return guard.error();
  }
  return persistence;
}

// The descriptor as it is stored: `returned`, with every "as default" value replaced.
MQMD stored_descriptor(const State& state, const Handle& handle, const PutRequest& request, MQMD returned) {
  returned.BackoutCount = 0;
  if (returned.Priority == MQPRI_PRIORITY_AS_Q_DEF) {
    const Object& first = handle.route.first();
    const bool is_topic = first.type() == ObjectType::kTopic;
    returned.Priority =
        (is_topic ? topic_that_sets(handle.route, MQIA_DEF_PRIORITY) : first).number(MQIA_DEF_PRIORITY);
  }
  if (returned.CodedCharSetId == MQCCSI_Q_MGR || returned.CodedCharSetId == MQCCSI_INHERIT) {
    returned.CodedCharSetId = state.catalog.queue_manager().number(MQIA_CODED_CHAR_SET_ID);
  }
  set_field(returned.Format, field_text(returned.Format));
  set_field(returned.ReplyToQ, field_text(returned.ReplyToQ));
  set_field(returned.ReplyToQMgr, field_text(returned.ReplyToQMgr));
  if (!request.decided) resolve_reply_queue(state, returned);
  return returned;
}

Status check_transmission_header(const Route& route, const PutRequest& request) {
  if (route.remote || route.last().number(MQIA_USAGE) != MQUS_TRANSMISSION ||
      bytes_of(request.md.Format) != MQFMT_XMIT_Q_HEADER) {
    return {};
  }
  return decode_transmission(request.body).status();
}

Outcome deliver_put(State& state, const Connection& connection, const Handle& handle, int32_t options,
                    const Message& message, UnitOfWork& work) {
  if (!handle.route.topic_string.empty())
    return publish(state, connection, handle.route, options, message, work);
  Status status = deliver(state, handle.route, message, work);
  if (status.reason() == MQRC_MSG_TOO_BIG_FOR_Q || status.reason() == MQRC_MSG_TOO_BIG_FOR_Q_MGR ||
      status.reason() == MQRC_Q_SPACE_NOT_AVAILABLE) {
    log_refusal(state, "TEN2003",
                fmt::format("A put to {} by {} was refused with {}: {}", handle.name,
                            describe_caller(connection), status.reason(), status.error().text));
  }
  return status;
}

// Adds the message to `work`. A failure is in the result or in `reply`.
Status stage_put(State& state, Connection& connection, Handle& handle, const PutRequest& request,
                 UnitOfWork& work, PutReply& reply) {
  const bool syncpoint = (request.options & MQPMO_SYNCPOINT) != 0;
  TENACE_TRY(check_put_options(handle, request.options));
  TENACE_TRY(check_not_quiescing(state, (request.options & MQPMO_FAIL_IF_QUIESCING) != 0));
  TENACE_TRY(refresh_route(state, handle));
  reply.outcome = check_descriptor(request.md);
  if (reply.outcome.failed()) return {};
  TENACE_ASSIGN(reply.persistence, persistence_for(state, connection, handle, request));
  if (syncpoint) TENACE_TRY(check_work_room(state, connection));
  TENACE_TRY(check_transmission_header(handle.route, request));

  MQMD& md = reply.md;
  const Outcome placed =
      place_put(state, handle, request.options, request.body.size(), reply.persistence.value, md);
  if (placed.reason != MQRC_NONE) reply.outcome = placed;
  if (placed.failed()) return {};
  TENACE_TRY(set_context(state, connection, handle, request, md));
  if ((request.options & MQPMO_NEW_MSG_ID) != 0 || is_none(to_id(md.MsgId))) set_id(md.MsgId, new_id(state));
  if ((request.options & MQPMO_NEW_CORREL_ID) != 0) set_id(md.CorrelId, new_id(state));

  const Principal& principal = request.originator ? *request.originator : connection.request.principal;
  if (request.originator_needs_authority)
    TENACE_TRY(authorize_open(state, principal, MQOO_OUTPUT, handle.route));
  const bool is_command = !handle.route.remote && handle.route.queue == kCommandQueue;
  const Message message(stored_descriptor(state, handle, request, md), reply.persistence, request.body,
                        is_command || request.originator || bytes_of(md.Format) == MQFMT_DEAD_LETTER_HEADER ||
                                md.Report != MQRO_NONE
                            ? record_principal(principal)
                            : principal.user);
  const Outcome delivered = deliver_put(state, connection, handle, request.options, message, work);
  if (delivered.reason != MQRC_NONE) reply.outcome = delivered;
  if (delivered.failed()) return {};
  advance(handle, handle.putting, place_of(md, request.body.size()),
          {{}, (request.options & MQPMO_LOGICAL_ORDER) != 0, syncpoint, reply.persistence.value});
  if (!request.decided && !connection.request.internal && md.Persistence == MQPER_PERSISTENCE_AS_Q_DEF) {
    count_put(state.counters.defaulted_puts, connection.request.application, handle);
  }
  if (request.persistence_unstated)
    count_put(state.counters.unstated_puts, connection.request.principal.user, handle);
  md.MsgFlags = request.md.MsgFlags;
  std::tie(reply.resolved_queue, reply.resolved_queue_manager) = resolved_names(state, handle);
  reply.remote = handle.route.remote;
  return {};
}

PutReply refused_put(const PutRequest& request, const Error& error) { return {error, request.md}; }

// Holding the answer back is what slows a producer down to the speed of the disk.
void answer_put(State& state, ConnectionId connection, PutDone done, PutReply&& reply) {
  if (!state.store.congested())
    return answer_if_connected(state, connection, std::move(done), std::move(reply));
  state.store.when_drained([&state, connection, done = std::move(done), reply = std::move(reply)]() mutable {
    answer_if_connected(state, connection, std::move(done), std::move(reply));
  });
}

// Nobody hears of an asynchronous put's failure in time, so a persistent one spoils its unit of work.
void doom_if_unheard(State& state, Connection& connection, Handle* handle, const PutRequest& request) {
  constexpr int32_t kUnheard = MQPMO_SYNCPOINT | MQPMO_ASYNC_RESPONSE;
  if ((request.options & kUnheard) != kUnheard || request.md.Persistence == MQPER_NOT_PERSISTENT) return;
  if (handle != nullptr && refresh_route(state, *handle).ok()) {
    const Result<ResolvedPersistence> persistence = decide_persistence(handle->route, request.md.Persistence);
    if (persistence.ok() && !persistence->persistent()) return;
  }
  connection.work.doomed = true;
}

void put_through(State& state, Connection& connection, const Result<Handle*>& handle,
                 const PutRequest& request, PutDone done) {
  const bool syncpoint = (request.options & MQPMO_SYNCPOINT) != 0;
  UnitOfWork own_work;
  PutReply reply{{}, request.md};
  const Status staged = handle.ok() ? stage_put(state, connection, **handle, request,
                                                syncpoint ? connection.work : own_work, reply)
                                    : handle.error();
  if (!staged.ok()) reply = refused_put(request, staged.error());
  if (reply.outcome.failed()) reply.md = request.md;
  if (reply.outcome.failed()) doom_if_unheard(state, connection, handle.ok() ? *handle : nullptr, request);
  if (syncpoint || reply.outcome.failed() || commit_if_unlogged(state, own_work)) {
    return answer_put(state, connection.id, std::move(done), std::move(reply));
  }
  commit_work(state, std::move(own_work),
              [&state, id = connection.id, done = std::move(done), reply = std::move(reply)]() mutable {
                answer_put(state, id, std::move(done), std::move(reply));
              });
}

Result<Handle*> open_for_put1(State& state, Connection& connection, OpenRequest target, int32_t put_options) {
  if ((put_options & MQPMO_LOGICAL_ORDER) != 0) {
    return Error{MQRC_OPTIONS_ERROR, "MQPUT1 keeps no group between calls, so it has no MQPMO_LOGICAL_ORDER"};
  }
  if (target.object_type == MQOT_Q) {
    const Route route = resolve(state.catalog, target.name, target.queue_manager);
    if (route.status.ok() && route.last().is_queue(MQQT_MODEL)) {
      return Error{MQRC_Q_TYPE_ERROR, "MQPUT1 cannot put to a model queue. Use MQOPEN"};
    }
  }
  target.options = open_options_for_put1(put_options);
  return open_handle(state, connection, target);
}

}  // namespace
}  // namespace core

void Engine::put(ConnectionId connection, HandleId handle, const PutRequest& request, PutDone done) {
  const Result<core::Connection*> found = core::find_connection(*state_, connection);
  if (!found.ok()) {
    return core::answer(*state_, connection, std::move(done), core::refused_put(request, found.error()));
  }
  core::put_through(*state_, **found, core::find_handle(**found, handle), request, std::move(done));
}

void Engine::put1(ConnectionId connection, OpenRequest target, const PutRequest& request, PutDone done) {
  const Result<core::Connection*> found = core::find_connection(*state_, connection);
  if (!found.ok()) {
    return core::answer(*state_, connection, std::move(done), core::refused_put(request, found.error()));
  }
  const Result<core::Handle*> handle =
      core::open_for_put1(*state_, **found, std::move(target), request.options);
  core::put_through(*state_, **found, handle, request, std::move(done));
  if (handle.ok()) core::close_handle(*state_, **found, **handle);
}

}  // namespace tenace
