// The verbs behind dspmqtrn and rsvmqtrn.
#include "admin/command_trail.h"
#include "admin/transactions.h"
#include "auth/rights.h"
#include "engine/engine.h"
#include "server/services.h"

namespace tenace {
namespace {

Status authorize_operator(Engine& engine, const ControlRequest& request, uint32_t right) {
  return engine.authorize(request.principal, ObjectType::kQueueManager, engine.catalog().name(), right);
}

// What the reply says may not be durable yet.
void answer_when_durable(Engine& engine, const ControlDone& done, ControlReply reply) {
  engine.when_durable([done, reply = std::move(reply)]() mutable { done(std::move(reply)); });
}

void list_transactions(const admin::QueueManager& manager, const ControlRequest& request,
                       const ControlDone& done) {
  if (const Status allowed = authorize_operator(manager.engine, request, kDisplayRight); !allowed.ok())
    return done({allowed.reason(), allowed.error().text});
  const bool all = !request.args.empty() && request.args.front() == "all";
  std::vector<BranchStatus> branches = admin::visible_branches(
      manager.engine, request.principal, all ? WhichBranches::kAll : WhichBranches::kPrepared);
  const size_t count = branches.size();
  auto write = [branches = std::move(branches), now_ms = manager.clock.wall_ms()] {
    Json list = Json::array();
    for (const BranchStatus& branch : branches) list.push(admin::branch_to_json(branch, now_ms));
    return ControlReply{MQRC_NONE, "", {list.dump()}};
  };
  manager.slices.compute(count, std::move(write), [&engine = manager.engine, done](ControlReply reply) {
    answer_when_durable(engine, done, std::move(reply));
  });
}

Status resolve_transaction(Engine& engine, const ControlRequest& request) {
  TENACE_TRY(authorize_operator(engine, request, kControlRight));
  const std::map<std::string, Resolution> resolutions = {
      {"commit", Resolution::kCommit}, {"back out", Resolution::kBackOut}, {"forget", Resolution::kForget}};
  if (request.args.size() != 2 || !resolutions.contains(request.args[0]))
    return Error{MQRC_OPTIONS_ERROR, "the request cannot be read. Use the queue manager's own rsvmqtrn"};
  const std::string& number = request.args[1];
  const Resolution resolution = resolutions.at(request.args[0]);
  HistoryEntry entry{.name = number};
  if (resolution == Resolution::kBackOut) {
    for (const BranchStatus& branch : engine.branches(WhichBranches::kPrepared)) {
      for (const BranchStatus::QueueUse& queue : branch.queues)
        entry.dropped += branch.number == number ? queue.puts : 0;
    }
  }
  TENACE_TRY(engine.resolve_branch(number, resolution, "rsvmqtrn by user '" + request.principal.user + "'"));
  engine.record(admin::actor_for(request.principal, "rsvmqtrn: " + request.args[0] + " " + number),
                std::move(entry));
  return {};
}

}  // namespace

void add_transaction_verbs(const admin::QueueManager& manager, ControlVerbs& verbs) {
  verbs.add(admin::kListTransactionsVerb, [&manager](const ControlRequest& request, const ControlDone& done) {
    list_transactions(manager, request, done);
  });
  verbs.add(admin::kResolveTransactionVerb,
            [&manager](const ControlRequest& request, const ControlDone& done) {
              const Status resolved = resolve_transaction(manager.engine, request);
              answer_when_durable(manager.engine, done,
                                  {resolved.reason(), resolved.ok() ? "" : resolved.error().text});
            });
}

}  // namespace tenace
