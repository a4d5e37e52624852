#pragma once

#include <functional>
#include <vector>

#include "web/call.h"

namespace tenace::web {

// Browses on from the handle's cursor, and describes each message until there are `limit` or no more. `then`
// runs unless a get fails. A queue that is GET(DISABLED) counts as empty if `quiet_if_inhibited`.
struct Listing {
  HandleId handle;
  GetRequest get;
  size_t limit;
  bool quiet_if_inhibited;
  std::function<Json(const GetReply&)> describe;
  std::function<void(Json items)> then;
};
void browse_all(const CallPtr& call, Listing listing);

}  // namespace tenace::web
