#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "admin/control.h"
#include "auth/principal.h"
#include "base/clock.h"
#include "base/executor.h"
#include "base/home.h"
#include "base/logger.h"
#include "base/random.h"
#include "base/result.h"

// What the parts of a running queue manager share. All of it belongs to the engine thread, which is the
// event loop's thread. The runtime calls Engine::poll() after every batch of events, so no part has to.
namespace tenace {

class DiskStore;
class Doors;
namespace admin {
struct Host;
}
class Engine;
class EventLoop;
class FileSystem;
class Passwords;
class Stream;
struct InitialData;

// A command's request, over a local connection whose principal may connect.
struct ControlRequest {
  Principal principal;
  std::string verb;
  std::vector<std::string> args;
};

struct ControlReply {
  Reason reason = MQRC_NONE;
  std::string text;
  std::vector<std::string> values;
};

// To be called exactly once, at once or later. It does nothing if the caller has gone.
using ControlDone = std::function<void(ControlReply)>;

class ControlVerbs {
 public:
  // A handler makes its own Engine::authorize() check.
  using Handler = std::function<void(const ControlRequest&, ControlDone)>;

  void add(std::string verb, Handler handler);
  // An unknown verb fails with 2298.
  void call(const ControlRequest& request, ControlDone done) const;

 private:
  std::map<std::string, Handler> handlers_;
};

struct Context {
  const QueueManagerPaths& paths;
  EventLoop& loop;
  Engine& engine;
  DiskStore& store;
  FileSystem& files;
  Executor& executor;
  const Clock& clock;
  Random& random;
  Logger& logger;
  // strmqm -ns: listeners and channels do not start by themselves.
  bool start_services = true;
  bool allow_services = false;  // Whether SERVICE objects may run their programs.
  // Set by a stop after which reconnectable clients should try again: endmqm -r, or a signal.
  bool reconnect_clients = false;

  // Takes over a TCP connection whose first segment was this proposal of a message channel.
  std::function<void(std::unique_ptr<Stream>, const InitialData&)> accept_message_channel;
  ControlVerbs verbs;
  Passwords* passwords = nullptr;
  Doors* doors = nullptr;
  Controls controls;
  const admin::Host* admin = nullptr;  // For running commands.
};

// One part of a running queue manager, listed in services.inc. All are constructed, after recovery, before
// any starts. They start in the order listed, and stop in reverse.
class Service {
 public:
  virtual ~Service() = default;

  // An error ends the start of the queue manager.
  virtual Status start() { return {}; }
  // Every part has started, and the start-up scripts have been applied.
  virtual void ready() {}
  // A stop has begun, and the engine refuses new connections. Applications may carry on, and commands must
  // still get through. Channels finish their batches.
  virtual void quiesce() {}
  // A controlled stop waits for this, and for the last application to disconnect.
  virtual bool quiesced() const { return true; }
  // Take no more requests, answer those under way, then end every connection to the engine.
  virtual void stop() {}
  // The store closes once this holds for every part, or after kStopLimitMs.
  virtual bool stopped() const { return true; }
};

inline constexpr int64_t kStopLimitMs = 10'000;

#define TENACE_SERVICE(factory) std::unique_ptr<Service> factory(Context& context);
#include "server/services.inc"
#undef TENACE_SERVICE

}  // namespace tenace
