#include "sim/cluster/run.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "sim/cluster/agreement.h"
#include "sim/cluster/producer.h"

namespace tenace::sim::cluster {
namespace {

constexpr int kEventsPerRun = 120;
constexpr int64_t kSettlingLimitMs = 600'000;
constexpr const char* kSharedQueues[] = {"PAY", "ORDER"};
constexpr const char* kOwnQueues[] = {"BOX", "NEWS", "REPORTS", kDeadLetters};

// Most clusters are small, so that faults meet.
size_t size_for(uint64_t seed, size_t most) {
  SeededRandom random(seed);
  return 2 + random.below((random.one_in(10) ? most : std::min<size_t>(most, 7)) - 1);
}

class ClusterRun {
 public:
  ClusterRun(uint64_t seed, size_t most_members, Tallies& tallies)
      : world_(seed, size_for(seed, most_members)),
        random_(world_.random()),
        tallies_(tallies),
        repositories_(std::min<size_t>(world_.size(), 1 + random_.below(3))),
        membership_changes_(random_.one_in(2)) {}

  std::string run() {
    for (size_t member = 0; member < world_.size(); ++member) set_up(member);
    if (std::string fault = settle(); !fault.empty()) return "at the start, " + fault;
    for (int event = 0; event < kEventsPerRun; ++event) {
      const size_t member = random_.below(world_.size());
      random_.one_in(3) ? strike(member) : produce(member);
      const int64_t most_ms = random_.one_in(15) ? 2'000 : 5;
      for (uint64_t rounds = random_.below(40); rounds > 0; --rounds) world_.round(most_ms);
    }
    world_.heal();
    for (size_t member = 0; member < world_.size(); ++member) {
      if (!world_.is_up(member)) world_.start(member);
    }
    if (std::string fault = settle(); !fault.empty()) return "after the faults, " + fault;
    for (size_t member = 0; member < world_.size(); ++member) bring_back(member);
    for (const auto check : {&ClusterRun::drain, &ClusterRun::check_shares, &ClusterRun::check_reallocation,
                             &ClusterRun::drain}) {
      if (std::string fault = (this->*check)(); !fault.empty()) return fault;
    }
    collect();
    tallies_["messages"] += ledger_.size();
    tallies_["most members"] = std::max<uint64_t>(tallies_["most members"], world_.size());
    return ledger_.verdict({world_.size(), membership_changes_});
  }

  void print_logs() {
    for (size_t member = 0; member < world_.size(); ++member) {
      for (const std::string& line : world_.log(member)) fmt::print("M{} {}\n", member, line);
    }
  }

 private:
  void must(size_t member, const std::string& command) { TENACE_CHECK(world_.mqsc(member, command)); }
  static std::string receiver_of(size_t member) {
    return fmt::format("CHANNEL(TO.M{}) CHLTYPE(CLUSRCVR)", member);
  }

  void set_up(size_t member) {
    const std::string timers = "SHORTTMR(2) LONGTMR(5) HBINT(20)";
    must(member,
         fmt::format("ALTER QMGR DEADQ({}) REPOS('{}')", kDeadLetters, member < repositories_ ? "C" : " "));
    weights_.push_back(1 + random_.below(4));
    const bool is_late = membership_changes_ && member >= repositories_ && random_.one_in(4);
    must(member, fmt::format("DEFINE {} CLUSTER('{}') CONNAME(M{}) CLWLWGHT({}) BATCHSZ({}) DISCINT({}) {}",
                             receiver_of(member), is_late ? " " : "C", member, weights_.back(),
                             1 + random_.below(5), random_.one_in(2) ? 1 : 6000, timers));
    const size_t first = member < repositories_ ? (member + 1) % repositories_ : random_.below(repositories_);
    if (first != member)
      must(member, fmt::format("DEFINE CHANNEL(TO.M{0}) CHLTYPE(CLUSSDR) CLUSTER(C) CONNAME(M{0}) {1}", first,
                               timers));
    for (const char* queue : kOwnQueues) must(member, fmt::format("DEFINE QLOCAL({})", queue));
    for (const char* queue : kSharedQueues) {
      if (member > 0 && !random_.one_in(1 + world_.size() / 3)) continue;
      must(member, fmt::format("DEFINE QLOCAL({}) CLUSTER(C) CLWLUSEQ(ANY) DEFPSIST({})", queue,
                               random_.one_in(4) ? "NO" : "YES"));
    }
    if (member == 0) must(member, "DEFINE TOPIC(PRICES) TOPICSTR('prices') CLUSTER(C) DEFPSIST(YES)");
    must(member, "DEFINE SUB(ALL) TOPICSTR('prices/#') DEST(NEWS)");
  }

