#pragma once

#include <string>
#include <vector>

#include "audit/site.h"
#include "base/result.h"

// What a running queue manager hands to explain and audit: its definitions at one moment, cut down to the
// attributes that play a part, with its depths and counters.
namespace tenace::audit {

inline constexpr const char* kSnapshotVerb = "snapshot";

std::vector<std::string> encode_snapshot(const Catalog& catalog, const LiveFacts& facts);
Result<Site> decode_snapshot(const std::vector<std::string>& values);

}  // namespace tenace::audit
