#include "engine/engine.h"
#include "server/door/conversation.h"
#include "server/door/session.h"
#include "server/door/translation.h"

namespace tenace {
namespace {

// As MQSTAT reports it: the counts, and the first failure or else the first warning.
void count_unanswered_put(MQSTS& sts, const PutReply& reply) {
  const Outcome& outcome = reply.outcome;
  int32_t& count = outcome.failed()                     ? sts.PutFailureCount
                   : outcome.completion == MQCC_WARNING ? sts.PutWarningCount
                                                        : sts.PutSuccessCount;
  if (count < INT32_MAX) ++count;
  if (outcome.completion <= sts.CompCode) return;
  sts.CompCode = outcome.completion;
  sts.Reason = outcome.reason;
  set_field(sts.ResolvedObjectName, reply.resolved_queue);
  set_field(sts.ResolvedQMgrName, reply.resolved_queue_manager);
}

PutRequest put_request(PutCall& call) {
  return {.md = call.md,
          .options = call.pmo.Options,
          .context = call.pmo.Context,
          .body = std::exchange(call.data, {}),
          .decided = call.extras ? call.extras->persistence : std::nullopt};
}

}  // namespace

Status Conversation::check_put(const PutCall& call) const {
  TENACE_TRY(check_quiescing(call.pmo.Options & MQPMO_FAIL_IF_QUIESCING));
  TENACE_TRY(check_length(call.data.size(), "a message"));
  if (call.extras && call.extras->persistence && (call.pmo.Options & MQPMO_SET_ALL_CONTEXT) == 0) {
    return Error{MQRC_OPTIONS_ERROR,
                 "only a put with MQPMO_SET_ALL_CONTEXT can keep an earlier put's persistence"};
  }
  return {};
}

// Tenace's library reads the replies to asynchronous puts later. IBM's client wants none.
bool Conversation::expects_reply(const PutCall& call) const {
  return (call.pmo.Options & MQPMO_ASYNC_RESPONSE) == 0 || session_->proposal().from_tenace();
}

template <typename AnyPut>
void Conversation::refuse_put(AnyPut& call, const Error& error) {
  if (expects_reply(call)) return fail(call, error);
  // The engine has not seen this put, so it would let the unit of work commit without it.
  session_->end({StatusCode::kCannotStore, "TEN4009", "an asynchronous put failed: " + error.text});
}

template <typename AnyPut>
PutDone Conversation::then_conclude_put(AnyPut& call) {
  if ((call.pmo.Options & MQPMO_ASYNC_RESPONSE) == 0) {
    return then_reply(std::move(call),
                      [](AnyPut& call, const PutReply& reply) { take_put_reply(call, reply); });
  }
  if (expects_reply(call)) {
    // No output field of an asynchronous put reaches the application.
    return [self = shared_from_this()](const PutReply& reply) {
      self->reply(BareCall{{reply.outcome.completion, reply.outcome.reason}});
    };
  }
  if (!unanswered_puts_) unanswered_puts_ = MQSTS{MQSTS_DEFAULT};
  return [self = shared_from_this()](const PutReply& reply) {
    count_unanswered_put(*self->unanswered_puts_, reply);
    self->finish_call();
  };
}

void Conversation::serve(PutCall&& call) {
  if (const Status allowed = check_put(call); !allowed.ok()) return refuse_put(call, allowed.error());
  const PutRequest request = put_request(call);
  const HandleId handle = call.handle;
  engine_.put(connection_, handle, request, then_conclude_put(call));
}

void Conversation::serve(Put1Call&& call) {
  if (const Status allowed = check_put(call); !allowed.ok()) return refuse_put(call, allowed.error());
  const PutRequest request = put_request(call);
  OpenRequest target = open_request(call.object, MQOO_OUTPUT);
  engine_.put1(connection_, std::move(target), request, then_conclude_put(call));
}

}  // namespace tenace
