#pragma once

#include <functional>
#include <string>
#include <vector>

#include "admin/command.h"
#include "catalog/catalog.h"
#include "engine/calls.h"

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

// Fails with 2260 for a message with no MQXQH that would land on a transmission queue by that queue's own
// name. A channel could only make a dead letter of it. Fails with 2057 for a bridge's own queues.
Status check_can_travel(const Catalog& catalog, const OpenRequest& target, const MQMD& md);

// The put, under syncpoint, that passes a message on as retry_dead_letter() describes. With `keeps_header`
// and a queue, it need not be a dead letter.
struct Resending {
  OpenRequest target;
  PutRequest put;
};
Result<Resending> plan_resending(const Catalog& catalog, const Message& message, const Forwarding& to);

// Puts the message without its MQDLH, with its ids, context and persistence, unless `to` says otherwise.
// It stays the message of whoever put it on the dead-letter queue: a command runs, and reports
// are sent, as that one. That one must also be allowed to put wherever the message itself says.
void retry_dead_letter(const QueueManager& manager, const Principal& principal, const std::string& queue,
                       uint64_t token, const Forwarding& to, Completion done);

// Removes those that are still there, logs that, and says how many they were.
void discard_dead_letters(const QueueManager& manager, const Principal& principal, const std::string& queue,
                          std::vector<uint64_t> tokens, std::function<void(Result<size_t>)> done);

}  // namespace tenace::admin
