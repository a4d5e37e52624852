#pragma once

#include "admin/control.h"
#include "channel/session.h"

// What DISPLAY CHSTATUS shows of a message channel.
namespace tenace::mca {

ChannelStatus saved_status(const Engine& engine, const Object& channel, const SyncRecord& record);
// Of a channel that has no connection, but is stopped, calling or retrying.
ChannelStatus idle_status(const Engine& engine, const Object& channel, int32_t state);
ChannelStatus session_status(const Engine& engine, const Session& session);

// What any running channel tells of its connection, be it a client's.
void describe_connection(const Peer& peer, const CompressionFigures& compression, ChannelStatus& status);

}  // namespace tenace::mca
