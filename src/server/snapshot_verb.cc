// The verb behind `tenace explain` and `tenace audit`.
#include "admin/group_status.h"
#include "admin/transactions.h"
#include "audit/snapshot.h"
#include "auth/rights.h"
#include "catalog/resolve.h"
#include "catalog/walk.h"
#include "engine/engine.h"
#include "monitor/history_report.h"
#include "server/services.h"

namespace tenace {
namespace {

// Every commit is in doubt for a moment.
constexpr int64_t kUsualDoubtSeconds = 60;

admin::QueueDoubts lasting_doubts(const Engine& engine, int64_t now_wall_ms) {
  std::vector<BranchStatus> branches = engine.branches(WhichBranches::kPrepared);
  std::erase_if(branches, [&](const BranchStatus& branch) {
    return branch.state == BranchState::kPrepared && !branch.connections.empty() &&
           admin::doubt_seconds(branch, now_wall_ms) < kUsualDoubtSeconds;
  });
  return admin::doubts_by_queue(branches, now_wall_ms);
}

// Takes a snapshot, one object at each step.
class SnapshotTaker {
 public:
  SnapshotTaker(const admin::QueueManager& manager, const ControlRequest& request, ControlDone done)
      : engine_(manager.engine),
        principal_(request.principal),
        done_(std::move(done)),
        walk_(engine_.catalog(),
              {std::begin(audit::kTypesThatPlayAPart), std::end(audit::kTypesThatPlayAPart)}) {
    if (request.args.size() == 2) note_shares(resolve(engine_.catalog(), request.args[0], request.args[1]));
    facts_.doubts = lasting_doubts(engine_, manager.clock.wall_ms());
    if (manager.controls.group == nullptr) return;
    const GroupStatus status = manager.controls.group->status();
    facts_.instances = status.instances.size();
    facts_.instances_in_sync = status.in_sync_count();
  }

  bool operator()() {
    if (note_next_change()) return true;
    const Object* object = walk_.next();
    const ClusterRecord* record =
        object == nullptr ? engine_.catalog().clusters().after(last_record_) : nullptr;
    const Status taken = object != nullptr ? take(*object) : record != nullptr ? take(*record) : Status();
    if ((object != nullptr || record != nullptr) && taken.ok()) return true;
    done_(taken.ok() ? finish() : ControlReply{taken.reason(), taken.error().text, {}});
    return false;
  }

 private:
  bool note_next_change() {
    const std::optional<HistoryEntry> change = engine_.change_after(last_change_);
    if (!change) return false;
    last_change_ = change->number;
    if (std::string text = monitor::describe_persistence_change(*change); !text.empty()) {
      facts_.persistence_changes[{*change->type, change->name}] = std::move(text);
    } else if (change->before && !change->after) {
      facts_.persistence_changes.erase({*change->type, change->name});
    }
    return true;
  }

  // A partial view would show sound routes as broken, so it is all or nothing.
  Status take(const Object& object) {
    if (object.type() != ObjectType::kSubscription && object.type() != ObjectType::kNamelist)
      TENACE_TRY(engine_.authorize(principal_, object.type(), object.name(), kDisplayRight));
    values_.push_back(audit::encode_snapshot_object(object));
    const auto status = object.is_queue(MQQT_LOCAL) ? engine_.queue_status(object.name()) : std::nullopt;
    if (status && status->non_persistent_depth > 0)
      facts_.non_persistent_depths[object.name()] = status->non_persistent_depth;
    return {};
  }

  Status take(const ClusterRecord& record) {
    last_record_ = record.key;
    if (!engine_.catalog().clusters().counts(record)) return {};
    if (record.key.type == ObjectType::kQueue || record.key.type == ObjectType::kTopic)
      TENACE_TRY(engine_.authorize(principal_, record.key.type, record.key.name, kDisplayRight));
    values_.push_back(audit::encode_snapshot_record(record));
    return {};
  }

  void note_shares(const Route& route) {
    facts_.route_status = route.status;
    if (!route.cluster || !route.cluster->takes_turn) return;
    for (const Candidate& each : route.cluster->candidates) {
      facts_.shares.push_back({each.receiver->key.owner, each.local ? "" : each.receiver->key.name,
                               each.passed_over.empty() ? static_cast<uint32_t>(each.weight()) : 0,
                               std::string(each.passed_over)});
    }
  }

  ControlReply finish() {
    facts_.defaulted_puts = engine_.counters().defaulted_puts;
    facts_.unstated_puts = engine_.counters().unstated_puts;
    values_.front() = audit::encode_snapshot_facts(facts_);
    return {MQRC_NONE, "", std::move(values_)};
  }

  Engine& engine_;
  Principal principal_;
  ControlDone done_;
  CatalogWalk walk_;
  ClusterKey last_record_ = ClusterDirectory::first_key();
  uint64_t last_change_ = 0;
  audit::LiveFacts facts_;
  std::vector<std::string> values_ = {""};  // The facts come first, and are known last.
};

}  // namespace

void add_snapshot_verb(const admin::QueueManager& manager, ControlVerbs& verbs) {
  verbs.add(audit::kSnapshotVerb, [&manager](const ControlRequest& request, const ControlDone& done) {
    const auto take = [&manager, request, done] {
      manager.slices.run(SnapshotTaker(manager, request, done));
    };
    if (request.args.size() != 2) return take();
    manager.engine.look_up(request.args[0], request.args[1], take);
  });
}

}  // namespace tenace
