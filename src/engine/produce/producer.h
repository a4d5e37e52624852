#pragma once

#include <vector>

#include "engine/definitions/guard.h"
#include "engine/produce/draft.h"
#include "engine/produce/origin.h"
#include "engine/status.h"
#include "engine/work/work_table.h"

namespace tenace::core {

// What an arrival sets off. It is told inside the put, and may add messages to the same work.
class ArrivalObserver {
 public:
  // `draft` is as it lies on the queue. An error fails the put.
  virtual Status on_arrival(Queue& /*queue*/, Slot /*slot*/, const Draft& /*draft*/, UnitOfWork& /*work*/) {
    return {};
  }
  // The queue is at MAXDEPTH. The first may remove messages; the second is told if that did not help.
  virtual void make_room(Queue& /*queue*/) {}
  virtual void on_refused_as_full(Queue& /*queue*/) {}

 protected:
  ~ArrivalObserver() = default;
};

// Where a stream copy or an event goes whose route ends at a topic.
class TopicSink {
 public:
  virtual Status publish_copy(const Route& route, const Draft& draft, UnitOfWork& work) = 0;

 protected:
  ~TopicSink() = default;
};

// The one way onto a queue: for puts, reports, publications, dead letters, stream copies, triggers and
// events. Each meets the same checks of route, policy, persistence and limits. A call that fails adds nothing
// to its work.
class Producer {
 public:
  struct Address {
    std::string_view queue;
    std::string_view queue_manager;
  };
  // Who decided where the message goes.
  enum class Chosen : uint8_t {
    kByDefinition,  // Someone with the right to define it. Yet only Draft::put_by's own rights open a control
                    // queue.
    kBySender,      // Draft::put_by, who must therefore be allowed to put there.
  };

  Producer(const Catalog& catalog, Queues& queues, Messages& messages, WorkTable& work, Guard& guard,
           Origin& origin, Workload& workload, RefusalLog& log, Budget& budget, const Clock& clock)
      : catalog_(catalog),
        queues_(queues),
        messages_(messages),
        work_(work),
        guard_(guard),
        origin_(origin),
        workload_(workload),
        log_(log),
        budget_(budget),
        clock_(clock) {}

  void add_observer(ArrivalObserver& observer) { observers_.push_back(&observer); }
  void set_topic_sink(TopicSink& sink) { topics_ = &sink; }

  // Adds the message to `work`: behind an MQXQH if the route is remote, in segments if it allows that and
  // needs it, with its life capped, and with its stream copy. The caller has checked the authority, and
  // REQPSIST. `queue` is the one at the route's end.
  Status deliver(const Route& route, Queue& queue, const Draft& draft, UnitOfWork& work);

  // The same, for a message that the queue manager sends by name.
  Status send(const Address& address, Chosen chosen, const Draft& draft, UnitOfWork& work);
  // For a stream copy or an event, whose route may end at a topic.
  Status send_or_publish(const Route& route, const Draft& draft, UnitOfWork& work);
  // For one that has waited for a cluster channel. It may go where a channel could have put it.
  Status send_as_channel(const Route& route, const Draft& draft, UnitOfWork& work);
  // A message that cannot be sent goes to the dead-letter queue. If that fails too, the reason is the first
  // one.
  Status send_or_dead_letter(const Address& address, Chosen chosen, const Draft& draft, UnitOfWork& work);
  Status dead_letter(const Error& cause, const Address& address, const Draft& draft, UnitOfWork& work);

  // For what must not be lost: only a full disk refuses it. `queue` is one of the queue manager's own.
  Status keep(std::string_view queue, const Draft& draft, UnitOfWork& work);

  // The message behind an MQDLH that says where it was going, and why it did not arrive.
  Draft as_dead_letter(Reason reason, const Address& address, Draft draft) const;

  // Moves the workload on, if the route has chosen among a cluster's instances. deliver() does so itself.
  void take_turn(const Route& route);

  // The checks of deliver(): all but those of the limits, those of MAXMSGL, and that of MAXDEPTH.
  Status check_destination(const Route& route, const Queue& queue, const Draft& draft);
  Status check_length(const Route& route, const Draft& draft) const;
  Status check_depth(Queue& queue);
  // Fails with 2031.
  Status check_queue_manager_length(const Draft& draft) const;

 private:
  Status send_on(const Route& route, Chosen chosen, const Draft& draft, UnitOfWork& work);
  Status place(const Route& route, Queue& queue, const Draft& draft, UnitOfWork& work);
  Status arrive(const Route& route, Queue& queue, const Draft& draft, UnitOfWork& work);
  Draft behind_transmission_header(const Route& route, Draft draft);
  Result<Slot> stage(Queue& queue, const Draft& draft, UnitOfWork& work);
  Result<Slot> stage_shared_data(const Draft& draft, bool logged, UnitOfWork& work);
  Status stream(const Queue& queue, const Draft& original, UnitOfWork& work);

  const Catalog& catalog_;
  Queues& queues_;
  Messages& messages_;
  WorkTable& work_;
  Guard& guard_;
  Origin& origin_;
  Workload& workload_;
  RefusalLog& log_;
  Budget& budget_;
  const Clock& clock_;
  std::vector<ArrivalObserver*> observers_;
  TopicSink* topics_ = nullptr;
};

}  // namespace tenace::core
