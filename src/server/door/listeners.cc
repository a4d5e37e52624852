#include <map>

#include <fmt/core.h>

#include "admin/control.h"
#include "engine/engine.h"
#include "server/door/doors.h"
#include "server/services.h"

namespace tenace {
namespace {

class Listeners final : public Service, private ListenerControl {
 public:
  Listeners(Doors& doors, EventLoop& loop, const admin::QueueManager& manager, Controls& controls,
            bool automatic)
      : doors_(doors), loop_(loop), manager_(manager), automatic_(automatic) {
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

  void stop() override { running_.clear(); }

 private:
  struct Running {
    ListenerStatus status;
    std::unique_ptr<Acceptor> acceptor;
  };

  void start(const Object& listener, Completion done) override {
    const Status status = listen(listener);
    if (status.ok()) return done({});
    const std::string text =
        fmt::format("Listener '{}' did not start: {}.", listener.name(), status.error().text);
    manager_.logger.error("AMQ9218", text);
    done(Error{MQRCCF_LISTENER_NOT_STARTED, text});
  }

  Status listen(const Object& listener) {
    const auto port = static_cast<uint16_t>(listener.number(MQIACH_PORT));
    const Endpoint endpoint{listener.text(MQCACH_IP_ADDRESS), port != 0 ? port : kDefaultPort};
    const int32_t backlog = listener.number(MQIACH_BACKLOG);
    TENACE_ASSIGN(auto acceptor, listen_tcp(loop_, endpoint, backlog, doors_.accept_handlers()));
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
  const admin::QueueManager& manager_;
  const bool automatic_;
  std::map<std::string, Running> running_;
};

}  // namespace

std::unique_ptr<Service> make_listeners(Doors& doors, EventLoop& loop, const admin::QueueManager& manager,
                                        Controls& controls, bool automatic) {
  return std::make_unique<Listeners>(doors, loop, manager, controls, automatic);
}

}  // namespace tenace
