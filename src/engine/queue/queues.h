#pragma once

#include <map>
#include <memory>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/indicator.h"
#include "catalog/object.h"
#include "engine/activity.h"
#include "engine/queue/message_list.h"

namespace tenace::core {

// A local queue: its messages, and who has it open.
struct Queue {
  Queue(QueueId id, std::string name, SlotArrays& arrays, const Store& store, Budget& budget, Tally& total)
      : id(id), name(std::move(name)), messages(arrays, store, budget), total(total) {}

  const QueueId id;
  const std::string name;
  // Null once it is deleted. It then lives on, nameless, until its users and messages are gone.
  const Object* definition = nullptr;
  MessageList messages;
  std::vector<Slot> set_aside;  // Unreadable. They stay in the store until the queue is cleared.
  uint64_t bytes = 0;           // That `messages` take in the store. A shared body counts for each copy.
  uint64_t non_persistent_in_doubt = 0;
  // How many messages have each. Only the cluster's transmission queue counts them.
  std::unique_ptr<std::map<Id, uint64_t>> by_correlation_id;
  bool temporary = false;
  bool managed = false;  // Made for a subscription.
  bool noted_as_occupied = false;

  struct Users {
    int32_t all = 0;
    int32_t input = 0;
    int32_t output = 0;
    bool exclusive = false;
    int32_t tasks = 0;  // Of the engine. They keep it in memory, and stop no command.
  } users;

  struct Statistics {
    int64_t last_put_wall_ms = 0;
    int64_t last_get_wall_ms = 0;
    Tally tally;
    Tally reported;  // By the last statistics message.
    Gauge depth;
    Indicator queue_time_us;
    // Where take_period() last stopped.
    int64_t period_start_ms = 0;
    uint64_t puts_before = 0;
    uint64_t gets_before = 0;
  } statistics;
  Tally& total;  // The queue manager's.

  // For itself and for the queue manager.
  void count(Count count, size_t index = 0, uint64_t amount = 1) {
    statistics.tally.add(count, index, amount);
    total.add(count, index, amount);
  }
  void count_get(bool persistent, size_t bytes, int64_t put_wall_ms, int64_t now_wall_ms);
  QueuePeriod take_period(int64_t now_steady_ms);

  bool deleted() const { return definition == nullptr; }
  bool is_transmission() const { return !deleted() && definition->number(MQIA_USAGE) == MQUS_TRANSMISSION; }
  // How many messages it has in any state.
  uint64_t held() const { return messages.counts().all + set_aside.size(); }
};

// The local queues, by number and by name. A reference to one lasts until collect().
class Queues {
 public:
  using ByName = std::map<std::string, Queue*, std::less<>>;

  Queues(const Store& store, Budget& budget, Tally& total, uint64_t hash_seed);

  // With kNoQueue it gets the next free number.
  Queue& create(const Object& definition, QueueId id = kNoQueue);
  // The queue of that number. If there is none, it is made for messages that have no definition.
  Queue& find_or_create_nameless(QueueId id);
  // Takes its name and definition away.
  void mark_deleted(Queue& queue);
  // Has collect() free the queue, if it is deleted and nothing refers to it.
  void release(Queue& queue);
  void collect();

  Queue* find(QueueId id) {
    return last_found_ != nullptr && last_found_->id == id ? last_found_ : look_up(id);
  }
  Queue* find(std::string_view name) const;
  Queue& shared_bodies() { return *shared_bodies_; }
  const ByName& by_name() const { return by_name_; }

  // Those that have messages and a name behind `after`, by name. The empty ones cost nothing.
  std::vector<Queue*> occupied(std::string_view after = {}, size_t most = SIZE_MAX);
  void note_occupied(Queue& queue);

  SlotArrays& arrays() { return arrays_; }

 private:
  Queue* look_up(QueueId id);

  const Store& store_;
  Budget& budget_;
  Tally& total_;
  SlotArrays arrays_;
  std::unordered_map<QueueId, Queue> by_id_;
  Queue* last_found_ = nullptr;  // Each step of a put or get asks for its queue again.
  ByName by_name_;
  Queue* shared_bodies_;
  ByName occupied_;  // And those that have become empty since occupied() last met them.
  std::vector<QueueId> released_;
  QueueId last_id_ = kNoQueue;
};

}  // namespace tenace::core
