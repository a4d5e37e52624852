#include "engine/calls/cluster_waits.h"

#include "engine/calls/open_rules.h"

namespace tenace::core {

bool ClusterWaits::is_worth_waiting(const std::vector<std::string>& questions, const Status& status) {
  if (questions.empty() || !lookups_.is_worth_waiting(questions, status)) return false;
  questions_ = questions;
  return true;
}

bool ClusterWaits::must_hold(ConnectionId id, const OpenRequest& request) {
  if (request.object_type != MQOT_Q || !connections_.find(id).ok()) return false;
  const OpenRoute::Names names = names_of(request);
  if (!names.for_messages && catalog_.find(ObjectType::kQueue, request.name) != nullptr) return false;
  const Route route = resolve(catalog_, request.name, request.queue_manager, names.resolving);
  return is_worth_waiting(route.questions, route.status);
}

bool ClusterWaits::must_hold(ConnectionId id, const OpenRequest& target, const PutRequest& request) {
  const OpenRequest open{.object_type = target.object_type,
                         .name = target.name,
                         .queue_manager = target.queue_manager,
                         .options = MQOO_OUTPUT,
                         .from_cluster = target.from_cluster};
  return must_hold(id, open) && request.may_take_turns;
}

bool ClusterWaits::must_hold(ConnectionId id, HandleId handle, const PutRequest& request) {
  const Result<Handle*> found = connections_.find_handle(id, handle);
  if (!found.ok() || (*found)->object_type != MQOT_Q) return false;
  const Status status = (*found)->route.refresh();
  return is_worth_waiting((*found)->route.questions(), status) && request.may_take_turns;
}

void ClusterWaits::hold(ConnectionId id, const PutRequest& request,
                        std::function<void(const PutRequest&)> again) {
  PutRequest kept = request;
  kept.body = SharedBytes(std::string(request.body.view()));
  kept.may_answer_at_once = false;
  hold(id, [again = std::move(again), kept = std::move(kept)] { again(kept); });
}

}  // namespace tenace::core
