#include "sim/mqi/run.h"

#include <list>

#include "sim/mqi/administrator.h"
#include "sim/mqi/application.h"
#include "sim/mqi/definitions.h"

namespace tenace::sim::mqi {
namespace {

constexpr int kMostTurnsToRest = 300'000;
constexpr int kMostRoundsToEmpty = 150;
// Longer than any retry or sweep takes to come round.
constexpr int64_t kPatienceMs = 61'000;
constexpr const char* kHeldReportQueue = "SYSTEM.HELD.REPORT.QUEUE";
// A call may look at each message a few times, but not once for each other message.
constexpr uint64_t kLooksPerMessage = 20;

uint64_t depth_of(const QueueStatus& status) { return status.persistent_depth + status.non_persistent_depth; }

class Run {
 public:
  Run(const Plan& plan, const HostingFactory& host, Tallies& tallies, bool tracing)
      : world_(plan, tracing), hosting_(host(world_)), tallies_(tallies), nodes_(plan.nodes()) {}

  std::optional<Violation> run() {
    SIM_TRACE(world_, "seed {} has {}", world_.plan.seed, describe(world_.plan.features));
    choose_definitions(world_, model_.book);
    for (int node = 0; node < world_.plan.nodes(); ++node)
      hosting_->create(objects_of(world_, model_.book, node));
    if (ok()) after_turn();
    // Otherwise an early crash would leave an empty store.
    settle();
    if (world_.has(Feature::kDepth)) build_backlog();
    for (int moves = 0; moves < world_.plan.moves && ok(); ++moves) {
      move();
      if (world_.chance(world_.plan.rest_percent)) settle();
      for (int turns = world_.below(6); turns > 0 && turn();) --turns;
    }
    end_faults();
    resolve_branches();
    do {
      empty_queues();
    } while (ok() && take_latecomers());
    for (int node = 0; node < world_.plan.nodes() && ok(); ++node) check_nothing_is_left(node);
    tally();
    return world_.violation();
  }

 private:
  struct Node {
    uint64_t life = 0;  // Of its server; 0 while it has none.
    Effort effort;
    Connection* monitor = nullptr;
    bool monitor_is_open = false;
  };

  bool ok() const { return !world_.violation(); }
  Engine& engine(int node) { return hosting_->server(node)->engine(); }

  void tally() {
    tallies_.letters += model_.book.next_serial() - 1;
    tallies_.runs_with_held_reports += held_reports_ ? 1 : 0;
    tallies_.prepared_branches += model_.branches.tally().prepared;
    tallies_.branches_over_crashes += model_.branches.tally().over_crashes;
    tallies_.heuristic_outcomes += model_.branches.tally().by_hand;
    for (const Copy& copy : model_.book.copies()) {
      if (!copy.seen) continue;
      ++tallies_.seen_by_role[static_cast<size_t>(copy.role)];
      if (copy.queue->place == Place::kDeadLetters) ++tallies_.dead_letters;
      if (copy.entry->delay && !is_report(copy.role)) ++tallies_.delayed;
    }
  }

  bool holds_reports(int node) {
    const std::optional<QueueStatus> status = engine(node).queue_status(kHeldReportQueue);
    held_reports_ = held_reports_ || status.has_value();
    return status && depth_of(*status) > 0;
  }

  // Only retained publications may stay, each perhaps with a body that it once shared.
  void check_nothing_is_left(int node) {
    const uint64_t retained = depth_of(*engine(node).queue_status("SYSTEM.RETAINED.PUB.QUEUE"));
    const uint64_t stored = hosting_->server(node)->stored_messages();
    if (retained > model_.producers.topics_retained(node))
      world_.object("a topic has more than one retained publication");
    uint64_t events = 0;
    for (const auto& [name, persistent] : kEventQueues) {
      const QueueStatus queue = engine(node).queue_status(name).value_or(QueueStatus());
      events += depth_of(queue);
      if ((persistent ? queue.non_persistent_depth : queue.persistent_depth) > 0)
        world_.object("an event lacks the persistence of its queue", name);
    }
    if (stored > 2 * retained + events)
      world_.object("the store keeps messages that nobody can get",
                    fmt::format("{} at {}", stored, node_name(node)));
  }

