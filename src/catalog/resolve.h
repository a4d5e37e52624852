#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.h"
#include "catalog/catalog.h"
#include "message/persistence.h"

namespace tenace {

// The most definitions on the way to a queue. Only chains of queue-manager aliases come near it.
inline constexpr size_t kMaxRouteSteps = 16;

struct Step {
  const Object* object;
  Decider role;  // What the definition is on this path. A model queue counts as kLocalQueue.
};

// The way from the names in an MQOD to a queue of this queue manager. It points into the catalog.
struct Route {
  // The definitions met, in order; as far as it got if `status` is an error. The last is a local queue, a
  // transmission queue, a model queue (only if opened directly) or a topic (behind an alias, or see
  // resolve_topic()).
  std::vector<Step> path;
  Status status;
  // The destination's names: those for the MQXQH if the route is remote. `queue` is empty for a topic. After
  // an error they are the names that did not resolve.
  std::string queue;
  std::string queue_manager;
  bool remote = false;
  std::string topic_string;  // If the route ends at a topic.

  const Object& first() const { return *path.front().object; }
  const Object& last() const { return *path.back().object; }
};

// An empty `queue_manager` means this one. An error's text is the cause, ". " and the cure; a cure that is a
// command has the form "To do this: COMMAND".
Route resolve(const Catalog& catalog, std::string_view queue, std::string_view queue_manager);

// The persistence rule, for a put with this MQMD.Persistence on a route that resolved. Fails with 2047 for
// a value that is none of the three.
Result<ResolvedPersistence> decide_persistence(const Route& route, int32_t requested);

// The REQPSIST guard of every definition on the path. A message that came by channel is judged by PERSISTENT
// alone. Fails with 2047 and names the definition.
Status check_required_persistence(const Route& route, const ResolvedPersistence& persistence);

// DEFPSIST of a queue or a topic: an MQPER_* value.
int32_t default_persistence(const Object& object);

// "QALIAS(PAY)", as MQSC would read it: in quotes if the name has lower-case letters.
std::string destination_label(const Object& object);

}  // namespace tenace
