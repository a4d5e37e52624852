#pragma once

#include <string>
#include <vector>

#include "audit/site.h"
#include "base/result.h"

// What a running queue manager hands to explain and audit: its definitions cut down to the
// attributes that play a part, with its depths and counters.
namespace tenace::audit {

inline constexpr const char* kSnapshotVerb = "snapshot";

// A snapshot is the facts, and then each object of kTypesThatPlayAPart.
std::string encode_snapshot_facts(const LiveFacts& facts);
std::string encode_snapshot_object(const Object& object);
Result<Site> decode_snapshot(const std::vector<std::string>& values);

}  // namespace tenace::audit
