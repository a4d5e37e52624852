#include "engine/engine.h"
#include "server/door/conversation.h"
#include "server/door/session.h"
#include "server/door/translation.h"

// The calls of a connected application.
namespace tenace {

void Conversation::serve(OpenCall call) {
  if (const Status open = check_quiescing(call.options & MQOO_FAIL_IF_QUIESCING); !open.ok())
    return fail(call, open.error());
  OpenRequest request = open_request(call.object, call.options);
  engine_.open(connection_, std::move(request),
               then_reply(std::move(call), [](OpenCall& call, const OpenReply& reply) {
                 take_outcome(call, reply.outcome);
                 call.handle = reply.handle;
                 if (call.failed()) return;
                 take_opened(call.object, reply);
                 if (call.object.od.ObjectType == MQOT_Q_MGR) return;
                 call.default_persistence = reply.default_persistence;
                 call.default_put_response = reply.default_put_response;
                 call.default_read_ahead = reply.default_read_ahead;
                 call.property_control = reply.property_control;
               }));
}

void Conversation::serve(CloseCall call) {
  engine_.close(connection_, call.handle, call.options,
                then_reply(call, [](CloseCall& call, const Outcome& outcome) {
                  take_outcome(call, outcome);
                  if (!call.failed()) call.handle = MQHO_UNUSABLE_HOBJ;
                }));
}

Result<PutRequest> Conversation::put_request(PutCall& call) const {
  TENACE_TRY(check_quiescing(call.pmo.Options & MQPMO_FAIL_IF_QUIESCING));
  TENACE_TRY(check_length(call.data.size(), "a message"));
  PutRequest request{.md = call.md, .options = call.pmo.Options, .context = call.pmo.Context};
  request.body = std::exchange(call.data, {});
  if (call.extras) request.decided = call.extras->persistence;
  if (request.decided && (request.options & MQPMO_SET_ALL_CONTEXT) == 0) {
    return Error{MQRC_OPTIONS_ERROR,
                 "only a put with MQPMO_SET_ALL_CONTEXT can keep an earlier put's persistence"};
  }
  return request;
}

void Conversation::serve(PutCall call) {
  auto request = put_request(call);
  if (!request.ok()) return fail(call, request.error());
  const HandleId handle = call.handle;
  engine_.put(connection_, handle, std::move(*request), then_reply(std::move(call), take_put_reply));
}

void Conversation::serve(Put1Call call) {
  auto request = put_request(call);
  if (!request.ok()) return fail(call, request.error());
  OpenRequest target = open_request(call.object, MQOO_OUTPUT);
  engine_.put1(connection_, std::move(target), std::move(*request),
               then_reply(std::move(call), [](Put1Call& call, const PutReply& reply) {
                 take_put_reply(call, reply);
                 if (call.failed()) return;
                 set_field(call.object.od.ResolvedQName, reply.resolved_queue);
                 set_field(call.object.od.ResolvedQMgrName, reply.resolved_queue_manager);
                 call.object.od.KnownDestCount = call.pmo.KnownDestCount;
                 call.object.od.UnknownDestCount = call.pmo.UnknownDestCount;
               }));
}

Status Conversation::begin_get(HandleId handle, const GetRequest& request) {
  const bool fail_if_quiescing = (request.options & MQGMO_FAIL_IF_QUIESCING) != 0;
  TENACE_TRY(check_quiescing(fail_if_quiescing));
  if (!session_->peer().local) TENACE_TRY(check_length(request.buffer_length, "a get's buffer"));
  if (request.buffer_length > kMaxSessionBacklogBytes && !session_->doors().has_memory())
    return out_of_memory();
  get_ = {handle, fail_if_quiescing};
  return {};
}

void Conversation::serve(GetCall call) {
  const GetRequest request = get_request(call);
  if (const Status begun = begin_get(call.handle, request); !begun.ok()) return fail(call, begun.error());
  engine_.get(connection_, get_->handle, request,
              [self = shared_from_this(), call = std::move(call)](const GetReply& answer) mutable {
                if (self->session_ != nullptr && self->get_) self->on_got(call, answer);
              });
}

void Conversation::on_got(GetCall& call, const GetReply& answer) {
  take_get_reply(call, answer);
  // "No message" would be untrue of a wait that was cut short.
  if (get_->interrupted && call.reason == MQRC_NO_MSG_AVAILABLE) {
    if (session_->ending()) return finish_call();
    call.fail(check_quiescing(true).error());
  }
  reply(call);
}

void Conversation::serve(InquireCall call) {
  engine_.inquire(connection_, call.handle, call.selectors, then_reply(call, take_inquire_reply));
}

void Conversation::serve(SetCall call) {
  engine_.set(connection_, call.handle, {call.selectors, call.integers, call.characters},
              then_reply(call, take_outcome));
}

void Conversation::serve(CommitCall call) {
  engine_.commit(connection_, then_reply(std::move(call), take_outcome));
}

void Conversation::serve(BackoutCall call) {
  engine_.backout(connection_, then_reply(std::move(call), take_outcome));
}

}  // namespace tenace
