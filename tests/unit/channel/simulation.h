#pragma once

#include <map>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "channel/manager.h"
#include "sim/simulated_network.h"
#include "support/fakes.h"
#include "support/simulated_disk.h"

namespace tenace::mca {

class Simulation;
using Settings = std::vector<std::pair<Selector, Value>>;

// A queue manager made of the real engine, store and channels, on a simulated disk. Its name is its host
// name.
class SimulatedManager {
 public:
  SimulatedManager(Simulation& simulation, std::string name);
  ~SimulatedManager();

  // Each of these leaves it running again.
  void crash(bool power_cut);
  void restore(const SimulatedDisk& copy);
  void rebuild();  // With its definitions, and nothing else.
  std::unique_ptr<SimulatedDisk> copy_disk() const { return disk_->clone(); }

  // Each of these runs the simulation until it is done.
  void define(ObjectType type, int32_t subtype, const std::string& name, const Settings& settings = {});
  void alter(ObjectType type, const std::string& name, const Settings& settings);
  void put(const OpenRequest& target, const std::vector<std::string>& bodies, const MQMD& md);
  std::vector<Message> drain(const std::string& queue);
  Status start(const std::string& channel);
  Status stop(const std::string& channel, const StopChannelRequest& request = {});
  Status ping(const std::string& channel);
  Status reset(const std::string& channel, int32_t sequence = 1);
  Status resolve(const std::string& channel, bool commit);

  Engine& engine();
  SimulatedDisk& disk() { return *disk_; }
  uint64_t depth(const std::string& queue);
  ChannelStatus status(const std::string& channel);  // MQCHS_INACTIVE if it has none.
  uint64_t log_syncs() const;
  bool logged(std::string_view text) const { return logger_.contains(text); }
  const RecordingLogger& logger() const { return logger_; }

 private:
  friend class Simulation;
  struct Process;

  void boot(const std::vector<Object>& initial = {});
  Status command(const std::string& channel, const std::function<void(const Object&, Completion)>& call);

  Simulation& simulation_;
  std::string name_;
  RecordingLogger logger_;
  std::unique_ptr<SimulatedDisk> disk_;
  std::unique_ptr<Process> process_;
};

// Queue managers and their network, on one thread and one clock. The seed decides the order of all events.
class Simulation {
 public:
  explicit Simulation(uint64_t seed) : random_(seed) {}

  SimulatedManager& add(const std::string& name);
  // Drops every connection, and draws the same random numbers again.
  void restart(uint64_t seed);
  // Runs one event, or if there is none moves the clock to the next time-out.
  void step();
  // False if `condition` does not hold within this much simulated time.
  bool run_until(const std::function<bool()>& condition, int64_t limit_ms = 600'000);
  void run_for(int64_t ms);
  // A connection to the queue manager, as from outside the simulation.
  std::unique_ptr<Stream> call(const std::string& name);

  sim::SimulatedNetwork& network() { return network_; }
  Random& random() { return random_; }
  const Clock& clock() const { return clock_; }

 private:
  friend class SimulatedManager;

  SeededRandom random_;
  ManualClock clock_;
  sim::SimulatedNetwork network_;
  std::map<std::string, std::unique_ptr<SimulatedManager>> managers_;
  bool idle_ = false;
};

}  // namespace tenace::mca