  void produce(size_t member) {
    if (!world_.is_up(member)) return;
    constexpr int32_t kOpens[] = {0, MQOO_OUTPUT | MQOO_BIND_ON_OPEN, MQOO_OUTPUT | MQOO_BIND_NOT_FIXED,
                                  MQOO_OUTPUT | MQOO_BIND_ON_GROUP};
    constexpr int32_t kPersistences[] = {MQPER_PERSISTENT, MQPER_PERSISTENT, MQPER_PERSISTENCE_AS_Q_DEF,
                                         MQPER_NOT_PERSISTENT};
    Producer::Plan plan{
        .sender = member,
        .target = {.name = kSharedQueues[random_.below(2)], .options = kOpens[random_.below(4)]},
        .messages = 1 + random_.below(8),
        .persistence = kPersistences[random_.below(4)],
        .syncpoint = random_.one_in(2)};
    plan.backs_out = plan.syncpoint && random_.one_in(5);
    plan.wants_reports = random_.one_in(4);
    if (random_.one_in(5)) {
      plan.target.name = "BOX";
      plan.target.queue_manager = World::name(random_.below(world_.size()));
    }
    plan.arrives_on = plan.target.name;
    if (random_.one_in(4 + world_.size())) {
      plan.target = {.object_type = MQOT_TOPIC, .topic_string = "prices/gold"};
      plan.arrives_on = "NEWS";
      plan.wants_reports = false;
    }
    std::make_shared<Producer>(world_.engine(member), ledger_, std::move(plan))->start();
  }

  void note_fault(const std::string& name, const auto& act) {
    ++tallies_[name];
    act();
  }

  // It does not wait for the answer, so a fault can strike in the middle.
  void order(size_t member, const std::string& name, const std::string& command) {
    note_fault(name, [&] { world_.server(member).run_mqsc(command, [](const admin::MqscAnswer&) {}); });
  }

  void strike(size_t member) {
    if (!world_.is_up(member)) return world_.start(member);
    const size_t other = random_.below(world_.size());
    const char* queue = kSharedQueues[random_.below(2)];
    switch (random_.below(membership_changes_ && member >= repositories_ ? 14 : 9)) {
      case 0:
      case 1:
        note_fault("kills and power cuts", [&] { world_.stop(member, random_.one_in(2)); });
        if (random_.one_in(2)) world_.start(member);
        return;
      case 2:
      case 3:
        return note_fault("partitions", [&] { world_.partition(member, other); });
      case 4:
        return world_.heal();
      case 5:
        return order(member, "suspensions",
                     random_.one_in(2) ? "SUSPEND QMGR CLUSTER(C)" : "RESUME QMGR CLUSTER(C)");
      case 6:
        return order(member, "changes of instances",
                     fmt::format("ALTER QLOCAL({}) CLUSTER('{}')", queue, random_.one_in(2) ? "C" : " "));
      case 7:
        return order(member, "refreshes", "REFRESH CLUSTER(C)");
      case 8:
        return order(member, "stopped channels",
                     fmt::format("STOP CHANNEL(TO.M{}) STATUS(INACTIVE) MODE({})", other,
                                 random_.one_in(2) ? "FORCE" : "QUIESCE"));
      case 9:
        return order(member, "departures", fmt::format("ALTER {} CLUSTER(' ')", receiver_of(member)));
      case 10:
        return order(member, "refreshes", "REFRESH CLUSTER(C) REPOS(YES)");
      case 11:
        if (!world_.is_up(other % repositories_)) return;
        return order(other % repositories_, "removals",
                     fmt::format("RESET CLUSTER(C) QMNAME(M{}) ACTION(FORCEREMOVE) QUEUES({})", member,
                                 random_.one_in(2) ? "YES" : "NO"));
      default:
        return order(member, "joins", fmt::format("ALTER {} CLUSTER(C)", receiver_of(member)));
    }
  }

  void bring_back(size_t member) {
    must(member, fmt::format("ALTER {} CLUSTER(C)", receiver_of(member)));
    if (!world_.engine(member).catalog().clusters().is_member()) must(member, "REFRESH CLUSTER(C)");
    must(member, "RESUME QMGR CLUSTER(C)");
    if (has_instance(member)) must(member, "ALTER QLOCAL(PAY) CLUSTER(C)");
  }

  bool has_instance(size_t member) { return world_.engine(member).queue_status("PAY").has_value(); }

  // Agreement in passing is no rest: it must hold after a time in which every retry and heartbeat has come.
  std::string settle() {
    std::string fault;
    for (const int64_t deadline_ms = world_.now_ms() + kSettlingLimitMs; world_.now_ms() < deadline_ms;) {
      world_.run_until([] { return false; }, fault.empty() && has_settled_once_ ? 100'000 : 5'000);
      has_settled_once_ = true;
      fault = disagreement(world_);
      if (fault.empty()) break;
    }
    return fault;
  }

