#include "sim/cluster/world.h"

#include <algorithm>

#include "store/open_store.h"
#include "support/manual_executor.h"

namespace tenace::sim::cluster {
namespace {

constexpr char kMemberStore[] = "/store";

}  // namespace

struct World::Process {
  Process(World& world, size_t member)
      : store(
            open_store(world.machines_[member].disk, kMemberStore, executor, world.machines_[member].logger)),
        server(*store, {executor, world.clock_, world.random_, world.machines_[member].logger,
                        [&world, member](const std::string& host) { return world.call(member, host); }}) {}

  ManualExecutor executor;
  std::unique_ptr<DiskStore> store;
  Server server;
};

World::World(uint64_t seed, size_t size) : random_(seed), machines_(size) {
  for (size_t member = 0; member < size; ++member) {
    TENACE_CHECK(create_store(machines_[member].disk, kMemberStore, random_, 64 << 10).ok());
    start(member);
  }
}

World::~World() = default;

Server& World::server(size_t member) {
  TENACE_CHECK(is_up(member));
  return machines_[member].process->server;
}

void World::start(size_t member) {
  machines_[member].process = std::make_unique<Process>(*this, member);
  std::vector<Object> objects = default_objects(name(member), clock_.wall_ms());
  std::erase_if(objects, [](const Object& object) {
    return object.type() == ObjectType::kQueue && object.name() != kClusterTransmissionQueue;
  });
  TENACE_CHECK(server(member).start(objects).ok());
}

void World::stop(size_t member, bool power_cut) {
  for (auto& [pair, network] : networks_) {
    if (power_cut && (pair.first == member || pair.second == member)) network.cut(false, false);
  }
  machines_[member].process.reset();
  if (power_cut) {
    machines_[member].disk.restart(random_);
  } else {
    machines_[member].disk.restart_process();
  }
}

void World::partition(size_t one, size_t other) {
  const Pair pair = std::minmax(one, other);
  partitions_.insert(pair);
  if (const auto network = networks_.find(pair); network != networks_.end())
    network->second.cut(random_.one_in(2), random_.one_in(2));
}

std::unique_ptr<Stream> World::call(size_t caller, const std::string& host) {
  const size_t called = std::stoul(host.substr(1));
  const Pair pair = std::minmax(caller, called);
  if (!is_up(called) || partitions_.contains(pair)) return nullptr;
  SimulatedNetwork::Ends ends = networks_[pair].connect();
  server(called).accept_channel(std::move(ends.answerer));
  return std::move(ends.caller);
}

void World::poll(size_t member) {
  if (is_up(member)) engine(member).poll();
}

bool World::run_one(std::vector<SimulatedNetwork::Action>& actions) {
  if (actions.empty() || random_.one_in(4)) return false;
  actions[random_.below(actions.size())]();
  return true;
}

void World::round(int64_t most_ms) {
  bool is_idle = true;
  int64_t next_ms = now_ms() + most_ms;
  std::vector<SimulatedNetwork::Action> actions;
  for (size_t member = 0; member < size(); ++member) {
    if (!is_up(member)) continue;
    Process& process = *machines_[member].process;
    poll(member);
    actions.clear();
    if (!process.executor.idle()) actions.emplace_back([&] { process.executor.step(random_); });
    next_ms = std::min(next_ms, process.server.add_actions(actions));
    is_idle &= actions.empty();
    run_one(actions);
  }
  for (auto& [pair, network] : networks_) {
    actions.clear();
    network.add_actions(actions, random_);
    is_idle &= actions.empty();
    run_one(actions);
  }
  clock_.advance_ms(is_idle ? std::max<int64_t>(0, next_ms - now_ms()) : random_.one_in(8) ? 1 : 0);
}

bool World::run_until(const std::function<bool()>& condition, int64_t limit_ms) {
  for (const int64_t deadline_ms = now_ms() + limit_ms; !condition(); round(limit_ms)) {
    if (now_ms() >= deadline_ms) return false;
  }
  return true;
}

bool World::mqsc(size_t member, const std::string& command) {
  const auto succeeded = std::make_shared<std::optional<bool>>();
  server(member).run_mqsc(
      command, [succeeded](const admin::MqscAnswer& answer) { *succeeded = answer.reason == MQRC_NONE; });
  TENACE_CHECK(run_until([&] { return succeeded->has_value(); }, 60'000));
  return succeeded->value_or(false);
}

}  // namespace tenace::sim::cluster
