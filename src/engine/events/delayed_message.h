#pragma once

#include <optional>

#include "base/json.h"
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

// What an operator is told of such a message.
struct DelayLabel {
  std::string queue;
  std::string queue_manager;
  std::string topic_string;
  int64_t due_wall_ms = 0;

  // It needs no more of a body than this.
  static constexpr size_t kMaxBytes = 2 * MQ_Q_NAME_LENGTH + MQ_TOPIC_STR_LENGTH + 12;
  static std::optional<DelayLabel> read(const MQMD& md, std::string_view body);
  // "Q", "Q@QM2" or "topic 'a/b'".
  std::string destination() const;
  Json to_json() const;
};

}  // namespace tenace::core
