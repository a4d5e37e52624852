#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "sim/mqi/world.h"
#include "sim/server.h"

namespace tenace::sim::mqi {

enum class Fault : uint8_t {
  kKill,
  kPowerCut,
  kPowerCutSoon,  // In the middle of one of the next few writes or syncs.
  kLinkCut,       // Between the queue managers.
};

// How the queue managers of a run are hosted: their stores, disks and network. The workload and the model
// know only this, so a queue manager can be one process or a replicated group.
class Hosting {
 public:
  virtual ~Hosting() = default;

  // Makes the next queue manager, with these definitions.
  virtual void create(std::vector<Object> objects) = 0;
  // What serves it now; null while nothing does. A server ends only inside step() or strike(), and is then
  // destroyed. To the model that is a crash: what was answered stays, the rest may have gone either way.
  virtual Server* server(int node) = 0;

  // Runs one event, or one Engine::poll(). False if nothing can happen until time passes: every call that was
  // made has then been dealt with, and every queue manager has a server. So a hosting whose own work takes
  // time, such as an election, moves the world's clock itself.
  virtual bool step() = 0;
  // The workload has called into this server, which therefore needs a poll.
  virtual void called(int node) = 0;

  virtual void strike(int node, Fault fault) = 0;
  // While a disk is limited, puts and new definitions may be refused for want of space.
  virtual void limit_disk(int node, bool limited) = 0;
  // Calls off the faults that have yet to strike.
  virtual void disarm() = 0;
  // How often each event of its own has happened.
  virtual std::map<std::string, uint64_t> tally() const { return {}; }
};

using HostingFactory = std::function<std::unique_ptr<Hosting>(World&)>;

// One process and one disk for each queue manager.
std::unique_ptr<Hosting> host_alone(World& world);
// A group of three or five for each. A kill or a power cut stands for any of the faults in group/faults.h.
// More of them strike in the middle of calls, and a group may be formed again in either size. Once the faults
// end, the members' stores must come to hold the same.
std::unique_ptr<Hosting> host_in_groups(World& world);

}  // namespace tenace::sim::mqi
