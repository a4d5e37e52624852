#pragma once

#include <cstddef>
#include <optional>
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

// What may still change for a message that waits on the cluster's transmission queue.
enum class Freedom : uint8_t {
  kNone,
  kAnyChannel,   // Its names are resolved again as they stand.
  kAnyInstance,  // Its queue's name is, without the queue manager's.
};

// The part of a route that a cluster provides.
struct ClusterWay {
  size_t first_step = 0;              // The steps in front of this one depend on no choice.
  std::vector<Candidate> candidates;  // None if the choice is put off: see Resolving::may_defer.
  size_t chosen = 0;
  std::string sought;  // The name that the candidates share.
  Freedom freedom = Freedom::kNone;
  bool takes_turn = false;  // The use of this route should go to Workload::take_turn().
  // The repositories have not said whether the named member shares the queue, so its DEFPSIST is not known.
  bool is_unsure = false;

  const Candidate* candidate() const { return candidates.empty() ? nullptr : &candidates[chosen]; }
  // That of the receiver; empty if the choice is put off.
  std::string_view channel() const {
    return candidates.empty() ? "" : std::string_view(candidate()->receiver->key.name);
  }
  bool all_inhibited() const;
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
  std::optional<ClusterWay> cluster;
  // Names that a cluster's repositories should be asked about. Their answer may change the route.
  std::vector<std::string> questions;

  const Object& first() const { return *path.front().object; }
  const Object& last() const { return *path.back().object; }
};

// How a cluster takes part in resolving a name.
struct Resolving {
  enum Instances : uint8_t {
    kAny,
    kLocalFirst,  // Whatever CLWLUSEQ says.
    kLocalOnly,   // For a queue that is read or set.
  };
  Instances instances = kAny;
  // For a bound handle: only the instance behind this channel, or with "" the one of this queue manager.
  std::optional<std::string> bound_to;
  // If the repositories have not answered, the route ends at the cluster's transmission queue with no
  // channel. It is for messages whose persistence is decided.
  bool may_defer = false;
  std::string group;  // The message's GroupId, if it has one. See Workload::for_group().
};

// It uses up no turn of the workload. An empty `queue_manager` means this one, or any member. An error's text
// is the cause, ". " and the cure; a cure that is a command has the form "To do this: COMMAND".
Route resolve(const Catalog& catalog, std::string_view queue, std::string_view queue_manager,
              const Resolving& resolving = {});

// The persistence rule, for a put with this MQMD.Persistence on a route that resolved. Fails with 2047 for
// a value that is none of the three, and with 2189 if the deciding definition is not known.
Result<ResolvedPersistence> decide_persistence(const Route& route, int32_t requested);

// The REQPSIST guard of every definition on the path. A message that came by channel is judged by PERSISTENT
// alone. Fails with 2047 and names the definition.
Status check_required_persistence(const Route& route, const ResolvedPersistence& persistence);

// DEFPSIST of a queue or a topic: an MQPER_* value.
int32_t default_persistence(const Object& object);

// "QALIAS(PAY)", as MQSC would read it: in quotes if the name has lower-case letters.
std::string destination_label(const Object& object);

}  // namespace tenace
