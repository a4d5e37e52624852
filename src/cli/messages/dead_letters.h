#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "admin/dead_letters.h"
#include "message/dead_letter.h"
#include "mqi/connection/client.h"

namespace tenace {

// The queue manager's DEADQ. Fails if it has none.
Result<std::string> inquire_dead_letter_queue(Client& client);

struct DeadLetterEntry {
  MQMD md;  // As it lies on the queue.
  uint64_t token = 0;
  int32_t length = 0;
  std::optional<UnwrappedDeadLetter> header;  // None if the message has no MQDLH. It has no body.
};

// A dead-letter queue of a queue manager on this machine.
class DeadLetterQueue {
 public:
  // An empty `queue` means the queue manager's DEADQ.
  static Result<DeadLetterQueue> open(const std::string& queue_manager, std::string queue);

  const std::string& name() const { return name_; }
  // The first or the next. None if there is none.
  Result<std::optional<DeadLetterEntry>> browse(bool first, int32_t wait_ms = 0);
  // What is there now, so that a retried message that comes back is not met again.
  Result<std::vector<DeadLetterEntry>> list();
  // See admin/dead_letters.h. After a failure the messages are still on the dead-letter queue.
  Status retry(const DeadLetterEntry& entry, const admin::Forwarding& to);
  Result<size_t> discard(std::span<const DeadLetterEntry> entries);

 private:
  DeadLetterQueue(Client client, std::string name, MQHOBJ handle)
      : client_(std::move(client)), name_(std::move(name)), handle_(handle) {}

  Result<std::string> ask(const char* verb, std::vector<std::string> args);

  Client client_;
  std::string name_;
  MQHOBJ handle_;
};

}  // namespace tenace
