#pragma once

#include <deque>
#include <functional>
#include <memory>

#include "engine/calls/connections.h"
#include "engine/pubsub/publisher.h"

namespace tenace::core {

// The puts to topics that have too many subscribers for one turn. They go out one after the other, so that
// all subscribers see them in the same order. Their copies stay hidden until the last is made.
class WidePublications {
 public:
  struct Put {
    ConnectionId connection = 0;
    std::unique_ptr<Fanout> fanout;
    bool syncpoint = false;
    bool failure_dooms_work = false;
    // With the work that must be durable first, if any. Never called if the connection's work was backed out.
    std::function<void(Outcome, UnitOfWork* ending)> done;
  };

  WidePublications(Connections& connections, Publisher& publisher, WorkTable& work, Timers& timers)
      : connections_(connections), publisher_(publisher), work_(work), timers_(timers) {}

  // Until it is done, its connection makes no other call, but may be abandoned.
  void add(Put put);

 private:
  // Returns whether it has ended.
  bool go_on(Put& put);

  Connections& connections_;
  Publisher& publisher_;
  WorkTable& work_;
  Timers& timers_;
  std::deque<Put> puts_;
  UnitOfWork* own_work_ = nullptr;  // Of the first, if it is outside syncpoint.
};

}  // namespace tenace::core
