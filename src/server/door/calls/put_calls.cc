#include "server/door/calls/put_calls.h"

#include "engine/engine.h"
#include "server/door/calls/call_rules.h"
#include "server/door/calls/translation.h"
#include "server/door/session.h"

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
  PutRequest request{.md = call.md,
                     .options = call.pmo.Options,
                     .context = call.pmo.Context,
                     .body = std::exchange(call.data, {}),
                     .may_take_turns = true};
  if (call.pmo.Version >= MQPMO_VERSION_3) request.publication_level = call.pmo.PubLevel;
  return request;
}

}  // namespace

Status PutCalls::check(const PutCall& call) const {
  TENACE_TRY(check_quiescing(responder_.session(), call.pmo.Options & MQPMO_FAIL_IF_QUIESCING));
  return check_length(responder_.session(), call.data.size(), "a message");
}

// Tenace's library reads the replies to asynchronous puts later. IBM's client wants none.
bool PutCalls::expects_reply(const PutCall& call) const {
  return (call.pmo.Options & MQPMO_ASYNC_RESPONSE) == 0 || responder_.session().proposal().from_tenace();
}

template <typename AnyPut>
void PutCalls::refuse(AnyPut& call, const Error& error) {
  if (expects_reply(call)) return responder_.fail(call, error);
  // The engine has not seen this put, so it would let the unit of work commit without it.
  responder_.session().end(
      {StatusCode::kCannotStore, "TEN4009", "an asynchronous put failed: " + error.text});
}

template <typename AnyPut>
PutDone PutCalls::then_conclude(AnyPut& call) {
  if ((call.pmo.Options & MQPMO_ASYNC_RESPONSE) == 0) {
    return responder_.then_reply(std::move(call),
                                 [](AnyPut& call, const PutReply& reply) { take_put_reply(call, reply); });
  }
  if (expects_reply(call)) {
    // No output field of an asynchronous put reaches the application.
    return [this, held = responder_.hold()](const PutReply& reply) {
      if (reply.outcome.reason == MQRC_NONE) return responder_.reply_with_success();
      responder_.reply(BareCall{{reply.outcome.completion, reply.outcome.reason}});
    };
  }
  if (!unanswered_) unanswered_ = MQSTS{MQSTS_DEFAULT};
  return [this, held = responder_.hold()](const PutReply& reply) {
    count_unanswered_put(*unanswered_, reply);
    responder_.finish();
  };
}

void PutCalls::serve(PutCall&& call) {
  if (const Status allowed = check(call); !allowed.ok()) return refuse(call, allowed.error());
  PutRequest request = put_request(call);
  request.may_answer_at_once = true;
  const HandleId handle = call.handle;
  attachment_.engine().put(attachment_.id(), handle, request, then_conclude(call));
}

void PutCalls::serve(Put1Call&& call) {
  if (const Status allowed = check(call); !allowed.ok()) return refuse(call, allowed.error());
  const PutRequest request = put_request(call);
  OpenRequest target = open_request(call.object, MQOO_OUTPUT);
  attachment_.engine().put1(attachment_.id(), std::move(target), request, then_conclude(call));
}

void PutCalls::serve(SpiPut call) {
  if (const Status allowed = check(call.put); !allowed.ok()) return responder_.fail(call, allowed.error());
  PutRequest request = put_request(call.put);
  request.delay_ms = call.delay_ms;
  const HandleId handle = call.handle;
  attachment_.engine().put(attachment_.id(), handle, request,
                           responder_.then_reply(std::move(call), [](SpiPut& call, const PutReply& reply) {
                             take_outcome(call, reply.outcome);
                             take_put_reply(call.put, reply);
                           }));
}

void PutCalls::serve(SpiReserve call) {
  constexpr size_t kRandomBytes = 16;
  call.first_id = "AMQ " + random_.bytes(kRandomBytes);
  call.first_id.resize(MQ_MSG_ID_LENGTH);
  if (!unanswered_) unanswered_ = MQSTS{MQSTS_DEFAULT};
  responder_.reply(call);
}

// JMS also sends it just to test a connection.
void PutCalls::serve(StatCall call) {
  if (call.type == MQSTAT_TYPE_ASYNC_ERROR && unanswered_) {
    unanswered_->Version = call.sts.Version;
    call.sts = std::exchange(*unanswered_, {MQSTS_DEFAULT});
  }
  responder_.reply(call);
}

}  // namespace tenace
