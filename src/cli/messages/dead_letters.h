#pragma once

#include <optional>
#include <string>
#include <vector>

#include "message/dead_letter.h"
#include "mqi/connection/client.h"

namespace tenace {

// The queue manager's DEADQ. Fails if it has none.
Result<std::string> inquire_dead_letter_queue(Client& client);

struct DeadLetterEntry {
  MQMD md;  // As it lies on the queue.
  std::string token;
  int32_t length = 0;
  std::optional<UnwrappedDeadLetter> header;  // None if the message has no MQDLH. It has no body.
};

// A dead-letter queue, through an ordinary connection. Each change is one unit of work.
class DeadLetterQueue {
 public:
  // An empty `queue` means the queue manager's DEADQ.
  static Result<DeadLetterQueue> open(const std::string& queue_manager, std::string queue, bool to_change);

  const std::string& name() const { return name_; }
  // What is there now, so that a retried message that comes back is not met again.
  Result<std::vector<DeadLetterEntry>> list();
  // Puts the message without its MQDLH, with its ids, context and persistence, to where it was going or to
  // `other_queue`. After a failure it is still on the dead-letter queue.
  Status retry(const DeadLetterEntry& entry, const std::string& other_queue);
  Status discard(const DeadLetterEntry& entry);

 private:
  DeadLetterQueue(Client client, std::string name, MQHOBJ handle)
      : client_(std::move(client)), name_(std::move(name)), handle_(handle) {}

  Result<GetCall> get(int32_t options, int32_t length, const std::string& token = "");
  Status move(const DeadLetterEntry& entry, const std::string& other_queue);

  Client client_;
  std::string name_;
  MQHOBJ handle_;
};

}  // namespace tenace
