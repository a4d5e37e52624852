#include "simulation.h"

#include <algorithm>
#include <list>

#include "base/text.h"
#include "store/open_store.h"
#include "support/manual_executor.h"

namespace tenace::mca {
namespace {

constexpr const char* kSimulatedStore = "/store";

struct AlarmSetting {
  int64_t due_ms = INT64_MAX;
  std::function<void()> task;
};

// A dial that is under way is just an alarm.
class SimulatedAlarm final : public Alarm, public Dialer {
 public:
  SimulatedAlarm(const Clock& clock, std::vector<std::weak_ptr<AlarmSetting>>& all) : clock_(clock) {
    all.push_back(setting_);
  }
  void start(int64_t delay_ms, std::function<void()> task) override {
    *setting_ = {clock_.steady_ms() + delay_ms, std::move(task)};
  }
  void cancel() override { *setting_ = {}; }

 private:
  const Clock& clock_;
  std::shared_ptr<AlarmSetting> setting_ = std::make_shared<AlarmSetting>();
};

// Does what the listener does: reads the first segment, then hands the connection over.
class Doorway final : StreamHandler {
 public:
  Doorway(ChannelManager& channels, std::unique_ptr<Stream> stream)
      : channels_(channels), stream_(std::move(stream)) {
    stream_->start(*this);
  }

 private:
  void on_data(std::string_view bytes) override {
    const auto segment = reader_.next(bytes);
    if (*segment) channels_.accept(std::move(stream_), *read_initial_data(**segment));
  }
  void on_closed(const Status&) override { stream_.reset(); }

  ChannelManager& channels_;
  std::unique_ptr<Stream> stream_;
  SegmentReader reader_;
};

}  // namespace

// All that a crash loses.
struct SimulatedManager::Process final : ChannelHost {
  explicit Process(SimulatedManager& owner)
      : simulation(owner.simulation_),
        store(open_store(*owner.disk_, kSimulatedStore, executor, owner.logger_)),
        engine(*store, simulation.clock_, simulation.random_, owner.logger_) {}

  std::unique_ptr<Alarm> make_alarm() override {
    return std::make_unique<SimulatedAlarm>(simulation.clock_, alarms);
  }

  std::unique_ptr<Dialer> dial(const Object&, const Endpoint& endpoint, Dialer::Done done) override {
    auto alarm = std::make_unique<SimulatedAlarm>(simulation.clock_, alarms);
    alarm->start(0, [this, endpoint, done = std::move(done)] {
      if (!simulation.managers_.contains(endpoint.host))
        return done(Error{MQRC_HOST_NOT_AVAILABLE, "no such host"});
      done(simulation.call(endpoint.host));
    });
    return alarm;
  }

  Result<Principal> admit(const Object&, const PartnerIdentity&) override {
    return Principal{"mqm", {}, true};
  }

  // Returns when the next action is due if there is none now.
  int64_t add_actions(std::vector<SimulatedNetwork::Action>& actions) {
    const int64_t now = simulation.clock_.steady_ms();
    int64_t next_ms = engine.next_deadline_ms();
    if (!executor.idle()) actions.emplace_back([this] { executor.step(simulation.random_); });
    std::erase_if(alarms, [](const auto& alarm) { return alarm.expired(); });
    for (const auto& alarm : alarms) {
      const int64_t due_ms = alarm.lock()->due_ms;
      next_ms = std::min(next_ms, due_ms);
      if (due_ms <= now) actions.emplace_back([alarm] { std::exchange(*alarm.lock(), {}).task(); });
    }
    return next_ms;
  }

  Simulation& simulation;
  std::vector<std::weak_ptr<AlarmSetting>> alarms;
  ManualExecutor executor;
  std::unique_ptr<DiskStore> store;
  Engine engine;
  std::unique_ptr<ChannelManager> channels;
  std::list<Doorway> doorways;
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
  TENACE_CHECK(process_->engine.recover(initial).ok());
  process_->channels = std::make_unique<ChannelManager>(
      ChannelServices{process_->engine, *process_, simulation_.clock_, simulation_.random_, logger_});
  process_->channels->resume();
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
  return command(channel,
                 [&](const Object& object, Completion done) { process_->channels->start(object, done); });
}

Status SimulatedManager::stop(const std::string& channel, const StopChannelRequest& request) {
  return command(channel, [&](const Object& object, Completion done) {
    process_->channels->stop(object, request, done);
  });
}

Status SimulatedManager::ping(const std::string& channel) {
  return command(channel,
                 [&](const Object& object, Completion done) { process_->channels->ping(object, 16, done); });
}

Status SimulatedManager::reset(const std::string& channel, int32_t sequence) {
  return command(channel, [&](const Object& object, Completion done) {
    process_->channels->reset(object, sequence, done);
  });
}

Status SimulatedManager::resolve(const std::string& channel, bool commit) {
  return command(channel, [&](const Object& object, Completion done) {
    process_->channels->resolve(object, commit, done);
  });
}

Engine& SimulatedManager::engine() { return process_->engine; }

uint64_t SimulatedManager::depth(const std::string& queue) {
  const QueueStatus status = *engine().queue_status(queue);
  return status.persistent_depth + status.non_persistent_depth;
}

ChannelStatus SimulatedManager::status(const std::string& channel) {
  for (const ChannelStatus& status : process_->channels->statuses()) {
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
  std::vector<SimulatedNetwork::Action> actions;
  int64_t next_ms = INT64_MAX;
  // As in the server, every event is followed by a poll.
  for (const auto& [name, manager] : managers_) manager->engine().poll();
  for (const auto& [name, manager] : managers_) {
    next_ms = std::min(next_ms, manager->process_->add_actions(actions));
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
  SimulatedNetwork::Ends ends = network_.connect();
  process.doorways.emplace_back(*process.channels, std::move(ends.answerer));
  return std::move(ends.caller);
}

}  // namespace tenace::mca