  uint64_t waiting_at(size_t member) {
    uint64_t waiting = 0;
    for (const std::string& channel : world_.engine(member).awaited_channels())
      waiting += world_.engine(member).waiting_for_channel(channel);
    return waiting;
  }

  std::string drain() {
    if (std::string fault = settle(); !fault.empty()) return "in the end, " + fault;
    for (size_t member = 0; member < world_.size(); ++member) {
      if (world_.run_until([&] { return waiting_at(member) == 0; }, kSettlingLimitMs)) continue;
      return fmt::format("{} messages stay at M{} for '{}'", waiting_at(member), member,
                         world_.engine(member).awaited_channels().front());
    }
    return "";
  }

  std::vector<std::string> send_unbound(size_t member, size_t count) {
    const auto producer = std::make_shared<Producer>(
        world_.engine(member), ledger_,
        Producer::Plan{member,
                       {.name = "PAY", .options = MQOO_OUTPUT | MQOO_BIND_NOT_FIXED},
                       "PAY",
                       count,
                       MQPER_PERSISTENT,
                       true});
    producer->start();
    world_.run_until([&] { return producer->is_done(); }, kSettlingLimitMs);
    return producer->destinations();
  }

  std::string check_shares() {
    const size_t sender = random_.below(world_.size());
    must(sender, "REFRESH CLUSTER(C)");  // So that the turns start afresh.
    world_.run_until([] { return false; }, 5'000);
    size_t total = 0;
    for (size_t member = 0; member < world_.size(); ++member)
      total += has_instance(member) ? weights_[member] : 0;
    const std::vector<std::string> sent = send_unbound(sender, 2 * total);
    for (size_t member = 0; member < world_.size(); ++member) {
      const auto share = std::ranges::count(sent, World::name(member));
      if (std::cmp_not_equal(share, has_instance(member) ? 2 * weights_[member] : 0))
        return fmt::format("M{}, of weight {}, got {} of M{}'s {}", member, weights_[member], share, sender,
                           sent.size());
    }
    return "";
  }

  // M0 always has an instance.
  std::string check_reallocation() {
    size_t instances = 0;
    for (size_t member = 0; member < world_.size(); ++member) instances += has_instance(member) ? 1 : 0;
    const size_t sender = 1 + random_.below(world_.size() - 1);
    if (instances < 2 || !world_.run_until([&] { return waiting_at(sender) == 0; }, kSettlingLimitMs))
      return "";
    world_.stop(0, false);
    world_.run_until([] { return false; },
                     100);  // Until the sender has noticed, a batch could go into doubt.
    send_unbound(sender, 4 * instances);
    const bool moved = world_.run_until([&] { return waiting_at(sender) == 0; }, kSettlingLimitMs);
    world_.start(0);
    ++tallies_["reallocations checked"];
    return moved ? "" : fmt::format("M{} keeps free messages for M0, which is down", sender);
  }

  void collect() {
    for (size_t member = 0; member < world_.size(); ++member) {
      for (const char* queue : kSharedQueues) collect(member, queue);
      for (const char* queue : kOwnQueues) collect(member, queue);
    }
  }

  void collect(size_t member, const std::string& queue) {
    Engine& engine = world_.engine(member);
    const ConnectionId connection = *engine.connect({.principal = {.owner = true}});
    bool done = false;
    HandleId handle = 0;
    const GetDone next = [&](const GetReply& reply) {
      if (reply.message) ledger_.found(World::name(member), queue, *reply.message);
      done = reply.outcome.failed();
      if (!done)
        engine.get(connection, handle, {.options = MQGMO_BROWSE_NEXT, .match_options = MQMO_NONE}, next);
    };
    engine.open(connection, {.name = queue, .options = MQOO_BROWSE}, [&](const OpenReply& reply) {
      handle = reply.handle;
      next({reply.outcome});
    });
    TENACE_CHECK(world_.run_until([&] { return done; }, kSettlingLimitMs));
  }

  Ledger ledger_;
  World world_;
  Random& random_;
  Tallies& tallies_;
  const size_t repositories_;  // The first so many members.
  const bool membership_changes_;
  std::vector<uint64_t> weights_;
  bool has_settled_once_ = false;
};

}  // namespace

std::string run_seed(uint64_t seed, size_t most_members, Tallies& tallies, bool prints_logs) {
  ClusterRun run(seed, most_members, tallies);
  std::string fault = run.run();
  if (prints_logs) run.print_logs();
  return fault;
}

}  // namespace tenace::sim::cluster
