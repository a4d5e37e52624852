#include "server/door/calls/object_calls.h"

#include "engine/engine.h"
#include "server/door/calls/call_rules.h"
#include "server/door/calls/translation.h"
#include "server/door/session.h"

namespace tenace {

void ObjectCalls::open(OpenRequest request, std::function<void(OpenReply)> done) {
  const Status allowed = check_quiescing(responder_.session(), request.options & MQOO_FAIL_IF_QUIESCING);
  if (!allowed.ok()) return done({allowed.error()});
  // IBM's client looks here for the message security policy of each queue that it opens, and gives up unless
  // it may read this queue or there is none. Tenace applies no policy, and a queue that has one does not
  // open.
  if (!responder_.session().proposal().from_tenace() && request.name == "SYSTEM.PROTECTION.POLICY.QUEUE" &&
      request.options == MQOO_BROWSE) {
    return done({Error{MQRC_UNKNOWN_OBJECT_NAME}});
  }
  engine_.open(attachment_.id(), std::move(request), std::move(done));
}

void ObjectCalls::serve(OpenCall call) {
  OpenRequest request = open_request(call.object, call.options);
  open(std::move(request), responder_.then_reply(std::move(call), take_open_reply));
}

void ObjectCalls::serve(SpiOpen call) {
  OpenRequest request = open_request(call.open.object, call.open.options);
  constexpr int32_t kInput = MQOO_INPUT_AS_Q_DEF | MQOO_INPUT_SHARED | MQOO_INPUT_EXCLUSIVE;
  if (call.saves_context() && (request.options & kInput) != 0) request.options |= MQOO_SAVE_ALL_CONTEXT;
  open(std::move(request), responder_.then_reply(std::move(call), [](SpiOpen& call, const OpenReply& reply) {
    take_open_reply(call.open, reply);
    take_outcome(call, reply.outcome);
    call.handle = reply.handle;
  }));
}

void ObjectCalls::serve(CloseCall call) {
  engine_.close(attachment_.id(), call.handle, call.options,
                responder_.then_reply(call, [](CloseCall& call, const Outcome& outcome) {
                  take_outcome(call, outcome);
                  if (!call.failed()) call.handle = MQHO_UNUSABLE_HOBJ;
                }));
}

void ObjectCalls::serve(SubscribeCall call) {
  engine_.subscribe(attachment_.id(), subscribe_request(call),
                    responder_.then_reply(call, take_subscribe_reply));
}

void ObjectCalls::serve(SpiSubscribe call) {
  SubscribeRequest request = subscribe_request(call.subscribe);
  request.shared = call.shared;
  request.destination_of = call.destination_of;
  engine_.subscribe(attachment_.id(), std::move(request),
                    responder_.then_reply(call, [](SpiSubscribe& call, const SubscribeReply& reply) {
                      take_subscribe_reply(call.subscribe, reply);
                      take_outcome(call, reply.outcome);
                      call.handle = call.subscribe.handle;
                      call.describe(reply.subscription_id, reply.destination_queue);
                    }));
}

void ObjectCalls::serve(RetainedCall call) {
  engine_.request_retained(attachment_.id(), call.handle, call.sro.Options,
                           responder_.then_reply(call, [](RetainedCall& call, const RetainedReply& reply) {
                             take_outcome(call, reply.outcome);
                             call.sro.NumPubs = reply.publications;
                           }));
}

void ObjectCalls::serve(InquireCall call) {
  engine_.inquire(attachment_.id(), call.handle, call.selectors,
                  responder_.then_reply(call, [padded = !responder_.session().proposal().from_tenace()](
                                                  InquireCall& call, InquireReply& reply) {
                    take_inquire_reply(call, reply);
                    // IBM's client looks for the characters after as many integers as it had room for.
                    if (padded)
                      call.integers.resize(std::min(static_cast<size_t>(call.integer_room), kMaxSelectors));
                  }));
}

void ObjectCalls::serve(SetCall call) {
  engine_.set(attachment_.id(), call.handle, {call.selectors, call.integers, call.characters},
              responder_.then_reply(call, take_outcome));
}

void ObjectCalls::serve(CommitCall call) {
  engine_.commit(attachment_.id(), responder_.then_reply(std::move(call), take_outcome));
}

void ObjectCalls::serve(BackoutCall call) {
  engine_.backout(attachment_.id(), responder_.then_reply(std::move(call), take_outcome));
}

}  // namespace tenace
