#pragma once

#include <optional>

#include "engine/produce/draft.h"

namespace tenace::core {

// A message that waits for its time, as it lies on kDelayQueue. The descriptor there tells an operator where
// it goes (ReplyToQ and ReplyToQMgr) and when (ApplIdentityData). Its CorrelId holds that time for the
// engine, so a restart need not read it.
struct DelayedMessage {
  std::string queue;
  std::string queue_manager;
  std::string topic_string;  // Instead, for a publication.
  int32_t put_options = 0;
  int32_t publication_level = 9;
  int64_t sent_wall_ms = 0;
  Draft draft;

  Draft wrap(int64_t due_wall_ms) const;
  // None if it is not one.
  static std::optional<DelayedMessage> unwrap(const Message& message);
  static std::optional<int64_t> due_wall_ms(const Entry& entry);
};

}  // namespace tenace::core
