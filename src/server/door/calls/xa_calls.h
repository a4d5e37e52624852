#pragma once

#include "server/door/attachment.h"
#include "server/door/responder.h"
#include "wire/xa_flows.h"

namespace tenace {

// Answers an XA verb.
void serve_xa_call(Responder& responder, const Attachment& attachment, const XaCall& call);

}  // namespace tenace
