#pragma once

#include <optional>
#include <vector>

#include "server/leader/leading_engine.h"
#include "server/parts.h"
#include "server/runtime/census.h"
#include "server/runtime/runtime.h"

namespace tenace {

// The engine, and all that serves it: doors, channels, the web. It is built at a promotion, which for a lone
// queue manager is its start. Destroying it, between batches of events, is the demotion: connections break,
// and non-persistent messages are gone.
class Leader {
 public:
  Leader(Node& node, const ServeOptions& options);
  ~Leader();

  // Loads the store, or gives an empty one the `initial` objects. Logs and returns what was kept and purged.
  Result<std::vector<ReportLine>> recover(const std::vector<Object>& initial, bool crashed);
  // After recover(). Starts the parts, and applies the start-up scripts.
  Status start(const std::function<void(ControlVerbs&)>& add_verbs);
  void announce_ready();

  LeadingEngine& leading() { return leading_; }
  Census census();

  // The steps of a stop.
  void invite_reconnection();
  void quiesce();
  // To be asked after each batch of events, until it is true. A `patient` stop waits for the applications.
  bool step_stop(bool patient);
  // With `clean`, finishes all work and closes the engine. Either way it publishes the last count.
  Status finish_stop(bool clean);

 private:
  CensusTaker begin_census();
  void count_later();
  void count_some();

  Node& node_;
  const ServeOptions& options_;
  LeadingEngine leading_;
  std::optional<Parts> parts_;  // None until start().
  Timer census_timer_;
  std::optional<CensusTaker> counting_;
  std::optional<int64_t> stop_deadline_ms_;  // Set once the parts were told to stop.
};

}  // namespace tenace
