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
       }));
}

// The client sends it on the conversation that waits, so no other is looked for.
void Conversation::serve(SpiNotify call) {
  if (call.connection_id != connection_identifier()) return fail(call, {MQRC_HCONN_ERROR});
  feed_.wake(call.wake_reason);
  reply(call);
}

void Conversation::serve_stat(const Call& call) {
  auto stat = decode_stat_request(call.body, call.header.order);
  if (!stat.ok()) return on_undecodable(stat.error());
  const int32_t version = stat->sts.Version;
  if (stat->type == MQSTAT_TYPE_ASYNC_ERROR) stat->sts = std::exchange(async_puts_, {MQSTS_DEFAULT});
  stat->sts.Version = version;
  reply(*stat);
}

}  // namespace tenace
