#pragma once

#include <deque>
#include <functional>
#include <list>
#include <vector>

#include "sim/mqi/connection.h"

namespace tenace::sim::mqi {

// A program that makes valid calls at random, of the kinds that the plan has.
class Application {
 public:
  Application(World& world, Model& model, Connection& connection)
      : world_(world), book_(model.book), branches_(model.branches), connection_(connection) {}

  Connection& connection() const { return connection_; }
  bool has_agenda() const { return !agenda_.empty(); }
  // Makes the next call on the agenda, or any if there is none. A busy application may give up its call.
  void move();

  // These only fill the agenda.
  void plan_backlog(int messages);
  void plan_to_empty(Queue& queue);
  void plan_to_empty(Subscription& subscription);
  // Takes each branch in doubt one step towards its end.
  void plan_to_resolve_branches();

 private:
  enum class Style : uint8_t { kPlain, kWhole, kLogical, kBrowsing };
  struct Source {
    Connection::Input* input;
    Style style = Style::kPlain;
    int32_t options = 0;  // Of every get.
    bool has_cursor = false;
    bool on_message = false;
  };
  // One of the names that lead to a queue.
  struct Address {
    Queue* queue;
    OpenRequest open;
    bool default_persistent;
    bool by_hand = false;
  };
  struct Output {
    Address address;
    HandleId handle;
  };

  Letter any_letter();
  size_t any_size();
  int64_t any_delay();
  Address any_address();
  int32_t any_syncpoint(int32_t option) {
    return world_.chance(connection_.in_branch() ? 85 : world_.plan.syncpoint_percent) ? option : 0;
  }
  void put();
  void open_output();
  void put_series();
  void publish();

  Queue& any_queue_to_read();
  void open_input();
  void get();
  Consumers::Get any_browse(Source& source);
  void close();
  void adopt(Connection::Input* input);
  void take_all(Connection::Input* input);

  void subscribe();
  void use_subscription();
  void end_unit();
  void release_held();
  void start_branch();
  void end_branch();
  void interrupt_branch();
  void resolve_branches();
  void plan_to_resolve(Branches::Branch& branch);
  void leave();

  World& world_;
  Book& book_;
  Branches& branches_;
  Connection& connection_;
  std::deque<std::function<void()>> agenda_;
  std::list<Source> sources_;
  std::vector<Output> outputs_;
  Branches::Branch* branch_ = nullptr;  // The last that it started.
};

// What MQSUB and DEFINE SUB have in common.
Subscription any_subscription(World& world);

}  // namespace tenace::sim::mqi
