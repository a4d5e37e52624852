#pragma once

#include <functional>
#include <list>
#include <memory>
#include <string>
#include <vector>

#include "admin/mqsc/mqsc.h"
#include "channel/manager.h"
#include "engine/engine.h"
#include "server/scoped_executor.h"
#include "sim/simulated_network.h"

namespace tenace::sim {

// What a queue manager has done so far. None of it depends on the machine's speed.
struct Effort {
  uint64_t steps = 0;        // By the engine's own count.
  uint64_t reads = 0;        // Of message bodies, whether or not they were in memory.
  uint64_t store_calls = 0;  // Of every kind that names one message.
};

// All of a running queue manager that lies above its store: the real engine, commands, channels and client
// door. Whoever hosts it supplies the store, and destroys it as a crash would.
class Server final : mca::ChannelHost {
 public:
  struct Surroundings {
    Executor& executor;
    const Clock& clock;
    Random& random;
    Logger& logger;
    // A connection to the queue manager on this host; null if none answers.
    std::function<std::unique_ptr<Stream>(const std::string& host)> call;
  };

  Server(Store& store, Surroundings surroundings);
  ~Server() override;

  // Recovers, and resumes the channels. `initial` is the catalog of a store that is empty.
  Status start(const std::vector<Object>& initial);
  // No other server in this process has had the same.
  uint64_t life() const { return life_; }

  Engine& engine() { return engine_; }
  mca::ChannelManager& channels() { return *channels_; }
  void run_mqsc(std::string_view command, std::function<void(admin::MqscAnswer)> done);
  void accept_channel(std::unique_ptr<Stream> stream);
  // The other end of a local connection by the queue manager's owner.
  std::unique_ptr<Stream> connect_application();

  // Adds an action for each alarm that is due, and each delivery to or from an application. Returns when the
  // next alarm or the engine is due.
  int64_t add_actions(std::vector<SimulatedNetwork::Action>& actions);
  Effort effort() const;
  // In the store, whether or not a queue has them.
  uint64_t stored_messages() const;

 private:
  class CountingStore;
  class Doorway;
  struct ClientDoor;
  class SimulatedAlarm;
  struct AlarmSetting;

  std::unique_ptr<Alarm> make_alarm() override;
  std::unique_ptr<Dialer> dial(const Object& channel, const Endpoint& endpoint, Dialer::Done done) override;
  Result<Principal> admit(const Object& channel, const mca::PartnerIdentity& partner) override;
  std::string host_name() const override { return engine_.catalog().name(); }

  const Surroundings surroundings_;
  const uint64_t life_;
  std::vector<std::weak_ptr<AlarmSetting>> alarms_;
  const std::unique_ptr<CountingStore> store_;
  ScopedExecutor executor_;
  Engine engine_;
  std::unique_ptr<mca::ChannelManager> channels_;
  Controls controls_;
  Slices slices_{*this, executor_};
  const admin::QueueManager manager_;
  std::list<Doorway> doorways_;
  SimulatedNetwork applications_;
  std::unique_ptr<ClientDoor> client_door_;  // From the first application on.
};

}  // namespace tenace::sim
