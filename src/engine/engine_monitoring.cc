// Engine's calls for the history, events and statistics.
#include "engine/engine.h"
#include "engine/parts.h"

namespace tenace {

bool Engine::acting_as(const Actor& actor, const std::function<void()>& work) {
  core::History::Scope scope(parts_->history, [&actor] { return actor; });
  work();
  return scope.has_recorded();
}

void Engine::record(const Actor& actor, HistoryEntry change) {
  acting_as(actor, [&] { parts_->definitions.record(std::move(change)); });
}

std::optional<HistoryEntry> Engine::change_after(uint64_t number) const {
  return parts_->history.after(number);
}

void Engine::on_recorded(std::function<void(const HistoryEntry&)> observer) {
  parts_->history.add_listener(std::move(observer));
}

void Engine::raise(std::vector<Event> set) { parts_->events.raise(std::move(set)); }

void Engine::note_refusal(const ConnectRequest& caller, int32_t qualifier, std::string_view claimed_user) {
  parts_->monitor.on_refused(caller, qualifier, claimed_user);
}

void Engine::end_statistics_interval() { parts_->statistics.end_interval(); }

void Engine::on_statistics_interval(std::function<void(const Interval&)> observer) {
  parts_->statistics.add_listener(std::move(observer));
}

Activity& Engine::activity() { return parts_->activity; }

const Tally* Engine::queue_tally(const std::string& name) const {
  const core::Queue* queue = parts_->queues.find(name);
  return queue != nullptr ? &queue->statistics.tally : nullptr;
}

std::optional<QueuePeriod> Engine::reset_queue_statistics(const std::string& name) {
  core::Queue* queue = parts_->queues.find(name);
  return queue != nullptr ? std::optional(queue->take_period(parts_->clock.steady_ms())) : std::nullopt;
}

bool Engine::has_subscriber(const std::string& topic_string) {
  return parts_->own_publisher.has_subscriber(topic_string);
}

void Engine::publish_own(const std::string& topic_string, const Event& figures, std::string_view only_to) {
  parts_->own_publisher.publish(topic_string, encode_pcf(figures.pcf()), only_to);
}

}  // namespace tenace
