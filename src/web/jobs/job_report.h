#pragma once

#include <map>
#include <optional>

#include "web/jobs/order.h"

namespace tenace::web {

struct MessageCount {
  uint64_t messages = 0;
  uint64_t persistent = 0;

  void add(const MessageCount& more) {
    messages += more.messages;
    persistent += more.persistent;
  }
  static MessageCount of(const Message& message) { return {1, message.persistence().persistent() ? 1U : 0U}; }
};

// How far a job has come.
struct JobReport {
  enum State : uint8_t { kRunning, kDone, kCancelled, kFailed };

  // For the actions that change nothing.
  Status note(const Order& order, const GetReply& got);
  Json to_json(const Order& order) const;

  State state = kRunning;
  uint64_t depth = 0;  // At the start.
  uint64_t looked_at = 0;
  MessageCount done;     // Of a change, only what is committed.
  uint64_t gone = 0;     // Others took them first.
  uint64_t refused = 0;  // Dead letters that stay, since their retry failed.
  uint64_t groups = 0;
  uint64_t incomplete_groups = 0;                                   // They are left out.
  std::shared_ptr<TokenSet> tokens = std::make_shared<TokenSet>();  // Of a count that is kept.
  std::optional<Error> problem;  // What ended it, or else the first refusal.
  std::map<Reason, MessageCount> reasons;
  Json messages = Json::array();
};

}  // namespace tenace::web