  Connection& connect(int node) {
    Server& server = *hosting_->server(node);
    std::unique_ptr<Client> client =
        world_.chance(Feature::kDoor, 60)
            ? call_through_door(server,
                                [this](const std::string& text) { world_.object("at the door: " + text); })
            : call_directly(server);
    // Those that have ended are kept, so that an answer which should not have come is noticed.
    return connections_.emplace_back(world_, model_, *hosting_, node, std::move(client),
                                     static_cast<int>(connections_.size()));
  }

  void move() {
    ++moves_since_rest_;
    applications_.remove_if([](const Application& application) { return application.connection().ended(); });
    const int node = world_.below(nodes_.size());
    if (std::cmp_less(applications_.size(), world_.plan.applications) && nodes_[node].life != 0) {
      applications_.emplace_back(world_, model_, connect(node));
    } else if (world_.chance(2)) {
      strike(node);
    } else if (world_.chance(9)) {
      pass_time(world_.one_of({10, 60, 100, 400, 1000, world_.chance(30) ? 6000 : 30}));
    } else if (world_.chance(9)) {
      administrator_.move();
    } else if (!applications_.empty()) {
      auto application = std::next(applications_.begin(), world_.below(applications_.size()));
      if (application->connection().busy())
        application = std::next(applications_.begin(), world_.below(applications_.size()));
      application->move();
    }
    after_turn();
  }

  void tally_events() {
    for (const auto& [name, times] : hosting_->tally()) {
      auto* event = std::ranges::find_if(tallies_.events, [&name = name](const Tallies::Event& known) {
        return known.name[0] == 0 || known.name.data() == name;
      });
      TENACE_CHECK(event != tallies_.events.end() && name.size() < event->name.size());
      name.copy(event->name.data(), name.size());
      event->times += times;
    }
  }

  void pass_time(int64_t ms) {
    world_.clock.advance_ms(ms);
    SIM_TRACE(world_, "{} ms have passed", ms);
    model_.producers.notice_time();
  }

  void strike(int node) {
    const bool is_short = model_.book.short_of_space(node);
    if (world_.chance(Feature::kFullDisks, is_short ? 30 : 50)) return limit_disk(node, !is_short);
    if (world_.has(Feature::kChannels) && world_.chance(Feature::kLinkCuts, 50)) {
      SIM_TRACE(world_, "the link is cut");
      return hosting_->strike(node, Fault::kLinkCut);
    }
    if (world_.chance(Feature::kPowerCuts, 50))
      return hosting_->strike(node,
                              world_.one_of({Fault::kPowerCut, Fault::kPowerCutSoon, Fault::kPowerCutSoon}));
    if (world_.chance(Feature::kKills, 50)) hosting_->strike(node, Fault::kKill);
  }

  void limit_disk(int node, bool limited) {
    SIM_TRACE(world_, "the disk of {} {}", node_name(node), limited ? "is full" : "has room");
    if (limited) ++tallies_.full_disks;
    hosting_->limit_disk(node, limited);
    if (!limited) {
      // The store looks for room again about once a second.
      settle();
      pass_time(1100);
      settle();
    }
    model_.set_short_of_space(node, limited);
  }

  bool turn() {
    if (!ok()) return false;
    bool happened = hosting_->step();
    if (!ok()) return false;
    after_turn();
    for (int node = 0; node < world_.plan.nodes(); ++node) happened = serve_monitor(node) || happened;
    return happened;
  }

  bool serve_monitor(int index) {
    Node& node = nodes_[index];
    if (!world_.has(Feature::kTriggers) || node.life == 0 ||
        (node.monitor != nullptr && node.monitor->busy()))
      return false;
    if (node.monitor == nullptr) {
      node.monitor = &connect(index);
    } else if (!std::exchange(node.monitor_is_open, true)) {
      node.monitor->open_initiation_queue();
    } else {
      node.monitor->await_trigger();
    }
    after_turn();
    return true;
  }

  void after_turn() {
    tallies_.turns.fetch_add(1, std::memory_order_relaxed);
    model_.producers.notice_time();
    for (int index = 0; index < world_.plan.nodes(); ++index) {
      Node& node = nodes_[index];
      const Server* server = hosting_->server(index);
      const Effort effort = server != nullptr ? server->effort() : Effort();
      if (const uint64_t life = server != nullptr ? server->life() : 0; life != node.life) {
        if (node.life != 0) lose(index);
        node = {life, effort};
      }
      const Effort spent{effort.steps - node.effort.steps, effort.reads - node.effort.reads,
                         effort.store_calls - node.effort.store_calls};
      node.effort = effort;
      work_since_rest_ += spent.steps + spent.store_calls;
      if (spent.steps > kTurnBudget.steps || spent.reads > kTurnBudget.reads ||
          spent.store_calls > kTurnBudget.store_calls) {
        world_.object("a turn of the loop exceeded its work budget",
                      fmt::format("{} steps, {} reads, {} calls of the store", spent.steps, spent.reads,
                                  spent.store_calls));
      }
    }
  }

