#include "channel/resync.h"

#include <fmt/core.h>

namespace tenace::mca {

DoubtVerdict judge_doubt(const SyncRecord& own, const ResyncData& theirs, const std::string& partner_id) {
  if (theirs.luwid == own.in_doubt->luwid) return DoubtVerdict::kCommit;
  if (theirs.luwid == own.last.luwid && partner_id == own.partner_id) return DoubtVerdict::kBackOut;
  return DoubtVerdict::kUnknown;
}

bool in_step(const SyncRecord& own, const ResyncData& theirs, uint32_t wrap) {
  return next_sequence(own.last.sequence, wrap) == next_sequence(theirs.sequence, wrap) &&
         (theirs.was_reset || theirs.luwid == own.last.luwid);
}

std::string describe_mismatch(const SyncRecord& own, const ResyncData& theirs, uint32_t wrap,
                              const std::string& own_name) {
  const std::string resolve =
      !own.in_doubt ? ""
                    : fmt::format(
                          "RESOLVE CHANNEL('{}') with ACTION(COMMIT) if the batch in doubt, up to number {}, "
                          "arrived or ACTION(BACKOUT) if it did not, then ",
                          own.channel, own.in_doubt->sequence);
  return fmt::format(
      "message sequence number error: the sender on {0} has {1} as its next number (last {2}, batch "
      "{3:016X}), "
      "but the receiver on {4} expects {5} (last {6}, batch {7:016X}). One end was rebuilt or restored from "
      "an "
      "old copy. Nothing was moved. Check what that end lost or would repeat, then on {0} run {8}"
      "RESET CHANNEL('{9}') and START CHANNEL('{9}')",
      own_name, next_sequence(own.last.sequence, wrap), own.last.sequence, own.last.luwid, own.partner,
      next_sequence(theirs.sequence, wrap), theirs.sequence, theirs.luwid, resolve, own.channel);
}

}  // namespace tenace::mca
