// The ChannelManager's care of cluster senders, which run when they are needed.
#include <fmt/core.h>

#include "catalog/kinds.h"
#include "channel/cluster/senders.h"
#include "channel/manager.h"

namespace tenace::mca {
namespace {

constexpr int64_t kClusterReviewIntervalMs = 30'000;

}  // namespace

void ChannelManager::start_cluster_sender(const std::string& name) {
  if (!resumed_ || shutting_down_) return;
  const auto found = supervisors_.find(name);
  if (found != supervisors_.end() && found->second->is_active()) return;
  const Engine& engine = services_.engine;
  const std::optional<Object> sender = running_definition(engine, name);
  const ClusterRecord* receiver = advertised_receiver(engine.catalog(), name);
  if (!sender || control_record(engine, name).mode == ChannelMode::kStopped) return;
  // A member that has left still gets what was bound to it. One that was put out gets nothing.
  if (receiver != nullptr && receiver->state == RecordState::kRemoved &&
      !repository_.channels_needed().contains(name) && !find_in_doubt(engine, name)) {
    return;
  }
  if (is_cluster_sender(*sender)) return supervisor(name).resume(*sender, true);
  if (engine.catalog().workload().health(name) == ChannelHealth::kStopped) return;
  services_.engine.set_cluster_channel_health(name, ChannelHealth::kStopped);
  services_.logger.error(
      "AMQ9502", fmt::format("A member's cluster receiver is named {}, and so is a {} channel here. No "
                             "message can go to that member until one of them has another name.",
                             name, sender->kind().subtype_word));
}

bool ChannelManager::needs_cluster_sender(const std::string& name) const {
  return services_.engine.waiting_for_channel(name) > 0 ||
         control_record(services_.engine, name).mode == ChannelMode::kStopped;
}

void ChannelManager::review_cluster_senders() {
  Engine& engine = services_.engine;
  std::vector<std::string> ended;
  for (const auto& [name, supervisor] : supervisors_) {
    if (engine.catalog().find(ObjectType::kChannel, name) != nullptr || needs_cluster_sender(name)) continue;
    const ClusterRecord* receiver = advertised_receiver(engine.catalog(), name);
    if (receiver == nullptr || !receiver->is_shared()) ended.push_back(name);
  }
  for (const std::string& name : ended) {
    retire_supervisor(name);
    engine.set_cluster_channel_health(name, ChannelHealth::kReady);
  }
  for (const auto& [name, clusters] : repository_.channels_needed()) start_cluster_sender(name);
  for (const std::string& name : engine.awaited_channels()) start_cluster_sender(name);
  if (engine.catalog().clusters().size() > 0)
    cluster_alarm_->start(kClusterReviewIntervalMs, [this] { review_cluster_senders(); });
}

void ChannelManager::note_stopped_cluster_senders() {
  for (const ClusterRecord* receiver : services_.engine.catalog().clusters().of_type(ObjectType::kChannel)) {
    const std::string& name = receiver->key.name;
    if (receiver->key.owner == services_.engine.catalog().name() ||
        control_record(services_.engine, name).mode != ChannelMode::kStopped)
      continue;
    supervisor(name);  // So that it has a status.
    services_.engine.set_cluster_channel_health(name, ChannelHealth::kStopped);
  }
}

}  // namespace tenace::mca
