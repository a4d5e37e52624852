#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "audit/estate.h"
#include "catalog/resolve.h"

// A put, followed from one queue manager into the next. Each leg is the engine's own resolve().
namespace tenace::audit {

inline constexpr size_t kMaxLegs = 32;
// Stands for whichever queue is addressed through a queue-manager alias or a transmission queue.
inline constexpr std::string_view kAnyQueue = "*";

// The way from one leg to the next.
struct Crossing {
  const Object* sender = nullptr;    // Null within a cluster.
  const Object* receiver = nullptr;  // Null if it is not among the definitions given.
  bool by_cluster = false;
  const Bridged* bridge = nullptr;

  const Object* channel() const { return sender != nullptr ? sender : receiver; }
  // As far as is known: it takes FAST at both ends.
  bool fast() const;
};

struct Leg {
  const Site* site;
  Route route;
  Crossing onward;
};

enum class Ending : uint8_t {
  kDelivered,
  kBroken,      // Names do not resolve.
  kNoChannel,   // It waits on a transmission queue that no channel reads.
  kNotChecked,  // It leaves the queue managers that were given.
};

// One definition on a journey.
struct Visit : Held {
  Decider role;
  size_t leg;
};

struct StreamCopy;

struct Journey {
  std::vector<Leg> legs;
  Ending ending = Ending::kDelivered;
  Error problem;  // Unless it is delivered. The reason counts only if it is broken.

  std::vector<Visit> visits;
  // The visit whose DEFPSIST an untouched MQMD takes. None if the open fails, or if it is a cluster queue
  // that was not given.
  std::optional<size_t> deciding;
  // If a cluster instance decides, all that the put could have chosen.
  std::vector<Held> instances;
  std::shared_ptr<const StreamCopy> copy;  // If it is delivered to a queue with a STREAMQ.

  const Visit& decider() const { return visits.at(deciding.value_or(visits.size())); }
  bool persistent() const { return deciding && says_yes(*decider().object); }
  bool unpredictable() const;  // The instances disagree, and the journey follows one that says NO.
  bool open_fails() const { return ending == Ending::kBroken && legs.size() == 1; }
};

// The copy that a queue makes of each message. It has the original's persistence, so nothing on its own
// journey decides.
struct StreamCopy {
  Held source;
  Journey journey;

  bool required() const { return source.object->number(MQIA_STREAM_QUEUE_QOS) == MQST_MUST_DUP; }
  std::string_view quality() const { return required() ? "MUSTDUP" : "BESTEF"; }
};

// The lowest CAPEXPRY on a journey, and the definition that has it.
struct ExpiryCap {
  int32_t tenths;
  Held set_by;

  std::string seconds() const;  // "60 s" or "0.5 s".
};

// What becomes of a put with one value of MQMD.Persistence.
struct Fate {
  std::optional<ResolvedPersistence> persistence;  // None if it is not known.
  Status refused;                                  // The put fails.
  Status undelivered;                              // A later queue manager will not take the message.
};

Journey trace(const Estate& estate, const Site& site, std::string_view queue, std::string_view queue_manager);
// A put that has this queue definition first, or a publication on this topic object.
Journey trace(const Estate& estate, const Site& site, const Object& first);
Journey trace_publication(const Site& site, std::string_view topic, std::string_view topic_string);

// A definition as seen from `viewpoint`: "QLOCAL(IN)", or "QLOCAL(IN) on QM2".
std::string label_from(const Site& viewpoint, const Held& held);

Fate fate_of(const Journey& journey, int32_t requested);

// The journey of the last copy that comes of a message, or its own if none does. No other can end at a topic.
const Journey& last_copy_of(const Journey& journey);

std::optional<ExpiryCap> expiry_cap_of(const Journey& journey);
// A definition's own CAPEXPRY, in CUSTOM or not: tenths of a second, or MQEI_UNLIMITED.
int32_t own_expiry_cap(const Object& object);

}  // namespace tenace::audit
