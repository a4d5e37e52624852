#pragma once

#include "engine/queue/messages.h"
#include "engine/timers/timers.h"

namespace tenace::core {

// Frees the messages of a deleted queue, a slice in each turn. A clear is a deletion too: the name passes to
// a new, empty queue.
//
// The transaction that deletes the queue carries marker(). That makes the deletion whole at once, whatever
// the depth: a restart that finds the marker goes on with the disposal.
class Disposal {
 public:
  Disposal(Queues& queues, Messages& messages, Timers& timers, Budget& budget)
      : queues_(queues), messages_(messages), timers_(timers), budget_(budget) {}

  static StateChange marker(QueueId queue);
  static QueueId marked_queue(std::string_view key);

  // Requires that the queue is deleted, and that any of its uncommitted messages is not persistent.
  void start(Queue& queue, bool is_marked);

 private:
  // Returns whether it is finished.
  bool run_slice(Queue& queue, ScanPosition& position);

  Queues& queues_;
  Messages& messages_;
  Timers& timers_;
  Budget& budget_;
  std::map<QueueId, ScanPosition> positions_;
};

}  // namespace tenace::core
