#include <algorithm>
#include <deque>
#include <optional>

#include "base/text.h"
#include "group/faults.h"
#include "sim/mqi/hosting.h"
#include "support/manual_executor.h"

namespace tenace::sim::mqi {
namespace {

using group_sim::contents_of;
using group_sim::Faults;
using group_sim::Machine;

// Faults end by themselves, since the workload waits for its answers.
constexpr int64_t kLongestFaultMs = 3000;
// Longer than any pause, slow sync or stray frame lasts.
constexpr int64_t kCalmMs = 8000;
// For the members to agree after that.
constexpr int64_t kAgreementMs = 30'000;
constexpr int kHealsBeforeSpaceIsFreed = 10;
// Enough for the stores' idle work.
constexpr int64_t kMostIdleMs = 2500;

// Each group has a clock of its own, which runs while the world's stands still. So the model sees elections
// that take no time, and the world's long waits depose nobody.
class GroupHosting final : public Hosting {
 public:
  explicit GroupHosting(World& world) : world_(world) {}

  void create(std::vector<Object> objects) override {
    sites_.emplace_back(*this, node_name(static_cast<int>(sites_.size())), std::move(objects));
  }

  Server* server(int node) override { return sites_[node].active ? &sites_[node].active->server : nullptr; }
  void called(int node) override {
    Site& site = sites_[node];
    if (site.active) site.active->wake();
    if (site.steps_to_fault == 0 && world_.chance(struck_calls_percent_))
      site.steps_to_fault = 1 + world_.below(30);
  }

  bool step() override {
    for (Site& site : sites_) {
      if (site.steps_to_fault == 0 || --site.steps_to_fault > 0) continue;
      site.strike(Fault::kKill);
      return true;
    }
    actions_.clear();
    const int64_t passed_ms = world_.now_ms() - std::exchange(world_ms_, world_.now_ms());
    for (Site& site : sites_) {
      if (passed_ms > 0) site.run_for(std::min(passed_ms, kMostIdleMs));
      if (site.active) site.active->add_actions(actions_);
    }
    network_.add_actions(actions_, world_.random);
    const size_t events = actions_.size();
    for (Site& site : sites_) {
      if (site.working()) actions_.emplace_back([&site] { site.step(); });
    }
    if (actions_.empty()) return false;
    const size_t chosen = world_.below(actions_.size());
    actions_[chosen]();
    for (Site& site : sites_) {
      if (chosen < events && site.active) site.active->wake();
      if (!site.timeline.ok())
        world_.object("a group broke its rules", site.timeline.violation() + site.group->describe());
    }
    return true;
  }

  void strike(int node, Fault fault) override {
    if (fault == Fault::kLinkCut) {
      const bool tell_callers = world_.chance(60);
      return network_.cut(tell_callers, world_.chance(60));
    }
    sites_[node].strike(fault);
  }

  void limit_disk(int node, bool limited) override { sites_[node].limit_disks(limited); }

  void disarm() override {
    struck_calls_percent_ = 0;
    for (Site& site : sites_) site.calm_down();
  }

  std::map<std::string, uint64_t> tally() const override {
    std::map<std::string, uint64_t> sum;
    for (const Site& site : sites_) {
      for (const auto& [what, times] : site.timeline.tally) sum[what] += times;
    }
    return sum;
  }

 private:
  struct Site;

  // The engine of the member that was promoted last.
  struct Active final : group_sim::Service {
    Active(Site& site, Machine& machine, DiskStore& store)
        : site(site),
          machine(machine),
          server(store, {executor, site.host.world_.clock, site.host.world_.random, site.logger,
                         [&host = site.host](const auto& name) { return host.call(name); }}) {
      site.active = this;
      if (const Status started = server.start(site.initial); !started.ok())
        site.host.world_.object("a queue manager did not start", started.error().text);
    }
    ~Active() override { site.active = nullptr; }

    void poll() override {
      needs_poll = false;
      server.engine().poll();
    }
    int64_t next_deadline_ms() const override { return INT64_MAX; }
    void wake() {
      needs_poll = true;
      machine.request_poll();
    }
    void add_actions(std::vector<SimulatedNetwork::Action>& actions) {
      World& world = site.host.world_;
      server.add_actions(actions);
      if (server.engine().next_deadline_ms() <= world.now_ms()) wake();
      if (!executor.idle()) actions.emplace_back([this, &world] { executor.step(world.random); });
    }

    Site& site;
    Machine& machine;
    ManualExecutor executor;
    Server server;
    bool needs_poll = true;
  };

  // Of a member that is promoted late, after its successor. No application finds it.
  struct Unreached final : group_sim::Service {
    void poll() override {}
    int64_t next_deadline_ms() const override { return INT64_MAX; }
  };

  struct Site {
    Site(GroupHosting& host, std::string name, std::vector<Object> initial)
        : host(host), name(std::move(name)), initial(std::move(initial)) {
      form(nullptr);
    }

    void form(std::unique_ptr<SimulatedDisk> seed) {
      faults.reset();
      group.reset();
      term = 0;
      group.emplace(timeline, choose_settings(),
                    [this](Machine& machine, DiskStore& store) { return promote(machine, store); });
      faults.emplace(timeline, *group, Faults::Refusals::kNever);
      if (seed) group->grow_from(std::move(seed), host.world_.below(group->size()));
      group->start_all();
    }

