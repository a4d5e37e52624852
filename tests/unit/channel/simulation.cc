#include "simulation.h"

#include <algorithm>

#include "base/text.h"
#include "sim/server.h"
#include "store/open_store.h"
#include "support/manual_executor.h"

namespace tenace::mca {
namespace {

constexpr const char* kSimulatedStore = "/store";

}  // namespace

// All that a crash loses.
struct SimulatedManager::Process {
  explicit Process(SimulatedManager& owner)
      : store(open_store(*owner.disk_, kSimulatedStore, executor, owner.logger_)),
        server(*store, {executor, owner.simulation_.clock_, owner.simulation_.random_, owner.logger_,
                        [&simulation = owner.simulation_](const std::string& host) {
                          return simulation.managers_.contains(host) ? simulation.call(host) : nullptr;
                        }}) {}

  ManualExecutor executor;
  std::unique_ptr<DiskStore> store;
  sim::Server server;
};

SimulatedManager::SimulatedManager(Simulation& simulation, std::string name)
    : simulation_(simulation), name_(std::move(name)) {}

SimulatedManager::~SimulatedManager() = default;

void SimulatedManager::boot(const std::vector<Object>& initial) {
  if (!initial.empty()) {
    disk_ = std::make_unique<SimulatedDisk>();
    TENACE_CHECK(create_store(*disk_, kSimulatedStore, simulation_.random_, 64 << 10).ok());
  }
  process_ = std::make_unique<Process>(*this);
  TENACE_CHECK(process_->server.start(initial).ok());
}

void SimulatedManager::crash(bool power_cut) {
  process_.reset();
  if (power_cut) {
    disk_->restart(simulation_.random_);
  } else {
    disk_->restart_process();
  }
  boot();
}

void SimulatedManager::restore(const SimulatedDisk& copy) {
  process_.reset();
  disk_ = copy.clone();
  boot();
}

void SimulatedManager::rebuild() {
  std::vector<Object> objects = {Object(ObjectType::kQueueManager, 0, name_)};
  objects[0].set(MQCA_Q_MGR_IDENTIFIER, name_ + "_" + to_hex(simulation_.random_.bytes(4)));
  if (process_) {
    for (const ObjectType type : {ObjectType::kQueue, ObjectType::kChannel}) {
      for (const auto& [name, object] : engine().catalog().all(type)) objects.push_back(object);
    }
  }
  process_.reset();
  boot(objects);
}

void SimulatedManager::define(ObjectType type, int32_t subtype, const std::string& name,
                              const Settings& settings) {
  TENACE_CHECK(engine().define(Object(type, subtype, name)).ok());
  alter(type, name, settings);
}

void SimulatedManager::alter(ObjectType type, const std::string& name, const Settings& settings) {
  Object object = *engine().catalog().find(type, name);
  for (const auto& [selector, value] : settings) object.set(selector, value);
  TENACE_CHECK(engine().define(std::move(object)).ok());
  bool durable = false;
  engine().when_durable([&] { durable = true; });
  TENACE_CHECK(simulation_.run_until([&] { return durable; }));
}

void SimulatedManager::put(const OpenRequest& target, const std::vector<std::string>& bodies,
                           const MQMD& md) {
  const ConnectionId connection = *engine().connect({.principal = {.owner = true}});
  for (const std::string& body : bodies) {
    engine().put1(connection, target, {.md = md, .options = MQPMO_SYNCPOINT, .body = SharedBytes(body)},
                  [](const PutReply& reply) { TENACE_CHECK(!reply.outcome.failed()); });
  }
  bool done = false;
  engine().disconnect(connection, [&](const Outcome&) { done = true; });
  TENACE_CHECK(simulation_.run_until([&] { return done; }));
}

std::vector<Message> SimulatedManager::drain(const std::string& queue) {
  const ConnectionId connection = *engine().connect({.principal = {.owner = true}});
  std::vector<Message> messages;
  HandleId handle = 0;
  bool done = false;
  const std::function<void(GetReply)> next = [&](GetReply reply) {
    if (reply.outcome.failed()) return engine().disconnect(connection, [&](const Outcome&) { done = true; });
    if (reply.message) messages.push_back(*reply.message);
    engine().get(connection, handle, {.options = MQGMO_SYNCPOINT}, next);
  };
  engine().open(connection, {.name = queue, .options = MQOO_INPUT_SHARED}, [&](const OpenReply& reply) {
    TENACE_CHECK(!reply.outcome.failed());
    handle = reply.handle;
    next({});
  });
  TENACE_CHECK(simulation_.run_until([&] { return done; }));
  return messages;
}

Status SimulatedManager::command(const std::string& channel,
                                 const std::function<void(const Object&, Completion)>& call) {
  std::optional<Status> result;
  call(*engine().catalog().find(ObjectType::kChannel, channel),
       [&](Status status) { result = std::move(status); });
  TENACE_CHECK(simulation_.run_until([&] { return result.has_value(); }));
  return *result;
}

Status SimulatedManager::start(const std::string& channel) {
  return command(channel, [&](const Object& object, Completion done) {
    process_->server.channels().start(object, done);
  });
}

Status SimulatedManager::stop(const std::string& channel, const StopChannelRequest& request) {
  return command(channel, [&](const Object& object, Completion done) {
    process_->server.channels().stop(object, request, done);
  });
}

Status SimulatedManager::ping(const std::string& channel) {
  return command(channel, [&](const Object& object, Completion done) {
    process_->server.channels().ping(object, 16, done);
  });
}

Status SimulatedManager::reset(const std::string& channel, int32_t sequence) {
  return command(channel, [&](const Object& object, Completion done) {
    process_->server.channels().reset(object, sequence, done);
  });
}

Status SimulatedManager::resolve(const std::string& channel, bool commit) {
  return command(channel, [&](const Object& object, Completion done) {
    process_->server.channels().resolve(object, commit, "operator", done);
  });
}

Engine& SimulatedManager::engine() { return process_->server.engine(); }

uint64_t SimulatedManager::depth(const std::string& queue) {
  const QueueStatus status = *engine().queue_status(queue);
  return status.persistent_depth + status.non_persistent_depth;
}

ChannelStatus SimulatedManager::status(const std::string& channel) {
  for (const ChannelStatus& status : process_->server.channels().statuses()) {
    if (status.name == channel) return status;
  }
  return {};
}

uint64_t SimulatedManager::log_syncs() const { return process_->store->stats().log_syncs; }

SimulatedManager& Simulation::add(const std::string& name) {
  SimulatedManager& manager = *(managers_[name] = std::make_unique<SimulatedManager>(*this, name));
  manager.rebuild();
  return manager;
}

void Simulation::restart(uint64_t seed) {
  network_.cut(false, false);
  random_ = SeededRandom(seed);
}

void Simulation::step() {
  std::vector<sim::SimulatedNetwork::Action> actions;
  int64_t next_ms = INT64_MAX;
  // As in the server, every event is followed by a poll.
  for (const auto& [name, manager] : managers_) manager->engine().poll();
  for (const auto& [name, manager] : managers_) {
    SimulatedManager::Process& process = *manager->process_;
    if (!process.executor.idle()) actions.emplace_back([&] { process.executor.step(random_); });
    next_ms = std::min(next_ms, process.server.add_actions(actions));
  }
  network_.add_actions(actions, random_);
  if (actions.empty()) {
    // Time passes only in a step that did nothing else, so that a test sees each state before it times out.
    if (idle_) clock_.advance_ms(next_ms - clock_.steady_ms());
    idle_ = !idle_;
    return;
  }
  idle_ = false;
  actions[random_.below(actions.size())]();
}

bool Simulation::run_until(const std::function<bool()>& condition, int64_t limit_ms) {
  idle_ = false;
  const int64_t deadline_ms = clock_.steady_ms() + limit_ms;
  while (!condition()) {
    if (clock_.steady_ms() >= deadline_ms) return false;
    step();
  }
  return true;
}

void Simulation::run_for(int64_t ms) {
  run_until([] { return false; }, ms);
}

std::unique_ptr<Stream> Simulation::call(const std::string& name) {
  SimulatedManager::Process& process = *managers_.at(name)->process_;
  sim::SimulatedNetwork::Ends ends = network_.connect();
  process.server.accept_channel(std::move(ends.answerer));
  return std::move(ends.caller);
}

}  // namespace tenace::mca
