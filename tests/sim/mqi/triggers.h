#pragma once

#include <array>

#include "sim/mqi/book.h"

namespace tenace::sim::mqi {

// The model of triggering, for the one queue of each queue manager that has it. A monitor reads the
// initiation queue for as long as the queue manager lives.
class Triggers {
 public:
  Triggers(World& world, Book& book) : world_(world), book_(book) {}

  void monitor_asked(int node);
  void monitor_opened(int node) { watches_[node].monitored_since = world_.tick(); }
  void on_put(const Entry& entry, const Queue& queue);
  void on_trigger_message(int node, const Message& message);

  // An open for input is asked. Each is matched by one end_input().
  void begin_input(const Queue& queue);
  // `asked` is when its close was, or 0 if it never opened. With `unsettled`, a get may have held a message.
  void end_input(const Queue& queue, Tick asked, bool unsettled);
  // From now on a trigger message may rightly be missing.
  void excuse(int node);

  void node_lost(int node);
  // The monitor waits, and nothing is under way.
  void at_rest(int node);

 private:
  struct Watch {
    std::vector<const Entry*> entries;
    int inputs = 0;
    int monitor_opens = 0;
    int messages = 0;
    int messages_in_this_life = 0;
    Tick monitored_since = kNever;
    Tick unread_since = 0;
    Tick last_message = 0;
    bool unsure = false;  // Until the next close.
    bool excused = false;
  };

  World& world_;
  Book& book_;
  std::array<Watch, 2> watches_;
};

}  // namespace tenace::sim::mqi
