#pragma once

#include <map>
#include <vector>

#include "engine/calls/handles.h"
#include "engine/work/branches.h"

namespace tenace::core {

// The connections: MQCONN, MQDISC, MQCMIT and MQBACK, and the ends that come without them. The calls are as
// Engine's.
class Connections {
 public:
  Connections(const Catalog& catalog, Handles& handles, Consumers& consumers, WorkTable& work,
              Branches& branches, Guard& guard, CallMonitor& monitor, Completions& completions,
              Timers& timers, Budget& budget)
      : catalog_(catalog),
        handles_(handles),
        consumers_(consumers),
        work_(work),
        branches_(branches),
        guard_(guard),
        monitor_(monitor),
        completions_(completions),
        timers_(timers),
        budget_(budget) {}

  Result<ConnectionId> connect(ConnectRequest request);
  void disconnect(ConnectionId id, Done done);
  void abandon(ConnectionId id, counts::Disconnection how = counts::kByLoss);
  bool stop(ConnectionId id);
  void commit(ConnectionId id, Done done);
  void back_out(ConnectionId id, Done done);
  void release_held(ConnectionId id, bool commit, Done done);

  // Fails with 2009.
  Result<Connection*> find(ConnectionId id);
  // Also fails with 2019.
  Result<Handle*> find_handle(ConnectionId id, HandleId handle);

  bool empty() const { return open_.empty() && ending_.empty(); }
  size_t count() const { return open_.size(); }
  size_t application_count() const { return applications_; }
  std::vector<ConnectionStatus> statuses() const;

 private:
  using Table = std::map<ConnectionId, Connection>;

  // Also fails with 2012, in an XA branch.
  Result<Connection*> find_to_end_work(ConnectionId id);
  // From now on no call finds it, and none of its gets is under way.
  Connection& begin_ending(Connection& connection, counts::Disconnection how);
  // Closes its handles, in slices if they are many. Then it is gone, and `then` runs.
  void finish_ending(Connection& connection, std::function<void()> then);
  void commit_work(Connection& connection, std::function<void(Outcome)> then);

  const Catalog& catalog_;
  Handles& handles_;
  Consumers& consumers_;
  WorkTable& work_;
  Branches& branches_;
  Guard& guard_;
  CallMonitor& monitor_;
  Completions& completions_;
  Timers& timers_;
  Budget& budget_;
  Table open_;
  Table ending_;
  ConnectionId last_id_ = 0;
  size_t applications_ = 0;
};

}  // namespace tenace::core
