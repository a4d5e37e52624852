#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "engine/definitions/definitions.h"
#include "engine/definitions/guard.h"
#include "engine/pubsub/subscription_tree.h"
#include "message/selector/selector.h"

namespace tenace::core {

bool is_managed(const Object& subscription);

// What the engine adds to a subscription's definition.
struct Subscription {
  const Object* definition = nullptr;
  uint64_t serial = 0;  // Tells it from an earlier one of the same name.
  MessageSelector selector;
  size_t fixed_length = 0;  // Of its topic string, in front of any wildcard.
  int64_t expires_wall_ms = INT64_MAX;
  std::optional<Wakeup> expiry;
  std::optional<SubscriptionTree::Place> place;
  SubscriptionStatus status;
  std::vector<ConnectionId> holders;  // One for each handle. Only a shared subscription has several.
  bool shared = false;
};

// Names a subscription that may have ended.
struct SubscriptionRef {
  std::string name;
  uint64_t serial = 0;
};

// The life of subscriptions and of their managed queues, whether MQSUB or DEFINE SUB made them.
class Subscriptions final : public DefinitionObserver {
 public:
  Subscriptions(Definitions& definitions, Queues& queues, IdSource& ids, Timers& timers, Budget& budget,
                Logger& logger)
      : catalog_(definitions.catalog()),
        definitions_(definitions),
        queues_(queues),
        ids_(ids),
        timers_(timers),
        logger_(logger),
        tree_(budget),
        retry_(timers, [this] { retry_abandoned(); }) {}

  // Checks a definition, gives it what the queue manager chooses (its whole topic string, its id and any
  // managed queue), and saves it. A change that would strand messages on a managed queue is refused.
  Result<Subscription*> save(Object definition);
  // Its managed queue goes too, once nobody uses that. `cause` is as for Definitions::erase().
  void end(Subscription& subscription, std::string_view cause);

  // A pointer lasts until the subscription ends.
  Subscription* find(std::string_view name);
  Subscription* find(const SubscriptionRef& ref) { return find_by_serial(ref.serial); }
  Subscription* find_by_serial(uint64_t serial);
  Subscription* find_by_id(const std::string& id);
  static SubscriptionRef ref(const Subscription& found) { return {found.definition->name(), found.serial}; }
  std::vector<Subscription*> matching(std::string_view topic) { return tree_.match(topic); }

  void attach(Subscription& subscription, ConnectionId holder, bool shared);
  // A handle has closed. A non-durable subscription ends with its last.
  void detach(Subscription& subscription, ConnectionId holder);

  // A handle on a managed queue has closed. `by_creator`: the one that a non-durable subscription came with.
  void on_queue_closed(Queue& queue, bool by_creator);
  // Deletes the managed queues that a crash left behind.
  void clean_up_after_restart();

  void on_defined(const Object& object, const Object* before) override;
  void on_erasing(const Object& object) override;

 private:
  Status check_new(const Route& route, const Object& definition) const;
  Status choose_destination(const Route& route, const Object* old, Object& definition);
  Status give_managed_queue(const Route& route, Object& definition);
  void abandon_queue(const std::string& name, std::string_view cause);
  void delete_if_abandoned(Queue& queue);
  void retry_abandoned();

  const Catalog& catalog_;
  Definitions& definitions_;
  Queues& queues_;
  IdSource& ids_;
  Timers& timers_;
  Logger& logger_;
  SubscriptionTree tree_;
  std::map<std::string, Subscription, std::less<>> by_name_;
  std::map<std::string, std::string> names_by_id_;
  std::map<uint64_t, Subscription*> by_serial_;
  uint64_t last_serial_ = 0;
  std::map<QueueId, std::string> abandoned_;  // Managed queues that are still in use, and why they go.
  std::set<QueueId> held_by_work_;            // Those of them that only uncommitted work keeps.
  Wakeup retry_;
};

}  // namespace tenace::core
