#pragma once

#include <deque>
#include <functional>
#include <set>
#include <string>

#include "engine/definitions/cluster_records.h"
#include "engine/definitions/lookups.h"
#include "engine/produce/producer.h"
#include "message/transmission.h"

namespace tenace::core {

// Looks after the cluster's transmission queue. It asks for the channels that its messages wait for, and
// finds another way for those whose channel has failed or is not chosen yet. A message in doubt is hidden, so
// it stays.
class Reallocator final : public QueueObserver, public ClusterObserver {
 public:
  Reallocator(const Catalog& catalog, Queues& queues, Messages& messages, Producer& producer, WorkTable& work,
              Lookups& lookups, Completions& completions, Timers& timers, Budget& budget, RefusalLog& log)
      : catalog_(catalog),
        queues_(queues),
        messages_(messages),
        producer_(producer),
        work_(work),
        lookups_(lookups),
        completions_(completions),
        timers_(timers),
        budget_(budget),
        log_(log),
        next_round_(timers, [this] { start_round(); }) {}

  // It is told from poll().
  void set_channel_starter(std::function<void(const std::string& channel)> starter) {
    starter_ = std::move(starter);
  }
  // In any state, by the channel that they wait for.
  uint64_t waiting(std::string_view channel) const;
  std::vector<std::string> awaited_channels() const;
  // Something has changed that may give messages another way.
  void reconsider();

  void on_available(Queue& queue, Slot slot) override;
  void on_record(const ClusterRecord& record) override;

 private:
  enum class Standing : uint8_t { kSound, kTroubled, kGone };

  Standing standing_of(std::string_view channel) const;
  bool may_move(Slot slot);
  void demand(std::string_view channel);
  void start_round();
  void go_on();
  // Returns whether it has finished, or waits for a read.
  bool run_slice();
  Slot next_in_round();
  void move(MessageRef waiting, const Result<Message>& read);
  // None if it should stay. It has an error if it is for a name that nobody has.
  std::optional<Route> better_route(const Entry& entry, const Transmission& message);
  Status give_up(const Error& cause, const Producer::Address& address, const Draft& draft, UnitOfWork& work);

  const Catalog& catalog_;
  Queues& queues_;
  Messages& messages_;
  Producer& producer_;
  WorkTable& work_;
  Lookups& lookups_;
  Completions& completions_;
  Timers& timers_;
  Budget& budget_;
  RefusalLog& log_;
  std::function<void(const std::string& channel)> starter_;
  std::set<std::string, std::less<>> demanded_;  // And not yet told.

  Wakeup next_round_;
  int64_t rest_until_ms_ = 0;
  bool wants_round_ = false;
  bool running_ = false;
  bool putting_back_ = false;
  Queue* queue_ = nullptr;  // During a round, which looks at every message.
  int priority_ = kMaxPriority;
  Bookmark passed_;
  std::deque<MessageRef> arrivals_;  // Those that showed behind a failed channel, and need no round.
  size_t bytes_in_flight_ = 0;
};

}  // namespace tenace::core
