#include "catalog/cluster/choice.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "catalog/cluster/membership.h"

namespace tenace {
namespace {

// Each reply queue would otherwise cost a question.
bool is_seldom_shared(std::string_view queue) {
  return queue.starts_with("AMQ.") || queue.starts_with("SYSTEM.");
}

}  // namespace

Inquiry ClusterChoice::consult(std::string_view name) {
  if (!is_object_name(name)) return Inquiry::kAnswered;
  const Inquiry inquiry = catalog_.clusters().inquiry(name);
  if (inquiry == Inquiry::kUnasked || inquiry == Inquiry::kAsked) route_.questions.emplace_back(name);
  return inquiry;
}

Result<bool> ClusterChoice::of_queue(std::string_view name, const Object* local, bool named_here,
                                     bool behind_alias) {
  // What happens to the instance here is nothing to a handle that is bound to another.
  if (local == nullptr || (resolving_.bound_to && !is_bound_here() && local->is_queue(MQQT_LOCAL))) {
    // Only the program's own name is tied to this queue manager, and not an alias's target.
    if (is_bound_here() || (named_here && !behind_alias)) return false;
    const Inquiry inquiry = consult(name);
    std::vector<Candidate> candidates = find_instances(catalog_, name, false);
    if (candidates.empty()) return without_candidates(name, inquiry, Freedom::kAnyInstance);
    return choose(name, std::move(candidates), Freedom::kAnyInstance, false);
  }
  const std::optional<Candidate> own =
      named_here || is_bound_here() ? std::nullopt : local_instance(catalog_, *local);
  if (!own) return false;
  const bool local_first =
      resolving_.instances == Resolving::kLocalFirst || uses_local_first(catalog_, *local);
  const bool takes_puts = local->number(MQIA_INHIBIT_PUT) == MQQA_PUT_ALLOWED;
  std::vector<Candidate> candidates;
  if (!local_first || !takes_puts || resolving_.bound_to) {
    consult(name);
    candidates = find_instances(catalog_, name, false);
  }
  // An alias or a remote definition leads on, so it is no end of a choice.
  if (local->is_queue(MQQT_LOCAL)) candidates.push_back(*own);
  if (candidates.empty()) return false;
  return choose(name, std::move(candidates), Freedom::kAnyInstance, local_first);
}

Result<bool> ClusterChoice::of_member(std::string_view queue, std::string_view member) {
  if (is_bound_here()) return false;
  const Inquiry inquiry = consult(member);
  std::vector<Candidate> candidates = find_channels(catalog_, member);
  const bool is_member = !candidates.empty();
  if (!is_member) candidates = find_instances(catalog_, member, true);
  if (candidates.empty()) {
    const bool has_default = !catalog_.queue_manager().text(MQCA_DEF_XMIT_Q_NAME).empty();
    if (inquiry == Inquiry::kUnanswered && has_default) return false;
    return without_candidates(member, inquiry, Freedom::kAnyChannel);
  }
  TENACE_TRY(choose(member, std::move(candidates), Freedom::kAnyChannel, false));
  if (is_member && route_.cluster) add_members_instance(queue, *route_.cluster);
  return true;
}

Result<bool> ClusterChoice::choose(std::string_view name, std::vector<Candidate> candidates, Freedom freedom,
                                   bool local_first) {
  ClusterWay way{.first_step = route_.path.size(), .sought = std::string(name)};
  if (const auto& channel = resolving_.bound_to) {
    std::erase_if(candidates,
                  [&](const Candidate& each) { return each.local || each.receiver->key.name != *channel; });
    if (candidates.empty()) return without_candidates(name, catalog_.clusters().inquiry(name), freedom);
  } else {
    const Workload& workload = catalog_.workload();
    workload.narrow(candidates,
                    {local_first, catalog_.queue_manager().number(MQIA_CLWL_MRU_CHANNELS), catalog_.name()});
    // A named member keeps to one channel, so that what is sent to it stays in order.
    way.takes_turn = candidates.front().instance != nullptr;
    way.chosen = way.takes_turn && !resolving_.group.empty()
                     ? workload.for_group(way.sought, resolving_.group, candidates)
                     : workload.next(way.takes_turn ? name : "", candidates);
    way.freedom = freedom;
  }
  way.candidates = std::move(candidates);
  route_.cluster = std::move(way);
  return true;
}

Result<bool> ClusterChoice::without_candidates(std::string_view name, Inquiry inquiry, Freedom freedom) {
  if (inquiry == Inquiry::kAnswered) {
    if (!resolving_.bound_to) return false;
    return Error{
        MQRC_OBJECT_CHANGED,
        fmt::format("the handle is bound to {} behind channel {}, which the cluster no longer has. Open "
                    "it again",
                    name, *resolving_.bound_to)};
  }
  if (resolving_.may_defer) {
    route_.cluster = {.first_step = route_.path.size(), .sought = std::string(name), .freedom = freedom};
    return true;
  }
  return Error{
      MQRC_CLUSTER_RESOLUTION_ERROR,
      fmt::format("{} does not know the name '{}', and no full repository of its clusters has answered. "
                  "Its log says why if one has refused it. Otherwise see DISPLAY CHSTATUS(*), and that a "
                  "CLUSSDR names the cluster",
                  catalog_.name(), name)};
}

// If the member shares the queue, that definition decides as it would without the member's name.
void ClusterChoice::add_members_instance(std::string_view queue, ClusterWay& way) {
  Candidate& chosen = way.candidates[way.chosen];
  for (const Candidate& instance : find_instances(catalog_, queue, false)) {
    if (instance.receiver->key.owner == chosen.receiver->key.owner) chosen.instance = instance.instance;
  }
  if (is_seldom_shared(queue)) return;
  way.is_unsure = consult(queue) != Inquiry::kAnswered && !catalog_.clusters().knows(queue);
}

}  // namespace tenace
