#include "admin/transactions.h"

#include <algorithm>
#include <tuple>

#include <fmt/core.h>

#include "auth/authority.h"
#include "base/text.h"
#include "engine/engine.h"

namespace tenace::admin {
namespace {

std::string_view branch_state_name(BranchState state) {
  switch (state) {
    case BranchState::kActive:
      return "active";
    case BranchState::kPrepared:
      return "in doubt";
    case BranchState::kCommittedByHand:
      return "committed by hand";
    case BranchState::kBackedOutByHand:
      break;
  }
  return "backed out by hand";
}

}  // namespace

std::vector<BranchStatus> visible_branches(const Engine& engine, const Principal& principal,
                                           WhichBranches which) {
  std::vector<BranchStatus> branches = engine.branches(which);
  std::map<std::string, bool> hidden;
  const auto is_hidden = [&](const BranchStatus::QueueUse& use) {
    const auto [place, is_new] = hidden.try_emplace(use.name);
    if (is_new)
      place->second =
          !check_authority(engine.catalog(), principal, {ObjectType::kQueue, use.name, kDisplayRight}).ok();
    return place->second;
  };
  for (BranchStatus& branch : branches) std::erase_if(branch.queues, is_hidden);
  std::ranges::sort(branches, {}, [](const BranchStatus& branch) {
    return std::tie(branch.state == BranchState::kActive ? branch.started_wall_ms : branch.prepared_wall_ms,
                    branch.number);
  });
  return branches;
}

int64_t doubt_seconds(const BranchStatus& branch, int64_t now_wall_ms) {
  TENACE_CHECK(branch.state == BranchState::kPrepared);
  return std::max<int64_t>(0, now_wall_ms - branch.prepared_wall_ms) / 1000;
}

QueueDoubts doubts_by_queue(const std::vector<BranchStatus>& branches, int64_t now_wall_ms) {
  QueueDoubts doubts;
  for (const BranchStatus& branch : branches) {
    if (branch.state != BranchState::kPrepared) continue;
    for (const BranchStatus::QueueUse& use : branch.queues) {
      QueueDoubt& doubt = doubts[use.name];
      ++doubt.transactions;
      doubt.puts += use.puts;
      doubt.gets += use.gets;
      doubt.non_persistent += use.non_persistent;
      doubt.oldest_seconds = std::max<uint64_t>(doubt.oldest_seconds, doubt_seconds(branch, now_wall_ms));
    }
  }
  return doubts;
}

std::string describe_held(uint64_t puts, uint64_t gets) {
  const auto some = [](uint64_t count, std::string_view noun) {
    return count == 0 ? "" : fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
  };
  return some(puts, "put") + (puts > 0 && gets > 0 ? " and " : "") + some(gets, "get");
}

std::string own_unit_id(std::string number) {
  std::ranges::replace(number, ',', '.');
  return number;
}

std::string external_unit_id(const xa::Xid& xid) {
  return fmt::format("XA_FORMATID[{}] XA_GTRID[{}] XA_BQUAL[{}]",
                     xid.valid() ? fmt::format("{:08X}", static_cast<uint32_t>(xid.format)) : "",
                     to_hex(xid.transaction), to_hex(xid.branch));
}

Json branch_to_json(const BranchStatus& branch, int64_t now_wall_ms) {
  Json queues = Json::array(), connections = Json::array();
  for (const BranchStatus::QueueUse& use : branch.queues) {
    queues.push(Json::object({{"name", use.name},
                              {"puts", use.puts},
                              {"gets", use.gets},
                              {"non_persistent", use.non_persistent}}));
  }
  for (const ConnectionId id : branch.connections) connections.push(fmt::format("{:016X}", id));
  Json json =
      Json::object({{"number", branch.number},
                    {"state", branch_state_name(branch.state)},
                    {"format_id", branch.xid.format},
                    {"gtrid", to_hex(branch.xid.transaction)},
                    {"bqual", to_hex(branch.xid.branch)},
                    {"user", branch.user},
                    {"application", branch.application},
                    {"started_ms", branch.started_wall_ms},
                    {"prepared_ms", branch.state == BranchState::kActive ? Json() : branch.prepared_wall_ms},
                    {"in_doubt_seconds",
                     branch.state == BranchState::kPrepared ? doubt_seconds(branch, now_wall_ms) : Json()}});
  json.set("connections", std::move(connections)).set("queues", std::move(queues));
  return json;
}

Json summarise_doubts(const std::vector<BranchStatus>& branches, int64_t now_wall_ms) {
  Json oldest = Json::array();
  size_t in_doubt = 0, ended_by_hand = 0;
  for (const BranchStatus& branch : branches) {
    if (branch.state == BranchState::kPrepared) {
      if (++in_doubt <= kMostDoubtsInSummary) oldest.push(branch_to_json(branch, now_wall_ms));
    } else if (branch.state != BranchState::kActive) {
      ++ended_by_hand;
    }
  }
  return Json::object(
      {{"in_doubt", in_doubt}, {"ended_by_hand", ended_by_hand}, {"oldest", std::move(oldest)}});
}

}  // namespace tenace::admin
