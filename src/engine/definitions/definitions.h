#pragma once

#include <functional>
#include <string>
#include <vector>

#include "catalog/catalog.h"
#include "engine/definitions/history.h"
#include "engine/definitions/stored_object.h"
#include "engine/queue/disposal.h"

namespace tenace::core {

inline constexpr std::string_view kManagedQueuePrefix = "SYSTEM.MANAGED.";

bool is_durable(const Object& subscription);

// Told inside the call that makes the change. It must not change definitions itself.
class DefinitionObserver {
 public:
  // `before` is null for a new object, and for each that a restart loads.
  virtual void on_defined(const Object& /*object*/, const Object* /*before*/) {}
  virtual void on_erasing(const Object& /*object*/) {}
  // Its definition is gone. For a clear, a new queue has taken it over.
  virtual void on_queue_deleted(Queue& /*queue*/) {}

 protected:
  ~DefinitionObserver() = default;
};

// The one writer of the catalog. It keeps the log, the history and the local queues in step with it. A change
// is visible at once, and Completions holds every callback until it is durable.
class Definitions {
 public:
  using Listener = std::function<void(ObjectType, const std::string& name)>;

  Definitions(Catalog& catalog, Queues& queues, Messages& messages, Disposal& disposal, History& history,
              Completions& completions, IdSource& ids, Store& store, const Clock& clock, Logger& logger)
      : catalog_(catalog),
        queues_(queues),
        messages_(messages),
        disposal_(disposal),
        history_(history),
        completions_(completions),
        ids_(ids),
        store_(store),
        clock_(clock),
        logger_(logger) {}

  const Catalog& catalog() const { return catalog_; }

  void add_observer(DefinitionObserver& observer) { observers_.push_back(&observer); }
  // Told from poll(), once the change is durable.
  void add_listener(Listener listener) { listeners_.push_back(std::move(listener)); }

  // Makes a stored definition current.
  void load(StoredObject stored);
  // Adds or replaces each, in one transaction. Temporary queues and subscriptions are not logged.
  // `cause` is for the history, if it is the queue manager's own doing.
  void save(Object object, std::string_view cause = "");
  void save_all(const std::vector<Object>& objects);

  // Removes the definition, and a local queue's messages. It does not ask whether the object is in use. The
  // log says how many messages went, and `cause`: "DELETE by user 'ann'". A temporary queue needs none.
  void erase(ObjectType type, const std::string& name, std::string_view cause);
  // Requires that nobody has the queue open, and that it has no uncommitted work.
  void clear(Queue& queue, std::string_view cause);
  // Removes committed messages as a change of definitions would.
  void remove_messages(Queue& queue, std::span<const Slot> slots, std::string_view cause);

  // Enters a command in the history that changed no definition.
  void record(HistoryEntry change);

  // Creates a queue from a model. A final '*' in `pattern` is replaced so as to make a unique name.
  Result<Queue*> create_dynamic_queue(const Object& model, std::string_view pattern,
                                      const std::string& creator);

 private:
  const Object& install(Object object, QueueId queue);
  Queue& create_queue(const Object& definition, QueueId id);
  StateChange stored_form(const Object& object) const;
  void log(std::vector<StateChange> changes, std::span<const Slot> removed = {});
  void tell_listeners(ObjectType type, const std::string& name);
  // Returns whether `changes` got the disposal's marker.
  bool retire_queue(Queue& queue, std::string_view cause, HistoryEntry& entry,
                    std::vector<StateChange>& changes);
  void note_drop(Queue& queue, uint64_t count, uint64_t persistent, std::string_view cause,
                 HistoryEntry& entry);
  Result<std::string> dynamic_name(std::string_view pattern);

  Catalog& catalog_;
  Queues& queues_;
  Messages& messages_;
  Disposal& disposal_;
  History& history_;
  Completions& completions_;
  IdSource& ids_;
  Store& store_;
  const Clock& clock_;
  Logger& logger_;
  std::vector<DefinitionObserver*> observers_;
  std::vector<Listener> listeners_;
  size_t dynamic_queues_ = 0;
};

// Fails with 2055 if the queue has uncommitted work, or if it has messages and `purge` is false.
Status check_can_empty(const Queue& queue, bool purge);

}  // namespace tenace::core
