#include "sim/mqi/hosting.h"

#include <deque>

#include "log/log_directory.h"
#include "store/open_store.h"
#include "support/manual_executor.h"
#include "support/simulated_disk.h"

namespace tenace::sim::mqi {
namespace {

constexpr const char* kStoreFolder = "/store";

class LoneHosting final : public Hosting {
 public:
  explicit LoneHosting(World& world) : world_(world) {}

  void create(std::vector<Object> objects) override {
    Machine& machine = machines_.emplace_back(world_, node_name(static_cast<int>(machines_.size())));
    machine.initial = std::move(objects);
    TENACE_CHECK(create_store(machine.disk, kStoreFolder, world_.random, kMinSegmentBytes).ok());
    boot(machine);
  }

  Server* server(int node) override {
    return machines_[node].process ? &*machines_[node].process->server : nullptr;
  }
  void called(int node) override { machines_[node].needs_poll = true; }

  bool step() override {
    actions_.clear();
    for (Machine& machine : machines_) {
      if (!machine.disk.powered()) {
        restart(machine, true);
        return true;
      }
      if (!machine.process) return false;
      add_actions(machine);
    }
    network_.add_actions(actions_, world_.random);
    // A poll follows each batch of events, and most batches are short.
    const size_t first = world_.below(machines_.size());
    for (size_t i = 0; i < machines_.size(); ++i) {
      Machine& machine = machines_[(first + i) % machines_.size()];
      if (!machine.needs_poll || (!actions_.empty() && world_.chance(35))) continue;
      machine.needs_poll = false;
      machine.process->server->engine().poll();
      return true;
    }
    if (actions_.empty()) return false;
    actions_[world_.below(actions_.size())]();
    for (Machine& machine : machines_) machine.needs_poll = true;
    return true;
  }

  void strike(int node, Fault fault) override {
    Machine& machine = machines_[node];
    if (fault == Fault::kLinkCut) {
      const bool tell_callers = world_.chance(60);
      network_.cut(tell_callers, world_.chance(60));
    } else if (fault == Fault::kPowerCutSoon) {
      machine.disk.fail_after(world_.below(6), SimulatedDisk::Fault::kPowerCut);
    } else {
      restart(machine, fault == Fault::kPowerCut || !machine.disk.powered());
    }
  }

  void limit_disk(int node, bool limited) override {
    SimulatedDisk& disk = machines_[node].disk;
    disk.set_capacity(limited ? disk.used_bytes() : UINT64_MAX);
  }

  void disarm() override {
    for (Machine& machine : machines_) {
      if (machine.disk.powered()) machine.disk.restart_process();
    }
  }

 private:
  struct Process {
    ManualExecutor executor;
    std::unique_ptr<DiskStore> store;
    std::optional<Server> server;
  };
  struct Machine {
    Machine(const World& world, const std::string& name) : name(name), logger(world, name) {}

    std::string name;
    TracingLogger logger;
    std::vector<Object> initial;
    SimulatedDisk disk;
    std::unique_ptr<Process> process;
    bool needs_poll = false;
  };

  void add_actions(Machine& machine) {
    Process& process = *machine.process;
    process.server->add_actions(actions_);
    if (process.server->engine().next_deadline_ms() <= world_.now_ms()) machine.needs_poll = true;
    if (!process.executor.idle())
      actions_.emplace_back([this, &process] { process.executor.step(world_.random); });
  }

  void restart(Machine& machine, bool power_cut) {
    SIM_TRACE(world_, "{} {}", machine.name, power_cut ? "loses power" : "is killed");
    machine.process.reset();
    if (power_cut) {
      if (world_.chance(50)) network_.cut(false, false);
      machine.disk.restart(world_.random);
    } else {
      machine.disk.restart_process();
    }
    boot(machine);
  }

  void boot(Machine& machine) {
    machine.disk.set_cache_warm(world_.chance(50));
    const auto on_fatal = [this, &machine](const Error& error) {
      if (machine.disk.powered()) world_.object("the store failed with no fault", error.text);
    };
    const auto cache_bytes =
        world_.one_of<size_t>({2 << 10, 16 << 10, kDefaultCacheBytes, kDefaultCacheBytes});
    machine.process = std::make_unique<Process>();
    Process& process = *machine.process;
    process.store =
        open_store(machine.disk, kStoreFolder, process.executor, machine.logger, {cache_bytes, on_fatal});
    process.server.emplace(*process.store,
                           Server::Surroundings{process.executor, world_.clock, world_.random, machine.logger,
                                                [this](const auto& host) { return call(host); }});
    machine.needs_poll = true;
    if (const Status started = process.server->start(machine.initial); !started.ok()) {
      world_.object("a queue manager did not start", started.error().text);
      machine.process.reset();
    }
  }

  std::unique_ptr<Stream> call(const std::string& host) {
    for (Machine& machine : machines_) {
      if (machine.name != host || !machine.process) continue;
      SimulatedNetwork::Ends ends = network_.connect();
      machine.process->server->accept_channel(std::move(ends.answerer));
      return std::move(ends.caller);
    }
    return nullptr;
  }

  World& world_;
  SimulatedNetwork network_;
  std::deque<Machine> machines_;
  std::vector<SimulatedNetwork::Action> actions_;
};

}  // namespace

std::unique_ptr<Hosting> host_alone(World& world) { return std::make_unique<LoneHosting>(world); }

}  // namespace tenace::sim::mqi
