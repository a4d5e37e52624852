#include "engine/engine.h"
#include "server/door/conversation.h"
#include "server/door/session.h"
#include "server/door/translation.h"

// The calls of a connected application.
namespace tenace {

void Conversation::open(OpenRequest request, std::function<void(OpenReply)> done) {
  const Status allowed = check_quiescing(request.options & MQOO_FAIL_IF_QUIESCING);
  if (!allowed.ok()) return done({allowed.error()});
  // IBM's client looks here for the message security policy of each queue that it opens, and gives up unless
  // it may read this queue or there is none. Tenace applies no policy, and a queue that has one does not
  // open.
  if (!session_->proposal().from_tenace() && request.name == "SYSTEM.PROTECTION.POLICY.QUEUE" &&
      request.options == MQOO_BROWSE) {
    return done({Error{MQRC_UNKNOWN_OBJECT_NAME}});
  }
  engine_.open(connection_, std::move(request), std::move(done));
}

void Conversation::serve(OpenCall call) {
  OpenRequest request = open_request(call.object, call.options);
  open(std::move(request), then_reply(std::move(call), take_open_reply));
}

void Conversation::serve(CloseCall call) {
  feed_.on_closed(call.handle);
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

void Conversation::serve(SubscribeCall call) {
  engine_.subscribe(connection_, subscribe_request(call), then_reply(call, take_subscribe_reply));
}

void Conversation::serve(RetainedCall call) {
  engine_.request_retained(connection_, call.handle, call.sro.Options,
                           then_reply(call, [](RetainedCall& call, const RetainedReply& reply) {
                             take_outcome(call, reply.outcome);
                             call.sro.NumPubs = reply.publications;
                           }));
}

void Conversation::serve(InquireCall call) {
  engine_.inquire(connection_, call.handle, call.selectors,
                  then_reply(call, [padded = !session_->proposal().from_tenace()](InquireCall& call,
                                                                                  InquireReply& reply) {
                    take_inquire_reply(call, reply);
                    // IBM's client looks for the characters after as many integers as it had room for.
                    if (padded)
                      call.integers.resize(std::min(static_cast<size_t>(call.integer_room), kMaxSelectors));
                  }));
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
