#pragma once

#include "catalog/object.h"
#include "message/message.h"
#include "message/transmission.h"

// What a sending end makes of a message on its transmission queue.
namespace tenace::mca {

// The message behind its MQXQH. Fails with MQFB_XMIT_Q_MSG_ERROR if it has none.
Result<Transmission> read_queued_transmission(const Message& message);

// Applies the channel's PROPCTL and CONVERT. Fails with the reason of a conversion that fails.
Result<Transmission> shape_for_partner(Transmission transmission, const Object& channel,
                                       int32_t partner_ccsid);

}  // namespace tenace::mca
