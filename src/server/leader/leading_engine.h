#pragma once

#include <functional>

#include "engine/engine.h"
#include "server/node/node.h"

namespace tenace {

// An engine on a node's store, with no doors. It is made when the replica serves, and is of no more use once
// that has stopped. Call Engine::recover() first.
class LeadingEngine {
 public:
  explicit LeadingEngine(Node& node)
      : node_(node),
        store_(node.replica().attach()),
        engine_(store_, system_clock(), system_random(), node.logger()) {}
  ~LeadingEngine() { detach(); }

  Engine& engine() { return engine_; }
  DiskStore& store() { return store_; }

  bool deposed() const { return detached_ || !node_.replica().serving(); }
  // As Node::run_until(). False if it was deposed first.
  bool run_until(const std::function<bool()>& finished, const std::function<int64_t()>& deadline_ms = {});
  // Ends the connections that are left, and waits for all work.
  void drain();
  // A clean stop.
  Status close();
  // From now on nothing that the engine does reaches the store.
  void detach();

 private:
  Node& node_;
  DiskStore& store_;
  Engine engine_;
  bool detached_ = false;
};

}  // namespace tenace