  void lose(int node) {
    ++tallies_.crashes;
    for (Connection& connection : connections_) {
      if (connection.node() == node) connection.lose();
    }
    administrator_.node_lost(node);
    model_.node_lost(node);
  }

  bool channel_is_empty(int node) {
    if (!world_.has(Feature::kChannels)) return true;
    const QueueStatus status = *engine(node).queue_status(transmission_queue_at(node));
    return depth_of(status) + status.uncommitted == 0;
  }
  bool channels_are_empty() { return channel_is_empty(0) && channel_is_empty(1); }

  void settle() {
    for (int turns = 0; turn(); ++turns) {
      if (turns == kMostTurnsToRest) world_.object("the queue managers never come to rest");
    }
    if (!ok()) return;
    uint64_t waiting = 0;
    for (const Application& application : applications_) {
      const Connection& connection = application.connection();
      if (connection.ended() || !connection.busy()) continue;
      ++waiting;
      if (!connection.getting()) world_.object("a call was never answered");
    }
    if (administrator_.busy() && !administrator_.waits_for_time())
      world_.object("a command was never answered");
    for (int node = 0; node < world_.plan.nodes(); ++node) {
      if (engine(node).busy()) world_.object("an engine is busy, and nothing is under way");
    }
    const uint64_t messages = model_.book.copies().size() + 100;
    if (work_since_rest_ > kLooksPerMessage * messages * (moves_since_rest_ + waiting + 1))
      world_.object("the work grew faster than the queues",
                    fmt::format("{} steps for {} messages", work_since_rest_, messages));
    work_since_rest_ = moves_since_rest_ = 0;
    model_.at_rest(channels_are_empty(), [this](int node) -> Engine& { return engine(node); });
    if (world_.chance(20))
      check_depth(
          model_.book.queue(world_.below(nodes_.size()), static_cast<Place>(world_.below(kNamedPlaces))));
  }

  void check_depth(const Queue& queue) {
    const std::optional<QueueStatus> status = engine(queue.node).queue_status(queue.name);
    // The pieces of a copy that the queue manager has not really cut are one message.
    const auto is_there = [&](const Copy* copy) {
      return copy->queue == &queue && copy->range.begin == 0 && copy->free_since(world_.now_ms()) != kNever;
    };
    if (std::cmp_less(status ? depth_of(*status) : 0, std::ranges::count_if(queue.copies, is_there)))
      world_.object("a queue's depth is less than the messages that must be on it", queue.describe());
  }

  // Alone, and until its agenda is done.
  void work_off(Application& application) {
    const Connection& connection = application.connection();
    while (ok() && !connection.ended() && (connection.busy() || application.has_agenda())) {
      if (!connection.busy()) {
        ++moves_since_rest_;
        application.move();
        after_turn();
      } else if (!turn()) {
        world_.object("a call was never answered");
      }
    }
    settle();
  }

  void build_backlog() {
    if (!ok()) return;
    Application& application = applications_.emplace_back(world_, model_, connect(0));
    application.plan_backlog(3000 + world_.below(1000));
    work_off(application);
  }

  void end_faults() {
    if (!ok()) return;
    SIM_TRACE(world_, "the faults end");
    hosting_->disarm();
    settle();
    tally_events();
    for (int node = 0; node < world_.plan.nodes() && ok(); ++node) {
      if (model_.book.short_of_space(node)) limit_disk(node, false);
    }
    for (Application& application : applications_) {
      Connection& connection = application.connection();
      if (!ok() || connection.ended()) continue;
      ++moves_since_rest_;
      connection.busy() || world_.chance(30) ? connection.hang_up() : connection.disconnect();
      after_turn();
    }
    settle();
    for (int seconds = 0; ok() && administrator_.busy(); ++seconds) {
      if (seconds * 1000 > kPatienceMs) world_.object("a channel never stopped");
      pass_time(1000);
      settle();
    }
    for (int commands = 0; ok() && administrator_.restore(); ++commands) {
      if (commands > 10 * kNamedPlaces) world_.object("the queues cannot be restored");
      settle();
    }
    // All that was answered must be durable, not just there.
    if (ok() && world_.chance(Feature::kPowerCuts, 40)) cut_all_power();
  }

