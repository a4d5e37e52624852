#pragma once

#include <memory>
#include <string>
#include <vector>

#include "web/jobs/criteria.h"
#include "web/jobs/token_set.h"

namespace tenace::web {

// What a job is to do with which messages of a queue.
struct Order {
  enum Action : uint8_t { kFind, kCount, kList, kDelete, kMove, kCopy, kRetry };
  // A restart may give the token of a non-persistent message to another, so the id goes with it.
  struct Chosen {
    uint64_t token;
    std::string message_id;
  };

  static Result<Order> from_json(std::string queue, const Json& json);

  std::string_view verb() const;
  bool changes() const { return action >= kDelete; }
  bool covers(uint64_t token) const { return !agreed || agreed->contains(token); }
  bool removes() const { return changes() && action != kCopy; }

  Action action = kFind;
  std::string queue;
  Criteria criteria;
  std::optional<std::vector<Chosen>> chosen;  // Instead of a pass through the queue.
  std::vector<uint64_t> after;                // The pass starts behind the last of these that is still there.
  uint64_t skip = 0;                          // How many of those that match are passed over.
  uint64_t limit = UINT64_MAX;
  bool keep = false;    // A count that a change will name.
  std::string counted;  // The id of such a count, and its messages. All others are left alone.
  std::shared_ptr<const TokenSet> agreed;
  bool apart = false;  // Otherwise a message brings along the rest of its group, or its segments.
  std::string to, to_queue_manager;
};

}  // namespace tenace::web
