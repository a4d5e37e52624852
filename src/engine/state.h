#pragma once

#include <cstdint>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "catalog/resolve.h"
#include "engine/completions.h"
#include "engine/engine.h"
#include "engine/message_list.h"
#include "engine/slot_set.h"
#include "message/selector/selector.h"

// The engine's data. The functions that work on it are in the files beside this one, one job to a file.
namespace tenace::core {

struct Handle;
struct Getter;
using Getters = std::list<std::shared_ptr<Getter>>;
using Deadlines = std::multimap<int64_t, Getter*>;

inline constexpr int32_t kInputOptions = MQOO_INPUT_AS_Q_DEF | MQOO_INPUT_SHARED | MQOO_INPUT_EXCLUSIVE;
inline constexpr int32_t kBrowseOptions =
    MQGMO_BROWSE_FIRST | MQGMO_BROWSE_NEXT | MQGMO_BROWSE_MSG_UNDER_CURSOR;

struct LocalQueue {
  LocalQueue(QueueId id, std::string name, MessageTable& table, const Store& store)
      : id(id), name(std::move(name)), messages(table, store) {}

  const QueueId id;
  const std::string name;
  mutable const Object* definition = nullptr;  // State::definition() remembers it here.
  mutable uint64_t definition_version = 0;
  MessageList messages;
  std::vector<Slot> set_aside;  // Damaged. They stay in the store until the queue is cleared.
  bool temporary = false;
  bool managed = false;  // Made for a subscription.
  bool deleted = false;  // It lives on, nameless, until its handles and uncommitted messages are gone.

  int32_t handles = 0;
  int32_t input_handles = 0;
  int32_t output_handles = 0;
  bool exclusive = false;
  std::vector<Handle*> watchers;        // Handles that remember slots: browsers, and those with a selector.
  std::map<Slot, int64_t> co_op_marks;  // To when each mark lapses, on the steady clock.
  Getters waiters;
  bool stirred = false;  // In State::stirred.

  int64_t earliest_expiry_ms = INT64_MAX;  // No message expires before it.
  int64_t last_trigger_ms = 0;
  bool channel_trigger_due = false;
  int64_t last_put_wall_ms = 0;
  int64_t last_get_wall_ms = 0;
  uint64_t puts = 0;
  uint64_t gets = 0;

  struct EventPeriod {
    int64_t start_ms = 0;
    uint64_t puts_before = 0;
    uint64_t gets_before = 0;
    uint64_t high_depth = 0;
  };
  EventPeriod event_period;
  bool event_due = false;
};

struct Cursor {
  bool started = false;
  int priority = kMaxPriority;
  Slot anchor = kNoSlot;  // The cursor is behind this message, or with none at the front of the priority.
  Slot under = kNoSlot;   // The message last browsed, while it is still queued.
};

// Where a handle stands in a group or segmented message that it is putting, getting or browsing.
struct GroupProgress {
  std::optional<GroupPlace> last;  // None between groups.
  bool logical = false;            // Whether the last call said LOGICAL_ORDER.
  bool syncpoint = false;
  Persistence persistence = Persistence::kNotPersistent;
};

struct Handle {
  HandleId id = 0;
  int32_t object_type = MQOT_Q;
  std::string name;
  std::string queue_manager;
  int32_t options = 0;  // MQOO_INPUT_AS_Q_DEF is replaced by what it stood for.
  std::string topic_string;
  std::string subscription;  // Its name, if this is the handle from an MQSUB.
  std::string user;          // For default context.

  Route route;  // Valid only after refresh_route().
  uint64_t route_version = 0;
  std::vector<std::string> route_names;
  Status broken;
  LocalQueue* queue = nullptr;
  bool created_queue = false;

  std::optional<MQMD> saved_context;
  Getters getters;
  Cursor cursor;
  Slot locked = kNoSlot;
  SlotSet marked;
  MessageSelector selector;
  SlotSet judged;  // By the selector.
  SlotSet selected;

  GroupProgress putting;
  GroupProgress getting;
  GroupProgress browsing;
  // To return to on a backout.
  std::optional<std::pair<GroupProgress, GroupProgress>> progress_before_work;
};

struct UnitOfWork {
  WorkId id = 0;  // Given at its first put.
  std::vector<Slot> puts;
  std::vector<Slot> gets;
  std::vector<QueueId> triggers;  // Queues whose trigger message is due when the work ends, either way.
  bool doomed = false;            // An asynchronous persistent put failed, so a commit backs out.

  size_t size() const { return puts.size() + gets.size(); }
};

struct Connection {
  ConnectionId id = 0;
  ConnectRequest request;
  std::map<HandleId, Handle> handles;
  HandleId last_handle = 0;
  UnitOfWork work;
  bool ending = false;  // Its disconnect is under way.
};

// One MQGET from its start to its answer.
struct Getter {
  ConnectionId connection;
  HandleId handle;
  GetRequest request;
  GetDone done;
  int64_t deadline_ms = 0;
  bool answered = false;

  // While it waits.
  LocalQueue* waiting_on = nullptr;
  Getters::iterator in_queue;
  Deadlines::iterator in_deadlines;

  bool has(int32_t options) const { return (request.options & options) != 0; }
};

// What the engine adds to a subscription's definition.
struct Subscription {
  MessageSelector selector;
  int64_t expires_wall_ms = INT64_MAX;
  SubscriptionStatus status;
  std::vector<ConnectionId> holders;  // One for each handle. Only a shared subscription has several.
  bool shared = false;
};

struct State {
  State(Store& store, const Clock& clock, Random& random, Logger& logger)
      : store(store), clock(clock), random(random), logger(logger) {}

  Store& store;
  const Clock& clock;
  Random& random;
  Logger& logger;

  Catalog catalog;
  MessageTable table;
  std::map<QueueId, LocalQueue> queues;
  std::map<std::string, LocalQueue*, std::less<>> queues_by_name;
  std::map<ConnectionId, Connection> connections;
  std::map<std::string, std::string> channel_state;
  std::map<std::string, UnitOfWork> in_doubt;
  std::map<std::string, Subscription> subscriptions;
  // Their names by topic string. Those with wildcards are all under the empty one.
  std::multimap<std::string, std::string> subscriptions_by_topic;

  struct Read {
    int count = 0;
    bool release_after = false;
  };
  std::unordered_map<Slot, Read> reads;

  Completions completions;
  Deadlines deadlines;
  std::vector<QueueId> stirred;  // Queues whose waiters should look again.
  int64_t next_tick_ms = 0;
  bool quiescing = false;

  QueueId last_queue_id = 0;
  ConnectionId last_connection_id = 0;
  WorkId last_work_id = 0;
  uint64_t last_unique = 0;  // For message ids and dynamic queue names.
  size_t dynamic_queue_count = 0;

  Counters counters;
  std::unordered_map<std::string, int64_t> logged_at_ms;
  std::function<void(const std::string&)> channel_trigger;
  std::vector<std::function<void(ObjectType, const std::string&)>> catalog_observers;

  Entry& entry(Slot slot) { return table.entries[slot]; }
  LocalQueue& queue_of(Slot slot) { return queues.at(entry(slot).queue); }
  const Object& definition(const LocalQueue& queue) const {
    if (std::exchange(queue.definition_version, catalog.version()) != catalog.version()) {
      queue.definition = catalog.find(ObjectType::kQueue, queue.name);
    }
    return *queue.definition;
  }
  LocalQueue* find_queue(std::string_view name) const {
    const auto found = queues_by_name.find(name);
    return found == queues_by_name.end() ? nullptr : found->second;
  }
};

}  // namespace tenace::core