  void cut_all_power() {
    for (int node = 0; node < world_.plan.nodes() && ok(); ++node) {
      hosting_->strike(node, Fault::kPowerCut);
      if (ok()) after_turn();
    }
    settle();
  }

  void resolve_branches() {
    for (int node = 0; node < world_.plan.nodes(); ++node) {
      while (ok() && !model_.branches.in_doubt(node).empty()) {
        Application& manager = applications_.emplace_back(world_, model_, connect(node));
        manager.plan_to_resolve_branches();
        work_off(manager);
      }
    }
  }

  // Whether any queue had a message.
  bool empty_queues_of(int node) {
    Application* reader = nullptr;
    const auto plan_if_deep = [&](const std::string& name, auto& source) {
      const std::optional<QueueStatus> status = engine(node).queue_status(name);
      if (!status || depth_of(*status) == 0) return;
      if (reader == nullptr) reader = &applications_.emplace_back(world_, model_, connect(node));
      reader->plan_to_empty(source);
    };
    for (int place = 0; place < kNamedPlaces; ++place) {
      Queue& queue = model_.book.queue(node, static_cast<Place>(place));
      plan_if_deep(queue.name, queue);
    }
    for (Subscription& subscription : model_.book.subscriptions()) {
      if (subscription.node != node || subscription.state != Subscription::kLive) continue;
      const Object* object = engine(node).catalog().find(ObjectType::kSubscription, subscription.name());
      if (object == nullptr) {
        world_.object("a durable subscription vanished", subscription.name());
      } else if (subscription.destinations.front()->place == Place::kManaged) {
        plan_if_deep(object->text(MQCACF_DESTINATION), subscription);
      }
    }
    if (reader != nullptr) work_off(*reader);
    return reader != nullptr;
  }

  // A receiver may still be retrying a fast message, and the queue of a subscription that has ended may wait
  // to be deleted. Returns whether any queue had a message after that.
  bool take_latecomers() {
    pass_time(1100);
    settle();
    bool found = false;
    for (int node = 0; node < world_.plan.nodes() && ok(); ++node) found = empty_queues_of(node) || found;
    return found;
  }

  void empty_queues() {
    bool has_waited = false;
    bool may_cut = world_.chance(Feature::kPowerCuts, 30);
    for (int round = 0; ok(); ++round) {
      if (round == kMostRoundsToEmpty)
        return world_.object(channels_are_empty() ? "a queue never empties"
                                                  : "a channel never empties its queue");
      bool found = false;
      for (int node = 0; node < world_.plan.nodes() && ok(); ++node) {
        if (!channel_is_empty(node)) {
          found = true;
          for (const int end : {1 - node, node}) {
            if (ok()) administrator_.start_channel(end, node);
            settle();
          }
        }
        found = (ok() && empty_queues_of(node)) || found;
        if (!ok() || !(holds_reports(node) || model_.producers.has_delays())) continue;
        found = true;
        pass_time(kPatienceMs);
      }
      if (!ok()) return;
      if (found) {
        has_waited = false;
        if (round > 1) pass_time(1000);
      } else if (std::exchange(may_cut, false)) {
        // What was got must stay gone.
        cut_all_power();
      } else if (const std::optional<Violation> missing = model_.book.reckon(has_waited); !missing) {
        return;
      } else if (std::exchange(has_waited, true)) {
        return world_.object(missing->rule, missing->details);
      } else {
        pass_time(kPatienceMs);
      }
      settle();
    }
  }

  World world_;
  Model model_{world_};
  std::list<Connection> connections_;
  std::list<Application> applications_;
  const std::unique_ptr<Hosting> hosting_;
  Administrator administrator_{world_, model_, *hosting_};
  Tallies& tallies_;
  std::vector<Node> nodes_;
  uint64_t moves_since_rest_ = 0;
  uint64_t work_since_rest_ = 0;
  bool held_reports_ = false;
};

}  // namespace

std::optional<Violation> run_seed(const Plan& plan, const HostingFactory& host, Tallies& tallies,
                                  bool tracing) {
  return Run(plan, host, tallies, tracing).run();
}

}  // namespace tenace::sim::mqi
