#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "admin/command.h"
#include "base/home.h"
#include "net/loop_alarms.h"
#include "server/access/accounts.h"
#include "server/access/passwords.h"
#include "server/access/tokens.h"
#include "server/channel_tls.h"
#include "server/control_verbs.h"
#include "server/door/admission.h"
#include "server/door/doors.h"
#include "server/scoped_executor.h"
#include "server/service.h"
#include "server/trouble_log.h"

namespace tenace {

class DiskStore;

// What the parts stand on. All of it outlives them. Its owner calls Engine::poll() after every batch of
// events.
struct Foundation {
  const QueueManagerPaths& paths;
  EventLoop& loop;
  Engine& engine;  // Recovered.
  DiskStore& store;
  Executor& executor;
  const Clock& clock;
  Random& random;
  Logger& logger;
  bool start_services = true;   // False for strmqm -ns: listeners and channels do not start by themselves.
  bool allow_services = false;  // Whether SERVICE objects may run their programs.
  const GroupControl* group = nullptr;
  std::function<bool()> deposed = {};  // As in DoorServices.
};

// All that serves an engine: doors, access control, administration and channels. It wires them together and
// runs them as one Service: they start in the order of their making, and quiesce and stop in reverse.
//
// It can be destroyed at any stage, between batches of events. Every connection then ends, and its work is
// backed out. The engine still holds the parts' observers, so it must not be polled afterwards.
class Parts final : public Service {
 public:
  Parts(const Foundation& foundation, const DoorLimits& limits, const TokenIssuers& issuers);
  ~Parts() override;

  // A part from a layer above this one. Before start().
  void add(std::unique_ptr<Service> service);
  // Reconnectable clients are to try again after the coming stop.
  void invite_reconnection() { doors_.invite_reconnection(); }
  void set_uniform_cluster(std::string name) { controls_.uniform_cluster = std::move(name); }

  Status start() override;
  void ready() override;
  void quiesce() override;
  bool quiesced() const override;
  void stop() override;
  bool stopped() const override;
  void abandon() override;

  // For whoever wires up such a part. No part holds on to Parts itself.
  const Foundation& foundation() const { return foundation_; }
  const admin::QueueManager& manager() const { return manager_; }
  ControlVerbs& verbs() { return verbs_; }
  Passwords& passwords() { return passwords_; }
  Executor& executor() { return executor_; }

 private:
  bool all_started(bool (Service::*condition)() const) const;

  const Foundation foundation_;
  LoopAlarms alarms_;
  ScopedExecutor executor_;
  Slices slices_{alarms_, executor_};
  ControlVerbs verbs_;
  Controls controls_;
  const admin::QueueManager manager_;
  TroubleLog trouble_;
  Accounts accounts_;
  Passwords passwords_;
  Tokens tokens_;
  Admission admission_;
  ChannelTls tls_;
  Doors doors_;
  std::vector<std::unique_ptr<Service>> owned_;
  std::vector<Service*> services_;
  size_t started_ = 0;
};

}  // namespace tenace
