#pragma once

#include <functional>
#include <vector>

#include "engine/definitions/definitions.h"
#include "engine/events/event_sender.h"
#include "engine/timers/timers.h"

namespace tenace::core {

// Statistics messages, every STATINT. Counting never stops, so one that a switch asks for covers the whole
// interval in which it was turned on.
class Statistics final : public DefinitionObserver {
 public:
  using Listener = std::function<void(const Interval&)>;

  Statistics(const Catalog& catalog, Queues& queues, Activity& activity, EventSender& sender,
             Completions& completions, Timers& timers, Budget& budget, const Clock& clock)
      : catalog_(catalog),
        queues_(queues),
        activity_(activity),
        sender_(sender),
        completions_(completions),
        timers_(timers),
        budget_(budget),
        clock_(clock),
        start_wall_ms_(clock.wall_ms()),
        wakeup_(timers, [this] { end_interval(); }) {}

  // Reports, and begins the next. Many queues are reported in slices.
  void end_interval();
  // Told from poll(), at the end of each interval.
  void add_listener(Listener listener) { listeners_.push_back(std::move(listener)); }

  void on_defined(const Object& object, const Object* before) override;
  void on_erasing(const Object& object) override;

 private:
  struct Sweep;

  void plan();
  void count_subscription(const Object& subscription, int step);
  void report_calls(const Interval& interval);
  // Returns whether it is over.
  bool report_queues(Sweep& sweep);
  void send_queues(Sweep& sweep);

  const Catalog& catalog_;
  Queues& queues_;
  Activity& activity_;
  EventSender& sender_;
  Completions& completions_;
  Timers& timers_;
  Budget& budget_;
  const Clock& clock_;
  int64_t start_wall_ms_;
  Tally reported_;
  Wakeup wakeup_;
  std::vector<Listener> listeners_;
};

}  // namespace tenace::core
