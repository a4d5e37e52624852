#pragma once

#include <optional>
#include <vector>

#include "engine/status.h"
#include "store/store.h"

namespace tenace::core {

// An XA branch as the log holds it, from its prepare until it is finished or forgotten.
struct BranchRecord {
  BranchStatus status;  // Without its queues.
  // Of one that is prepared. Its puts are in the log too, and only this record hides them.
  std::vector<MessageNumber> puts;
  std::vector<MessageNumber> gets;
};

StateChange storing(const BranchRecord& record);
StateChange erasing(const xa::Xid& xid);
std::optional<BranchRecord> decode_branch_record(std::string_view key, std::string_view value);

}  // namespace tenace::core