    group_sim::GroupSettings choose_settings() {
      World& world = host.world_;
      group_sim::GroupSettings settings{.members = world.chance(25) ? 5 : 3, .prefix = name + "."};
      settings.replica.store.cache_bytes = world.one_of<size_t>({2 << 10, 16 << 10, kDefaultCacheBytes});
      settings.replica.retained_bytes = world.one_of<size_t>({0, 16 << 10, 1 << 20});
      settings.replica.election_timeout_ms = world.one_of<int64_t>({300, 1000});
      return settings;
    }

    std::unique_ptr<group_sim::Service> promote(Machine& machine, DiskStore& store) {
      if (machine.replica()->status().term < term) return std::make_unique<Unreached>();
      term = machine.replica()->status().term;
      if (active) active->machine.demote();
      return std::make_unique<Active>(*this, machine, store);
    }

    void strike(Fault fault) {
      World& world = host.world_;
      const int leader = group->active();
      if (fault == Fault::kPowerCut) {
        faults->cut_all_power();
      } else if (world.chance(3) && active && !disks_limited && faults->review_victims()) {
        Machine& survivor = active->machine;
        survivor.kill();
        form(survivor.disk().clone());
      } else {
        for (int count = world.one_of({1, 1, 2, 3}); count > 0; --count)
          faults->strike_any(leader >= 0 && world.chance(80) ? leader : world.below(group->size()));
      }
      heal_ms = timeline.now_ms() + world.below(kLongestFaultMs);
      if (world.chance(50)) run_for(world.below(kLongestFaultMs));
    }

    void limit_disks(bool limited) {
      disks_limited = limited;
      for (int member = 0; member < group->size(); ++member) {
        SimulatedDisk& disk = (*group)[member].disk();
        // An empty disk must have room for a store.
        const bool full = limited && group->in_sync(member) && host.world_.chance(80);
        disk.set_capacity(full ? disk.used_bytes() : UINT64_MAX);
      }
      if (!limited) run_for(kMostIdleMs);
    }

    void calm_down() {
      steps_to_fault = 0;
      limit_disks(false);
      faults->end_all();
      faults->restart_victims();
      run_for(kCalmMs);
      agree_by_ms = run_until_ms + kAgreementMs;
    }

    void compare_members() {
      if (timeline.now_ms() > agree_by_ms)
        return timeline.object("the members do not agree. " + difference());
      if (timeline.now_ms() < run_until_ms || !group->all_agree()) return;
      // A member finds damage by reading its store a little at a time, and only then repairs it.
      if (!difference().empty()) return run_for(kMostIdleMs);
      agree_by_ms.reset();
    }

    // Empty if their stores hold the same.
    std::string difference() {
      const std::string expected = contents_of((*group)[0].disk());
      for (int member = 1; member < group->size(); ++member) {
        const std::string found = contents_of((*group)[member].disk());
        if (found == expected) continue;
        const size_t at = std::ranges::mismatch(found, expected).in1 - found.begin();
        return fmt::format("Member 0 has '{}' where member {} has '{}'", printable(expected.substr(at, 100)),
                           member, printable(found.substr(at, 100)));
      }
      return "";
    }

    void run_for(int64_t ms) { run_until_ms = std::max(run_until_ms, timeline.now_ms() + ms); }
    bool working() const {
      return !active || active->needs_poll || !active->machine.replica()->serving() ||
             active->server.engine().busy() || timeline.now_ms() < run_until_ms || agree_by_ms;
    }
    void step() {
      if (agree_by_ms) compare_members();
      if (timeline.next_ms() <= heal_ms) return timeline.step();
      clock.advance_ms(std::max<int64_t>(0, heal_ms - timeline.now_ms()));
      heal_ms = timeline.now_ms() + kLongestFaultMs;
      // A damaged member needs space for a new store, and the workload, which waits, would never free any.
      heals_without_leader = active ? 0 : heals_without_leader + 1;
      for (int member = 0; heals_without_leader >= kHealsBeforeSpaceIsFreed && member < group->size();
           ++member)
        (*group)[member].disk().set_capacity(UINT64_MAX);
      faults->end_all();
    }

    GroupHosting& host;
    const std::string name;
    const std::vector<Object> initial;
    TracingLogger logger{host.world_, name};
    Active* active = nullptr;
    uint64_t term = 0;
    int64_t heal_ms = kLongestFaultMs;
    int64_t run_until_ms = 0;
    std::optional<int64_t> agree_by_ms;
    int steps_to_fault = 0;
    int heals_without_leader = 0;
    bool disks_limited = false;
    ManualClock clock;
    group_sim::Timeline timeline{clock, host.world_.random, host.world_.tracing()};
    std::optional<group_sim::SimulatedGroup> group;
    std::optional<Faults> faults;
  };

  std::unique_ptr<Stream> call(const std::string& name) {
    for (Site& site : sites_) {
      if (site.name != name || !site.active) continue;
      SimulatedNetwork::Ends ends = network_.connect();
      site.active->server.accept_channel(std::move(ends.answerer));
      return std::move(ends.caller);
    }
    return nullptr;
  }

  World& world_;
  int struck_calls_percent_ =
      world_.has(Feature::kKills) || world_.has(Feature::kPowerCuts) ? world_.one_of({3, 10, 20, 35}) : 0;
  int64_t world_ms_ = 0;
  SimulatedNetwork network_;
  std::deque<Site> sites_;
  std::vector<SimulatedNetwork::Action> actions_;
};

}  // namespace

std::unique_ptr<Hosting> host_in_groups(World& world) { return std::make_unique<GroupHosting>(world); }

}  // namespace tenace::sim::mqi
