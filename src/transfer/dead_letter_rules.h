#pragma once

#include <optional>
#include <string>
#include <vector>

#include "admin/dead_letters.h"
#include "message/dead_letter.h"

// The rules table of runmqdlq.
namespace tenace {

inline constexpr size_t kMaxRulesTableBytes = size_t{1} << 20;

struct DeadLetterRule {
  enum class Action : uint8_t { kDiscard, kIgnore, kRetry, kForward };

  int line = 0;
  std::vector<std::pair<size_t, std::string>> patterns;  // The field's index, and its pattern or number.
  Action action = Action::kIgnore;
  std::string queue, queue_manager;  // FWDQ and FWDQM.
  bool keeps_header = true;
  bool uses_sender_authority = false;  // PUTAUT(CTX).
  int64_t attempts = 1;

  bool matches(const DeadLetter& letter) const;
  // For kRetry and kForward. Fails for a &REPLYQ or &DESTQ that the message leaves blank.
  Result<admin::Forwarding> forwarding(const DeadLetter& letter) const;
};

struct DeadLetterRules {
  std::string input_queue, input_queue_manager;
  int64_t retry_ms = 60'000;
  std::optional<int64_t> wait_ms;  // None for ever.
  std::vector<DeadLetterRule> rules;
};

// `table` is a file's bytes, in any encoding that runmqsc reads. An error names the line.
Result<DeadLetterRules> parse_dead_letter_rules(std::string_view table);

}  // namespace tenace
