#pragma once

#include <functional>
#include <vector>

#include "engine/engine.h"
#include "sim/mqi/book.h"
#include "sim/mqi/branches.h"
#include "sim/mqi/consumers.h"
#include "sim/mqi/producers.h"
#include "sim/mqi/triggers.h"

namespace tenace::sim::mqi {

// The parts of the model together, and the changes that concern them all. What is right comes from IBM's
// documentation of MQ; no part uses the engine's code to decide it.
class Model {
 public:
  explicit Model(World& world)
      : book(world),
        producers(world, book),
        consumers(world, book),
        triggers(world, book),
        branches(world, book),
        world_(world) {}

  // Each change begins when it is asked, and ends with its answer.
  void begin_change(Queue& queue, const Settings& settings);
  static void end_change(Queue& queue, bool done);

  // A null destination is a managed queue.
  Subscription& begin_subscription(Subscription subscription, Queue* destination);
  void begin_move(Subscription& subscription, Queue* destination);
  void begin_removal(Subscription& subscription);
  void end_change(Subscription& subscription, bool done);
  // No answer will come. The catalog will show what happened.
  void abandon_change(Subscription& subscription) { unanswered_.push_back(&subscription); }

  void set_short_of_space(int node, bool is_short);
  // Its applications have been abandoned already.
  void node_lost(int node);
  // It looks only at what an operator can be shown: definitions, depths and branches.
  void at_rest(bool channels_empty, const std::function<Engine&(int node)>& engine_of);

  Book book;
  Producers producers;
  Consumers consumers;
  Triggers triggers;
  Branches branches;

 private:
  void review();

  World& world_;
  std::vector<Subscription*> unanswered_;
};

}  // namespace tenace::sim::mqi
