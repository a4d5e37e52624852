#pragma once

#include <deque>
#include <span>
#include <string>
#include <vector>

#include "audit/site.h"
#include "catalog/resolve.h"

// What running members have learnt of the rest of their clusters.
namespace tenace::audit {

// A site for each member that is not among `given`, with only what it shares.
std::deque<Site> sites_learnt_by(std::span<const Site> given);

// The other members that get a copy of a publication. `topic` is from resolve_topic().
std::vector<std::string> subscribing_members(const Site& site, const Route& topic);

}  // namespace tenace::audit
