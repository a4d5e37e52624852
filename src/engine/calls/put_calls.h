#pragma once

#include "engine/calls/connections.h"
#include "engine/calls/wide_publications.h"
#include "engine/events/delays.h"

namespace tenace::core {

// MQPUT and MQPUT1: they decide the message's persistence, complete its descriptor, and give it to the
// Producer, the Publisher or the Delays.
class PutCalls {
 public:
  PutCalls(const Catalog& catalog, Connections& connections, Handles& handles, Producer& producer,
           Publisher& publisher, WidePublications& wide, Delays& delays, WorkTable& work, Guard& guard,
           Origin& origin, IdSource& ids, Completions& completions, RefusalLog& log, Counters& counters,
           CallMonitor& monitor, Store& store, const Clock& clock)
      : catalog_(catalog),
        connections_(connections),
        handles_(handles),
        producer_(producer),
        publisher_(publisher),
        wide_(wide),
        delays_(delays),
        work_(work),
        guard_(guard),
        origin_(origin),
        ids_(ids),
        completions_(completions),
        log_(log),
        counters_(counters),
        monitor_(monitor),
        store_(store),
        clock_(clock) {}

  void put(ConnectionId id, HandleId handle_id, const PutRequest& request, PutDone&& done);
  void put1(ConnectionId id, OpenRequest target, const PutRequest& request, PutDone&& done);

 private:
  struct Progress {
    PutReply reply;
    UnitOfWork* ending = nullptr;  // It must be durable before the reply leaves.
    std::unique_ptr<Fanout> wide;  // A publication that has still to go out.
    bool failure_dooms_work = false;
    bool is_put1 = false;
  };

  void put_through(Connection& connection, const Result<Handle*>& handle, const PutRequest& request,
                   Progress& progress);
  void conclude(ConnectionId id, const PutRequest& request, Progress& progress, PutDone&& done);
  // The outcome can be a warning. A failure adds nothing to `work`.
  Outcome stage(Connection& connection, Handle& handle, const PutRequest& request, UnitOfWork& work,
                Progress& progress);
  Status admit(const Connection& connection, Handle& handle, const PutRequest& request);
  Result<ResolvedPersistence> persistence_for(const Connection& connection, const Handle& handle,
                                              const PutRequest& request);
  Outcome deliver(const Connection& connection, const Handle& handle, const PutRequest& request,
                  Draft&& draft, UnitOfWork& work, std::unique_ptr<Fanout>& wide);
  void count(const Connection& connection, const Route& route, const PutRequest& request);
  Result<Handle*> open_for_put1(Connection& connection, OpenRequest target, const PutRequest& request);
  void publish_forwarded(ConnectionId id, const PutRequest& request, PutDone&& done);
  void answer(ConnectionId id, UnitOfWork* ending, bool at_once, PutDone&& done, PutReply&& reply);

  const Catalog& catalog_;
  Connections& connections_;
  Handles& handles_;
  Producer& producer_;
  Publisher& publisher_;
  WidePublications& wide_;
  Delays& delays_;
  WorkTable& work_;
  Guard& guard_;
  Origin& origin_;
  IdSource& ids_;
  Completions& completions_;
  RefusalLog& log_;
  Counters& counters_;
  CallMonitor& monitor_;
  Store& store_;
  const Clock& clock_;
};

}  // namespace tenace::core
