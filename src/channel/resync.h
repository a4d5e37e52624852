#pragma once

#include <string>

#include "channel/records.h"
#include "wire/message_flows.h"

// What a sending end concludes from the last batch that its partner says it committed.
namespace tenace::mca {

enum class DoubtVerdict : uint8_t { kCommit, kBackOut, kUnknown };

// | The receiver's last batch                       | Verdict  |
// | the one in doubt                                | kCommit  |
// | the one before it, and the QMID has not changed | kBackOut |
// | anything else: an end was rebuilt or restored   | kUnknown |
DoubtVerdict judge_doubt(const SyncRecord& own, const ResyncData& theirs, const std::string& partner_id);

// Whether the ends agree on where they are. Equal numbers are not enough, because numbers wrap, unless an
// operator has set the receiver's.
bool in_step(const SyncRecord& own, const ResyncData& theirs, uint32_t wrap);

// For the log of both ends: both numbers, and the commands that mend it.
std::string describe_mismatch(const SyncRecord& own, const ResyncData& theirs, uint32_t wrap,
                              const std::string& own_name);

}  // namespace tenace::mca
