#pragma once

#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "sim/server.h"
#include "support/fakes.h"
#include "support/simulated_disk.h"

namespace tenace::sim::cluster {

// Many whole queue managers on simulated disks, with a network between each pair. A member's name is "M" and
// its number, which is its host's name too.
class World {
 public:
  World(uint64_t seed, size_t size);
  ~World();

  size_t size() const { return machines_.size(); }
  static std::string name(size_t member) { return "M" + std::to_string(member); }
  Random& random() { return random_; }
  int64_t now_ms() const { return clock_.steady_ms(); }

  bool is_up(size_t member) const { return machines_[member].process != nullptr; }
  Server& server(size_t member);
  Engine& engine(size_t member) { return server(member).engine(); }
  const std::vector<std::string>& log(size_t member) const { return machines_[member].logger.lines(); }

  void start(size_t member);
  // After a power cut its partners hear nothing.
  void stop(size_t member, bool power_cut);
  void partition(size_t one, size_t other);
  void heal() { partitions_.clear(); }

  // Gives each machine and each network a chance of one event. With none left, time moves on by at most
  // `most_ms`.
  void round(int64_t most_ms);
  // False if `condition` does not hold within this much simulated time.
  bool run_until(const std::function<bool()>& condition, int64_t limit_ms);
  // Runs the command to its end, and returns whether it succeeded.
  bool mqsc(size_t member, const std::string& command);

 private:
  struct Process;
  struct Machine {
    RecordingLogger logger;
    SimulatedDisk disk;
    std::unique_ptr<Process> process;
  };
  using Pair = std::pair<size_t, size_t>;  // The lower first.

  std::unique_ptr<Stream> call(size_t caller, const std::string& host);
  bool run_one(std::vector<SimulatedNetwork::Action>& actions);
  void poll(size_t member);

  SeededRandom random_;
  ManualClock clock_;
  std::map<Pair, SimulatedNetwork> networks_;
  std::set<Pair> partitions_;
  std::vector<Machine> machines_;
};

}  // namespace tenace::sim::cluster
