#pragma once

#include <array>
#include <list>
#include <map>
#include <optional>

#include "engine/queue/entry.h"

namespace tenace::core {

struct Consumer;

// The consumers that wait on one queue. A message that arrives is shown only to those that could want it, in
// MQ's order, and to no more of them once it is taken.
class Waiters {
 public:
  // In the order of service.
  enum Kind : uint8_t {
    kBrowser,   // First, so that they see a message before another get removes it.
    kNamed,     // It names a MsgId or CorrelId, which has arrived.
    kFiltered,  // It has a selector, or wants a group.
    kPlain,
    kWatching,  // Plain, with no credit.
    kKinds,
  };

  // Where a consumer waits.
  struct Place {
    Kind kind = kPlain;
    std::list<Consumer*>::iterator in_list;
    std::multimap<Id, Consumer*>* ids = nullptr;  // Instead, while its id has not arrived.
    std::multimap<Id, Consumer*>::iterator in_ids;
  };

  // If either id is given, only a message that has it wakes the consumer.
  void add(Consumer& consumer, Kind kind, const Id& message_id, const Id& correlation_id);
  void remove(Consumer& consumer);
  bool empty() const { return size_ == 0; }

  void wake_for(const Entry& arrived);
  // Whether there is a message or not, because their gets may now fail.
  void wake_all();

  // Removes and returns the next consumer that should look; null when the round is over.
  Consumer* next(uint64_t available);
  // Whether the round ended with watchers that were not told, since as many were told as there are messages.
  bool has_untold_watchers() const { return due_[kWatching] > 0 && !lists_[kWatching].empty(); }
  void start_round();

 private:
  void make_due(std::multimap<Id, Consumer*>& ids, const Id* only);

  std::array<std::list<Consumer*>, kKinds> lists_;
  std::array<size_t, kKinds> due_{};  // How many at the front of each have not looked yet.
  std::multimap<Id, Consumer*> by_message_id_;
  std::multimap<Id, Consumer*> by_correlation_id_;
  size_t size_ = 0;
  uint64_t watchers_told_ = 0;
  bool waking_all_ = false;
};

}  // namespace tenace::core
