#pragma once

#include <string_view>
#include <vector>

#include "audit/journey.h"

namespace tenace::audit {

// A subscription that names its queue, and the way there. No DEFPSIST on that way affects a publication.
struct Subscriber {
  const Object* subscription;
  Journey journey;
};

// The subscription's full topic string, wildcards and all.
std::string topic_filter(const Site& site, const Object& subscription);

// Those of `site`, SYSTEM ones aside.
std::vector<Subscriber> subscribers(const Estate& estate, const Site& site);
// Those that would get a message at the end of this journey; none unless it ends at a topic.
std::vector<Subscriber> subscribers(const Estate& estate, const Journey& publication);

}  // namespace tenace::audit
