#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/home.h"
#include "server/access/token_issuer.h"
#include "server/node/auto_settings.h"
#include "server/runtime/census.h"
#include "server/service.h"

namespace tenace {

class Node;
class Parts;
struct StartingManager;

// The verb "state" answers with dspmq's word for it. The verb "stop" takes one of these modes, then the
// seconds until a controlled stop becomes immediate (0 for never), then "reconnect" or "". It answers with
// what the stop will drop.
inline constexpr char kStopControlled[] = "controlled";
inline constexpr char kStopImmediate[] = "immediate";
inline constexpr char kStopPreemptive[] = "preemptive";
inline constexpr int64_t kMaxStopSeconds = 999'999;

// After SIGTERM or SIGINT, applications have this long to disconnect by themselves.
inline constexpr int64_t kSignalQuiesceMs = 2000;

struct ServeOptions {
  std::optional<size_t> body_cache_bytes;
  bool start_services = true;
  bool allow_services = false;  // Whether SERVICE objects may run their programs.
  // Started by strmqm: the log is not echoed, and takes over standard error once ready.
  bool detached = false;
  bool json_log = false;
  // These two are filled in from qm.ini.
  TokenIssuers token_issuers;
  AutoSettings automatic;
  // Parts from the layers above this one. They start after the others.
  std::vector<std::function<std::unique_ptr<Service>(Parts&)>> more_services;
  // After the parts have started, which in a group is at each promotion. An error ends the process.
  std::function<Status(const StartingManager&)> after_start;
  std::function<void(const std::vector<ReportLine>& restart_report)> on_ready;
  // In a group: once the instance runs as a replica, and what stands in for `more_services` while it is one.
  std::function<void()> on_joined;
  std::function<std::unique_ptr<Service>(Node&)> while_replica;
};

// Runs a queue manager, or one instance of it, in this process until it is stopped. Fails with 2042 if
// another process has it.
Status serve_queue_manager(const QueueManagerPaths& paths, const ServeOptions& options);

}  // namespace tenace
