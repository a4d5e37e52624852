#pragma once

#include "auth/authority.h"
#include "catalog/resolve.h"
#include "engine/common/refusal_log.h"

namespace tenace::core {

// What the queue manager lets in. Every refusal for want of authority is logged.
class Guard {
 public:
  Guard(const Catalog& catalog, RefusalLog& log) : catalog_(catalog), log_(log) {}

  Status require(const Principal& principal, const Access& access);
  // For the use of a route that resolved. `rights` are those of a queue.
  Status require_on_route(const Principal& principal, uint32_t rights, const Route& route);
  // The caller, or the alternate user if the caller may act as one.
  Result<Principal> act_as(const Principal& caller, const std::string& alternate_user);

  // Tenace protects no message, so nothing may pass a queue that has a protection policy.
  Status check_policies(const Route& route);
  // Fails with 2531 under PSMODE(DISABLED).
  Status check_pubsub() const;

  void quiesce() { quiescing_ = true; }
  bool quiescing() const { return quiescing_; }
  // Fails with 2161.
  Status check_not_quiescing(bool fail_if_quiescing) const;

 private:
  Status require_in_cluster(const Principal& principal, uint32_t rights, const Route& route);
  Status logged(Status status);

  const Catalog& catalog_;
  RefusalLog& log_;
  bool quiescing_ = false;
};

}  // namespace tenace::core
