#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

#include "base/alarm.h"
#include "base/clock.h"
#include "base/logger.h"
#include "base/random.h"
#include "catalog/object.h"
#include "engine/engine.h"
#include "net/dialer.h"

namespace tenace::mca {

class Repository;

struct PartnerIdentity {
  Peer peer;
  std::string queue_manager;  // As the partner asserts it.
  bool inbound = false;       // The partner made the call.
};

// Time, connections and admission, as the server or a simulation provides them. All runs on the engine's
// thread.
class ChannelHost : public Alarms {
 public:
  virtual std::unique_ptr<Dialer> dial(const Object& channel, const Endpoint& endpoint,
                                       Dialer::Done done) = 0;
  // Whether the partner may use the channel, and as whom this end then puts and gets. The error's text is for
  // this queue manager's log alone.
  virtual Result<Principal> admit(const Object& channel, const PartnerIdentity& partner) = 0;
  // For a cluster receiver whose CONNAME names no host.
  virtual std::string host_name() const = 0;
};

// What every part of a message channel works with. All of it outlives the channels.
struct ChannelServices {
  Engine& engine;
  ChannelHost& host;
  const Clock& clock;
  Random& random;
  Logger& logger;
  Repository* repository = nullptr;  // The ChannelManager supplies it.
};

}  // namespace tenace::mca
