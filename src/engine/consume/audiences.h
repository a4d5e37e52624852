#pragma once

#include <deque>
#include <unordered_map>

#include "engine/consume/consumer.h"
#include "engine/definitions/definitions.h"

namespace tenace::core {

// For each queue that has readers: who waits, and the marks and locks that keep messages from them. It
// decides which consumer looks next.
class Audiences final : public QueueObserver, public DefinitionObserver {
 public:
  Audiences(const Catalog& catalog, Queues& queues, Messages& messages, Timers& timers, const Clock& clock)
      : catalog_(catalog), queues_(queues), messages_(messages), timers_(timers), clock_(clock) {}

  Audience& join(Queue& queue, int32_t open_options);
  void leave(const Reader& reader);

  // Applies a browse's option that marks or unmarks.
  void update_marks(Reader& reader, int32_t options, Slot slot);
  // Ends some of the cooperative marks whose time is up.
  void lapse_marks(Queue& queue);
  void lock(Reader& reader, Slot slot);
  // Whether there was a lock to release.
  bool unlock(Reader& reader);

  // Their gets may now fail.
  void wake_all();
  bool has_woken() const { return !woken_.empty(); }
  // Takes the next consumer that should look from its queue's waiters; null if there is none.
  Consumer* next_woken();

  void on_available(Queue& queue, Slot slot) override;
  void on_defined(const Object& object, const Object* before) override;
  void on_queue_deleted(Queue& queue) override { wake_all(queue.id); }

 private:
  void wake_all(QueueId queue);
  void schedule(QueueId queue, Audience& audience);
  void reconsider(Queue& queue, Slot slot);

  const Catalog& catalog_;
  Queues& queues_;
  Messages& messages_;
  Timers& timers_;
  const Clock& clock_;
  std::unordered_map<QueueId, Audience> audiences_;
  std::deque<QueueId> woken_;
};

}  // namespace tenace::core
