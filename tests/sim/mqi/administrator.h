#pragma once

#include <functional>
#include <optional>
#include <string>

#include "sim/mqi/hosting.h"
#include "sim/mqi/model.h"

namespace tenace::sim::mqi {

// Runs MQSC commands under the applications' load, one at a time, and tells the model of each.
class Administrator {
 public:
  Administrator(World& world, Model& model, Hosting& hosting)
      : world_(world), model_(model), hosting_(hosting) {}

  bool busy() const { return command_ && command_->sent; }
  // A channel may take its time to stop.
  bool waits_for_time() const { return busy() && command_->text.starts_with("STOP"); }
  // Repeats a command that a crash left unanswered, or gives any that the plan has a feature for.
  void move();
  // Gives one command that lifts a limit or a ban, or brings a queue back. False if none is needed.
  bool restore();
  // At `node`, its end of the channel that comes from `sender`.
  void start_channel(int node, int sender);
  void node_lost(int node);

 private:
  struct Command {
    int node;
    std::string text;
    std::function<void()> before;  // Each time that it is sent.
    std::function<void(Reason)> answered;
    std::function<bool()> lost;  // Whether to send it again.
    bool sent = false;
    std::function<Status(Engine&)> action;  // In place of MQSC, which `text` then only describes.
  };

  void run(Command command);
  void send();
  void conclude(Reason reason);
  void change(Queue& queue, const Settings& settings);
  void clear(Queue& queue);
  void remove(Queue& queue);
  void purge_something();
  void define_subscription(int node);
  void change_subscription();
  void clear_retained(int node);
  void resolve_branch(int node);
  Queue* any_destination(int node);

  World& world_;
  Model& model_;
  Hosting& hosting_;
  std::optional<Command> command_;
};

}  // namespace tenace::sim::mqi
