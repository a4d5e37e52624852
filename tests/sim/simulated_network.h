#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/random.h"
#include "net/stream.h"

namespace tenace::sim {

// Connections in memory. Nothing arrives until its action is run, so a test chooses the order of all events.
class SimulatedNetwork {
 public:
  using Action = std::function<void()>;

  struct Ends {
    std::unique_ptr<Stream> caller;
    std::unique_ptr<Stream> answerer;
  };
  // Each end has `peer` for its peer.
  Ends connect(const Peer& peer = {.remote = {"127.0.0.1"}, .loopback = true});

  // Adds one action for each direction that has something to deliver: a write, part of one, or the close.
  void add_actions(std::vector<Action>& actions, Random& random);

  // Breaks every connection, and loses what is on its way. An end that is not told hears nothing more.
  void cut(bool tell_callers, bool tell_answerers);

 private:
  struct Side;
  class End;

  std::vector<std::shared_ptr<Side>> sides_;
};

}  // namespace tenace::sim
