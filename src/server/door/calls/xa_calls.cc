#include "server/door/calls/xa_calls.h"

#include "engine/engine.h"

namespace tenace {

void serve_xa_call(Responder& responder, const Attachment& attachment, const XaCall& call) {
  // The name in an open is not compared, since the MQCONN before it has settled which queue manager is meant.
  attachment.engine().xa(attachment.id(), call.request,
                         [&responder, held = responder.hold(), call](const xa::Reply& reply) {
                           responder.reply_with(encode_xa_reply(call, reply, ByteOrder::kLittle));
                         });
}

}  // namespace tenace
