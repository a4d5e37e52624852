// The Engine's calls for clusters.
#include "engine/engine.h"
#include "engine/parts.h"
#include "engine/produce/cluster_address.h"

namespace tenace {

void Engine::save_cluster_record(ClusterRecord record) { parts_->cluster_records.save(std::move(record)); }

void Engine::forget_cluster_record(const ClusterKey& key) {
  parts_->cluster_records.forget(key);
  parts_->reallocator.reconsider();
}

void Engine::on_cluster_question(std::function<void(const std::string& name)> asker) {
  parts_->lookups.set_asker(std::move(asker));
}

void Engine::note_cluster_answer(const std::string& name) { parts_->lookups.answer(name); }

void Engine::forget_cluster_answers() {
  parts_->catalog.clusters().forget_inquiries();
  parts_->catalog.workload().forget_turns();
}

void Engine::set_cluster_in_touch(bool in_touch) { parts_->catalog.clusters().set_in_touch(in_touch); }

void Engine::look_up(const std::string& queue, const std::string& queue_manager, std::function<void()> done) {
  const Route route = tenace::resolve(parts_->catalog, queue, queue_manager);
  if (!parts_->lookups.is_worth_waiting(route.questions, route.status))
    return parts_->completions.add(0, std::move(done));
  parts_->lookups.wait(route.questions, 0, [=, this] { look_up(queue, queue_manager, done); });
}

void Engine::set_cluster_channel_health(const std::string& channel, ChannelHealth health) {
  if (parts_->catalog.workload().set_health(channel, health)) parts_->reallocator.reconsider();
}

void Engine::on_cluster_demand(std::function<void(const std::string& channel)> starter) {
  parts_->reallocator.set_channel_starter(std::move(starter));
}

uint64_t Engine::waiting_for_channel(std::string_view channel) const {
  return parts_->reallocator.waiting(channel);
}

std::vector<std::string> Engine::awaited_channels() const { return parts_->reallocator.awaited_channels(); }

void Engine::match_cluster_channel(std::string_view channel, GetRequest& request) {
  request.match_options = MQMO_MATCH_CORREL_ID;
  core::set_id(request.md.CorrelId, core::channel_id(channel));
}

}  // namespace tenace
