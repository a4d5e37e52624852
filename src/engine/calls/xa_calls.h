#pragma once

#include "engine/calls/connections.h"

namespace tenace::core {

// The XA verbs: X/Open's state tables, and who may act on whose branch. The calls are as Engine's.
class XaCalls {
 public:
  XaCalls(const Catalog& catalog, Connections& connections, Branches& branches, WorkTable& work, Guard& guard,
          Completions& completions, RefusalLog& log)
      : catalog_(catalog),
        connections_(connections),
        branches_(branches),
        work_(work),
        guard_(guard),
        completions_(completions),
        log_(log) {}

  void call(ConnectionId id, const xa::Request& request, std::function<void(xa::Reply)> done);
  Status resolve(const std::string& number, Resolution resolution, std::string_view cause);

 private:
  struct Step {
    Step(int32_t result, UnitOfWork* ending = nullptr) : reply{result}, ending(ending) {}

    xa::Reply reply;
    UnitOfWork* ending;  // The reply waits for it.
  };

  Step run(Connection& connection, const xa::Request& request);
  Step close(Connection& connection);
  Step start(Connection& connection, const xa::Request& request, Branch* branch);
  Step end(Connection& connection, uint32_t flags, Branch& branch);
  Step prepare(Branch& branch);
  Step finish(const xa::Request& request, Branch& branch);
  Step recover(Connection& connection, const xa::Request& request);
  Access access_to_others() const;

  const Catalog& catalog_;
  Connections& connections_;
  Branches& branches_;
  WorkTable& work_;
  Guard& guard_;
  Completions& completions_;
  RefusalLog& log_;
};

}  // namespace tenace::core
