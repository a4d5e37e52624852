#pragma once

#include <functional>
#include <list>
#include <memory>

#include "sim/mqi/client.h"
#include "sim/mqi/hosting.h"
#include "sim/mqi/model.h"

namespace tenace::sim::mqi {

// A connection whose every call and answer goes past the model. It makes one call at a time. A `then` runs
// from the answer, and makes no call itself.
class Connection {
 public:
  struct Input {
    HandleId handle;
    Consumers::Reader* reader;
  };
  struct Subscriber {
    HandleId handle;
    Subscription* subscription;
    Input* input;  // On its managed queue, if it has one.
  };
  using Opened = std::function<void(Input*)>;  // Null if the open failed.

  // Asks to connect.
  Connection(World& world, Model& model, Hosting& hosting, int node, std::unique_ptr<Client> client,
             int number);

  int node() const { return node_; }
  bool is_direct() const { return client_->is_direct(); }
  bool busy() const { return busy_; }
  bool ended() const { return ended_; }
  bool in_unit() const { return unit_ != nullptr; }
  bool in_branch() const { return branch_ != nullptr; }
  bool holds_get() const { return held_ != nullptr; }
  bool getting() const { return get_ != nullptr || awaiting_trigger_; }
  std::list<Subscriber>& subscribers() { return subscribers_; }

  void open_output(OpenRequest request,
                   std::function<void(HandleId)> then);  // MQHO_UNUSABLE_HOBJ if it failed.
  void close(HandleId handle);
  // Through `handle`, or if that is MQHO_NONE by MQPUT1 to `target`.
  void put(HandleId handle, const OpenRequest& target, Producers::Put put, const PutRequest& request,
           std::function<void(bool succeeded)> then = {});

  void open_input(Queue& queue, OpenRequest request, int selector, Opened then);
  void close(Input& input);
  void get(Input& input, Consumers::Get get, std::function<void(Reason)> then = {});
  void cancel_get();
  void release_held(bool commit);

  void commit();
  void backout();

  // XA. Between an open and a close, calls under syncpoint need a branch that is started and not ended.
  void xa_open();
  void xa_close();
  Branches::Branch& start_branch();
  // Ends or suspends the work in the branch, or takes it up again.
  void switch_branch(xa::Verb verb, uint32_t flags);
  // Of its own branch, or of one in doubt.
  void take_step(Branches::Branch& branch, Branches::Step step);
  void recover();

  // `destination` is open on `queue`; without one the subscription is managed.
  void subscribe(Subscription wanted, Queue* queue, HandleId destination, bool new_only, Opened then);
  void resume(Subscription& subscription, Opened then);
  void request_retained(Subscriber& subscriber);
  void close(Subscriber& subscriber, bool remove);

  void open_initiation_queue();
  void await_trigger();

  void disconnect();
  void hang_up();
  // Its server has gone.
  void lose();

 private:
  template <typename Then>
  auto answer(const char* call, Then then);
  void expect_success(const char* call, const Outcome& outcome);
  Unit& unit();
  void xa_call(const xa::Request& request, int32_t result_due);
  void attach(Subscription& subscription, const SubscribeReply& reply, const Opened& then);

  World& world_;
  Model& model_;
  Hosting& hosting_;
  const int node_;
  const std::unique_ptr<Client> client_;
  const std::string name_;
  bool busy_ = false;
  bool ended_ = false;
  Unit* unit_ = nullptr;
  Unit* held_ = nullptr;
  Branches::Branch* branch_ = nullptr;  // Its own, until that is prepared or over.
  std::list<Input> inputs_;
  std::list<Subscriber> subscribers_;
  HandleId initiation_handle_ = MQHO_NONE;

  // What the call under way concerns.
  Producers::Put* put_ = nullptr;
  Producers::Replay* replay_ = nullptr;
  Consumers::Get* get_ = nullptr;
  Branches::Branch* stepping_ = nullptr;
  HandleId get_handle_ = MQHO_NONE;
  const Queue* opening_ = nullptr;
  Subscription* changing_ = nullptr;
  Subscription* resuming_ = nullptr;
  Tick closing_since_ = 0;
  bool awaiting_trigger_ = false;
};

}  // namespace tenace::sim::mqi
