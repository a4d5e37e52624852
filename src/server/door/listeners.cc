#include <netdb.h>

#include <map>
#include <set>

#include <fmt/core.h>

#include "admin/control.h"
#include "engine/engine.h"
#include "net/socket.h"
#include "server/door/doors.h"
#include "server/services.h"

namespace tenace {
namespace {

constexpr int64_t kListenRetryMs = 1'000;

// It may wait for a name server.
Result<std::string> numeric_host(const Endpoint& endpoint) {
  TENACE_ASSIGN(const std::vector<SocketAddress> addresses, resolve_endpoint(endpoint));
  // Of a name with both kinds of address, the first is of a kind that this machine can reach.
  char host[NI_MAXHOST] = "";
  const int failed = getnameinfo(addresses.front().get(), addresses.front().length, host, sizeof host,
                                 nullptr, 0, NI_NUMERICHOST);
  if (failed != 0) return Error{MQRC_HOST_NOT_AVAILABLE, endpoint.host + ": " + gai_strerror(failed)};
  return std::string(host);
}

class Listeners final : public Service, private ListenerControl {
 public:
  Listeners(Doors& doors, EventLoop& loop, Executor& executor, const admin::QueueManager& manager,
            Controls& controls, bool automatic)
      : doors_(doors),
        loop_(loop),
        executor_(executor),
        manager_(manager),
        automatic_(automatic),
        retry_(manager.alarms.make_alarm()) {
    controls.listeners = this;
  }

  // A listener that cannot start is logged, and the queue manager starts without it.
  Status start() override {
    if (!automatic_) return {};
    for (const auto& [name, listener] : manager_.engine.catalog().all(ObjectType::kListener)) {
      if (listener.number(MQIACH_LISTENER_CONTROL) != MQSVC_CONTROL_MANUAL)
        start(listener, [](const Status&) {});
    }
    return {};
  }

  void stop() override {
    stopped_ = true;
    retry_->cancel();
    running_.clear();
  }

 private:
  struct Running {
    ListenerStatus status;
    std::unique_ptr<Acceptor> acceptor;
  };

  void start(const Object& listener, Completion done) override {
    if (listener.number(MQIACH_XMIT_PROTOCOL_TYPE) != MQXPT_TCP)
      return report(listener, Error{MQRCCF_LISTENER_NOT_STARTED, "Tenace speaks only TRPTYPE(TCP)"}, done);
    const Endpoint address{listener.text(MQCACH_IP_ADDRESS)};
    if (address.host.empty() || is_loopback_host(address.host) ||
        resolve_endpoint(address, AI_NUMERICHOST).ok())
      return report(listener, listen(listener, address.host), done);
    const auto numeric = std::make_shared<Result<std::string>>(std::string());
    executor_.run(
        Lane::kAccounts, [numeric, address] { *numeric = numeric_host(address); },
        [this, numeric, listener, done = std::move(done)] {
          if (stopped_ || running_.contains(listener.name())) return done({});
          report(listener, numeric->ok() ? listen(listener, **numeric) : numeric->status(), done);
        });
  }

  void report(const Object& listener, const Status& status, const Completion& done) {
    if (status.ok()) {
      waiting_.erase(listener.name());
      return done({});
    }
    // The instance that was active may still hold the address, and nobody is there to start this one later.
    const bool retries =
        manager_.controls.group != nullptr && listener.number(MQIACH_XMIT_PROTOCOL_TYPE) == MQXPT_TCP;
    const std::string text =
        fmt::format("Listener '{}' did not start: {}.{}", listener.name(), status.error().text,
                    retries ? " It is tried again every second." : "");
    if (!retries || waiting_.insert(listener.name()).second) manager_.logger.error("AMQ9218", text);
    if (retries) retry_->start(kListenRetryMs, [this] { try_again(); });
    done(Error{MQRCCF_LISTENER_NOT_STARTED, text});
  }

  void try_again() {
    for (const std::string& name : std::set(waiting_)) {
      const Object* listener = manager_.engine.catalog().find(ObjectType::kListener, name);
      if (listener == nullptr || running_.contains(name)) {
        waiting_.erase(name);
      } else {
        start(*listener, [](const Status&) {});
      }
    }
  }

  Status listen(const Object& listener, const std::string& host) {
    const auto port = static_cast<uint16_t>(listener.number(MQIACH_PORT));
    const Endpoint endpoint{listener.text(MQCACH_IP_ADDRESS), port != 0 ? port : kDefaultPort};
    const int32_t backlog = listener.number(MQIACH_BACKLOG);
    TENACE_ASSIGN(auto acceptor, listen_tcp(loop_, {host, endpoint.port}, backlog, doors_.accept_handlers()));
    running_[listener.name()] = {
        {listener.name(), endpoint.host, endpoint.port, backlog, manager_.clock.wall_ms()},
        std::move(acceptor)};
    manager_.logger.info("AMQ5026",
                         fmt::format("Listener '{}' has started on {}, port {}.", listener.name(),
                                     endpoint.host.empty() ? "every address" : endpoint.host, endpoint.port));
    return {};
  }

  void stop(const std::string& name, Completion done) override {
    running_.erase(name);
    manager_.logger.info("AMQ5027", fmt::format("Listener '{}' has ended. Its connections carry on.", name));
    done({});
  }

  std::vector<ListenerStatus> statuses() const override {
    std::vector<ListenerStatus> all;
    for (const auto& [name, running] : running_) all.push_back(running.status);
    return all;
  }

  Doors& doors_;
  EventLoop& loop_;
  Executor& executor_;
  const admin::QueueManager& manager_;
  const bool automatic_;
  const std::unique_ptr<Alarm> retry_;
  std::set<std::string> waiting_;  // For their addresses.
  bool stopped_ = false;
  std::map<std::string, Running> running_;
};

}  // namespace

std::unique_ptr<Service> make_listeners(Doors& doors, EventLoop& loop, Executor& executor,
                                        const admin::QueueManager& manager, Controls& controls,
                                        bool automatic) {
  return std::make_unique<Listeners>(doors, loop, executor, manager, controls, automatic);
}

}  // namespace tenace
