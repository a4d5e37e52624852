#pragma once

#include <memory>

#include "engine/consume/handover.h"
#include "engine/consume/search.h"
#include "engine/definitions/guard.h"

namespace tenace::core {

// The one way off a queue. A Consumer has a filter, a credit of messages, and a place where its search
// resumes. A get, a browse, a read ahead, a listener and a sender differ only in those.
//
// It searches; waits if it may; reads what it found, which is hidden from others meanwhile; hands it over;
// and starts again while it has credit. Any step can end its turn, and advance() takes it up where it was.
class Consumers {
 public:
  Consumers(Messages& messages, WorkTable& work, Audiences& audiences, Handover& handover, Guard& guard,
            Completions& completions, Timers& timers, Budget& budget, const Clock& clock)
      : messages_(messages),
        work_(work),
        audiences_(audiences),
        handover_(handover),
        guard_(guard),
        completions_(completions),
        timers_(timers),
        budget_(budget),
        clock_(clock) {}

  // `route` ends at a queue. It and `owner` must last until close().
  std::unique_ptr<Reader> open(OpenRoute& route, WorkOwner& owner, int32_t open_options,
                               MessageSelector selector);
  void close(std::unique_ptr<Reader> reader);

  // As Engine::get(), for a request that check_get_options() passed.
  void get(Reader& reader, GetRequest&& request, GetDone&& done);
  // As Engine::cancel_get().
  void cancel(Reader& reader);
  void fail_all(Reader& reader, const Error& error);

  // Lets waiting consumers look at what has arrived, as far as the budget goes.
  void serve();

 private:
  using Pointer = std::shared_ptr<Consumer>;

  void advance(const Pointer& consumer);
  Status check(Consumer& consumer);
  void search_next(const Pointer& consumer);
  void on_nothing(const Pointer& consumer);
  void on_found(Consumer& consumer, Slot slot, bool judging);
  void suspend(const Pointer& consumer);
  void read_next(const Pointer& consumer);
  bool fetch(const Pointer& consumer, Slot slot);
  bool claim_parts(Consumer& consumer);
  void put_parts_back(Consumer& consumer, size_t keep = 0);
  void on_unreadable(Consumer& consumer, const Error& damage);
  void deliver(const Pointer& consumer, GetReply&& reply);
  void answer_and_go_on(const Pointer& consumer, GetReply&& reply);
  // Returns the callback for its last reply.
  GetDone end(Consumer& consumer);
  void finish(Consumer& consumer, GetReply&& reply);

  Messages& messages_;
  WorkTable& work_;
  Audiences& audiences_;
  Handover& handover_;
  Guard& guard_;
  Completions& completions_;
  Timers& timers_;
  Budget& budget_;
  const Clock& clock_;
};

}  // namespace tenace::core
