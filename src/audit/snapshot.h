#pragma once

#include <string>
#include <vector>

#include "audit/site.h"
#include "base/result.h"

// What a running queue manager hands to explain and audit: its definitions cut down to the
// attributes that play a part, with its depths and counters.
namespace tenace::audit {

// Its arguments are none, or the queue's and the queue manager's name that a program opens.
inline constexpr const char* kSnapshotVerb = "snapshot";

// A snapshot is the facts, and then each object of kTypesThatPlayAPart and each cluster record.
std::string encode_snapshot_facts(const LiveFacts& facts);
std::string encode_snapshot_object(const Object& object);
std::string encode_snapshot_record(const ClusterRecord& record);
Result<Site> decode_snapshot(const std::vector<std::string>& values);

}  // namespace tenace::audit
