#include "engine/engine.h"
#include "server/door/conversation.h"
#include "server/door/session.h"
#include "server/door/translation.h"

// The calls that only IBM's clients make.
namespace tenace {

void Conversation::serve_spi(const Call& call) {
  auto decoded = decode_spi_request(call.body, call.header.order);
  if (!decoded.ok()) return on_undecodable(decoded.error());
  std::visit([this](auto& spi) { serve(std::move(spi)); }, *decoded);
}

void Conversation::serve(SpiQuery call) { reply(call); }

void Conversation::serve(SpiOpen call) {
  OpenRequest request = open_request(call.open.object, call.open.options);
  constexpr int32_t kInput = MQOO_INPUT_AS_Q_DEF | MQOO_INPUT_SHARED | MQOO_INPUT_EXCLUSIVE;
  if (call.saves_context() && (request.options & kInput) != 0) request.options |= MQOO_SAVE_ALL_CONTEXT;
  open(std::move(request), then_reply(std::move(call), [](SpiOpen& call, const OpenReply& reply) {
         take_open_reply(call.open, reply);
         take_outcome(call, reply.outcome);
         call.handle = reply.handle;
         // Nothing is read ahead for this client, so a queue's default must not make it try.
         call.open.default_read_ahead = MQREADA_DISABLED;
       }));
}

void Conversation::serve(SpiSubscribe call) {
  SubscribeRequest request = subscribe_request(call.subscribe);
  request.shared = call.shared;
  engine_.subscribe(connection_, std::move(request),
                    then_reply(call, [](SpiSubscribe& call, const SubscribeReply& reply) {
                      take_subscribe_reply(call.subscribe, reply);
                      take_outcome(call, reply.outcome);
                      call.handle = call.subscribe.handle;
                    }));
}

void Conversation::serve(SpiReserve call) {
  constexpr size_t kRandomBytes = 16;
  call.first_id = "AMQ " + context_.random.bytes(kRandomBytes);
  call.first_id.resize(MQ_MSG_ID_LENGTH);
  if (!unanswered_puts_) unanswered_puts_ = MQSTS{MQSTS_DEFAULT};
  reply(call);
}

// The client sends it on the conversation that waits, so no other is looked for.
void Conversation::serve(SpiNotify call) {
  if (call.connection_id != connection_identifier()) return fail(call, {MQRC_HCONN_ERROR});
  feed_.wake(call.wake_reason);
  reply(call);
}

// JMS also sends it just to test a connection.
void Conversation::serve_stat(const Call& call) {
  auto stat = decode_stat_request(call.body, call.header.order);
  if (!stat.ok()) return on_undecodable(stat.error());
  if (stat->type == MQSTAT_TYPE_ASYNC_ERROR && unanswered_puts_) {
    unanswered_puts_->Version = stat->sts.Version;
    stat->sts = std::exchange(*unanswered_puts_, {MQSTS_DEFAULT});
  }
  reply(*stat);
}

void Conversation::refuse_xa() {
  session_->doors().log_trouble("TEN4003",
                                "Refused a call on " + session_->describe() + ": XA is not supported.");
  reply_with(encode_xa_refusal(ByteOrder::kLittle));
}

}  // namespace tenace
