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
