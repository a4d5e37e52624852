#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "admin/command.h"
#include "auth/rights.h"
#include "base/executor.h"
#include "engine/engine.h"
#include "server/control_verbs.h"
#include "web/http/failure.h"
#include "web/http/server.h"
#include "web/jobs/jobs.h"
#include "web/logins.h"
#include "web/receipts.h"
#include "web/trends.h"

namespace tenace {
class DiskStore;
}

namespace tenace::web {

// The queue manager behind the web server.
struct Backend {
  const admin::QueueManager& manager;
  const ControlVerbs& verbs;
  DiskStore& store;
  const EventLoop& loop;
  Executor& executor;
  bool channels_start;  // False after strmqm -ns.
  std::string error_folder;
};

// What all requests share.
struct Portal {
  Engine& engine() const { return backend.manager.engine; }

  const Backend backend;
  const HttpServer& server;
  bool encrypted;  // By this server or by a proxy.
  Logins logins;
  Receipts receipts;
  Jobs jobs;
  Trends trends;
  // Started, and not yet stopping.
  bool ready = false;
  std::map<ConnectionId, HandleId> waiting_gets;
  size_t analyses = 0;
};

// One request that has found its route. The callbacks that work on it keep it alive. When it is answered, or
// its client has gone, its connection to the engine is backed out and ends, and those callbacks with it.
// A call with a receipt runs to its answer even without a client, since a repeat will ask for that answer.
class Call : public std::enable_shared_from_this<Call> {
 public:
  Call(Portal& shared, std::shared_ptr<Exchange> exchange) : portal(shared), exchange_(std::move(exchange)) {}

  const admin::QueueManager& manager() const { return portal.backend.manager; }
  Engine& engine() const { return portal.engine(); }
  Exchange& exchange() const { return *exchange_; }
  const std::shared_ptr<Exchange>& shared_exchange() const { return exchange_; }
  HttpRequest& request() const { return exchange_->request; }

  void reply(HttpResponse response);
  void fail(const Error& error);
  // Replies with what `make` returns. See Slices::compute(): it may run on another thread.
  template <typename Make>
  void reply_with(size_t items, Make make) {
    manager().slices.compute(items, std::move(make), [self = shared_from_this()](HttpResponse response) {
      self->reply(std::move(response));
    });
  }
  // The same for what is always slow. Fails if too much of that is under way.
  Status reply_from_report_thread(std::function<HttpResponse()> make);
  // True, after answering with the failure, if the engine's call failed.
  bool failed(const Outcome& outcome);

  Status require_on_queue_manager(uint32_t rights) const;
  // Needs the authority to connect.
  Status connect();
  ConnectionId connection() const { return connection_; }
  // Opens the queue that the address names. `then` runs only if that works.
  Status open_queue(int32_t options, std::string selection, std::function<void(HandleId)> then);

  // A query parameter that is a number in the range.
  Result<int64_t> number(std::string_view parameter, int64_t if_absent, int64_t least, int64_t most) const;
  // The body, which must be a JSON object.
  Result<Json> json_body() const;

  Portal& portal;
  Principal principal;  // Nobody, on a route that needs no login.
  int version = 0;      // Of IBM's API.
  // What stood in the address for the route's {name} and {token}.
  std::string name, token;
  std::optional<std::string> receipt;  // From Receipts::begin().

 private:
  std::shared_ptr<Exchange> exchange_;
  ConnectionId connection_ = 0;
};

using CallPtr = std::shared_ptr<Call>;
// Either fails, or sees to it that the call is answered.
using Handler = Status (*)(const CallPtr& call);

// Whether MQINQ or DISPLAY would show the object to this principal. It logs nothing.
bool may_see(const Catalog& catalog, const Principal& principal, ObjectType type, std::string_view name);

}  // namespace tenace::web
