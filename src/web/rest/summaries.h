#pragma once

#include "web/call.h"
#include "web/channel_survey.h"

// What the console's lists and pages say of one thing. The caller checks that the principal may see it.
namespace tenace::web {

// What a restart would lose of a local queue.
struct RestartLoss {
  RestartLoss(const Call& call, const Object& queue, const QueueStatus& status);

  uint64_t by_crash, by_clean_stop;
};

Json queue_json(const Call& call, const Object& queue);
Json channel_json(const Call& call, const ChannelSummary& channel);
Json topic_json(const Call& call, const Object& topic);
Json subscription_json(const Call& call, const Object& subscription);
// With the handles that lead through `queue`, or with all if it is empty.
Json connection_json(const Call& call, const ConnectionStatus& connection, std::string_view queue = "");
// The principal's, as SET AUTHREC names them.
Json rights_json(const Call& call, ObjectType type, std::string_view name);

}  // namespace tenace::web
