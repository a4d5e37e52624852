#pragma once

#include <cstdint>
#include <functional>

#include "channel/host.h"
#include "message/transmission.h"

namespace tenace::mca {

// The put of a message that already has its ids, context and persistence.
PutRequest passing_on(const MQMD& md, SharedBytes body, ResolvedPersistence persistence, bool transactional);

// Gives a report the queue manager's own origin context.
void stamp_as_own(MQMD& md, const ChannelServices& services);

// Whether a put failed because of the queue manager's state, not the message's: it is ending, or its disk is
// full. Such a message is never set aside.
bool is_passing(Reason reason);

struct Undeliverable {
  Transmission message;
  ResolvedPersistence persistence;
  Error cause;
  bool transactional = true;  // False for a fast message.
  // Who brought it to this queue manager. Its report, and a retry of its dead letter, need this one's rights.
  Principal originator;
};

enum class Disposal : uint8_t { kDeadLettered, kDiscarded };

// Puts the message on the dead-letter queue, or discards it if it says MQRO_DISCARD_MSG, and sends the
// exception report that it asks for. All of it is in the connection's unit of work if the message is
// transactional. It fails, with a text for the log, if such a message has nowhere to go; the caller then
// backs out. A fast message with nowhere to go is discarded.
//
// `channel` must last until `done` runs, which may be inside this call, or the connection is abandoned.
void dispose(const ChannelServices& services, ConnectionId connection, const Object& channel,
             Undeliverable undeliverable, std::function<void(Result<Disposal>)> done);

}  // namespace tenace::mca
