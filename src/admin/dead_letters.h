#pragma once

#include <functional>
#include <string>
#include <vector>

#include "admin/command.h"

// What an operator does with dead letters, from `tenace dlq` and the console alike. Each is one unit of work
// with the operator's rights, so a failure changes nothing. `done` runs once, perhaps inside the call.
namespace tenace::admin {

// Where a dead letter is to go. With no queue, that is where it was going.
struct Forwarding {
  std::string queue, queue_manager;
  bool keeps_header = false;
  bool needs_sender_authority = false;  // As it always does with no queue.
};

// Their arguments: the dead-letter queue, and the tokens in decimal with commas between. A retry's go on with
// the members of a Forwarding, in which true is "1".
inline constexpr char kRetryDeadLetterVerb[] = "dlq-retry";
inline constexpr char kDiscardDeadLettersVerb[] = "dlq-discard";
inline constexpr size_t kMaxDiscardedAtOnce = 500;

// Puts the message without its MQDLH, with its ids, context and persistence, unless `to` says otherwise.
// It stays the message of whoever put it on the dead-letter queue: a command runs, and reports
// are sent, as that one. That one must also be allowed to put wherever the message itself says.
void retry_dead_letter(const QueueManager& manager, const Principal& principal, const std::string& queue,
                       uint64_t token, const Forwarding& to, Completion done);

// Removes those that are still there, logs that, and says how many they were.
void discard_dead_letters(const QueueManager& manager, const Principal& principal, const std::string& queue,
                          std::vector<uint64_t> tokens, std::function<void(Result<size_t>)> done);

}  // namespace tenace::admin
