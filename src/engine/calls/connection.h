#pragma once

#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "engine/consume/consumer.h"
#include "engine/pubsub/subscriptions.h"

namespace tenace::core {

// An open object or subscription.
struct Handle {
  Handle(int32_t object_type, int32_t options, OpenRoute route)
      : object_type(object_type), options(options), route(std::move(route)) {}

  HandleId id = 0;
  int32_t object_type;
  int32_t options;  // MQOO_INPUT_AS_Q_DEF is replaced by what it stood for.
  OpenRoute route;
  std::optional<Principal> alternate;  // Whom it was opened for, if not the connection's user.
  bool created_queue = false;
  bool reads_ahead = false;
  Publications publications;
  std::vector<const Object*> pinned;  // What it keeps from deletion, beside its queue.
  std::unique_ptr<Reader> reader;     // If it is open for input or browsing.
  GroupProgress putting;
  SubscriptionRef subscription;  // Its serial is 0 unless the handle is from an MQSUB.

  const std::string& name() const { return route.names().name; }
  bool is_subscription() const { return subscription.serial != 0; }
};

struct Connection {
  ConnectionId id = 0;
  ConnectRequest request;
  WorkOwner owner;
  std::map<HandleId, Handle> handles;
  HandleId last_handle = 0;
  std::optional<xa::Xid> recovery_scan;  // The last XID that xa_recover gave, while its scan is open.

  // Fails with 2019.
  Result<Handle*> find(HandleId handle) {
    const auto found = handles.find(handle);
    if (found != handles.end()) return &found->second;
    return Error{MQRC_HOBJ_ERROR, "the object handle is not open on this connection"};
  }

  const Principal& principal_for(const Handle& handle) const {
    return handle.alternate ? *handle.alternate : request.principal;
  }

  // For the log.
  std::string describe() const {
    return "application '" + request.application + "' (user '" + request.principal.user + "'" +
           (request.channel.empty() ? "" : ", channel " + request.channel) + ")";
  }
};

}  // namespace tenace::core
