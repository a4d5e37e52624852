#pragma once

#include <vector>

#include "engine/common/completions.h"
#include "engine/event.h"
#include "engine/produce/producer.h"

namespace tenace::core {

// Puts event and statistics messages. Their queue's DEFPSIST decides their persistence. One that cannot be
// put is lost, and the log says so.
class EventSender {
 public:
  EventSender(const Catalog& catalog, Producer& producer, WorkTable& work, Origin& origin,
              Completions& completions, RefusalLog& log)
      : catalog_(catalog),
        producer_(producer),
        work_(work),
        origin_(origin),
        completions_(completions),
        log_(log) {}

  // If the switches ask for it. Several are one set, with one CorrelId and in one unit of work. They are put
  // from poll(), since the caller may be in the middle of a call.
  void raise(std::vector<Event> set);
  void raise(const Event& event) { raise(std::vector{event}); }

 private:
  Status put(const std::vector<Event>& set);

  const Catalog& catalog_;
  Producer& producer_;
  WorkTable& work_;
  Origin& origin_;
  Completions& completions_;
  RefusalLog& log_;
};

}  // namespace tenace::core
