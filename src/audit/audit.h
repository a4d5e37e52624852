#pragma once

#include <vector>

#include "audit/estate.h"
#include "audit/finding.h"

namespace tenace::audit {

// Runs every rule over the estate, and reports on `sites`. The report points into the estate.
Report run_rules(const Estate& estate, std::vector<const Site*> sites);

// The definitions at which an application's route can start: queues of every kind, and topics. Neither
// SYSTEM objects nor temporary queues.
std::vector<const Object*> starting_points(const Site& site);

}  // namespace tenace::audit
