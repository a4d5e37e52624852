#include "engine/consume/waiters.h"

#include "engine/consume/consumer.h"

namespace tenace::core {

void Waiters::add(Consumer& consumer, Kind kind, const Id& message_id, const Id& correlation_id) {
  TENACE_CHECK(!consumer.waiting);
  Place& place = consumer.waiting.emplace(Place{kind});
  ++size_;
  if (is_none(message_id) && is_none(correlation_id)) {
    place.in_list = lists_[kind].insert(lists_[kind].end(), &consumer);
    return;
  }
  place.ids = is_none(message_id) ? &by_correlation_id_ : &by_message_id_;
  place.in_ids = place.ids->emplace(is_none(message_id) ? correlation_id : message_id, &consumer);
}

void Waiters::remove(Consumer& consumer) {
  const Place place = *std::exchange(consumer.waiting, std::nullopt);
  --size_;
  if (place.ids != nullptr) {
    place.ids->erase(place.in_ids);
  } else {
    lists_[place.kind].erase(place.in_list);
  }
}

void Waiters::make_due(std::multimap<Id, Consumer*>& ids, const Id* only) {
  if (ids.empty()) return;
  auto [next, end] = only != nullptr ? ids.equal_range(*only) : std::pair(ids.begin(), ids.end());
  for (; next != end; next = ids.erase(next)) {
    Place& place = *next->second->waiting;
    place.ids = nullptr;
    place.in_list = lists_[place.kind].insert(lists_[place.kind].end(), next->second);
  }
}

void Waiters::start_round() {
  for (size_t kind = 0; kind < kKinds; ++kind) due_[kind] = lists_[kind].size();
  watchers_told_ = 0;
}

void Waiters::wake_for(const Entry& arrived) {
  make_due(by_message_id_, &arrived.message_id);
  make_due(by_correlation_id_, &arrived.correlation_id);
  start_round();
}

void Waiters::wake_all() {
  make_due(by_message_id_, nullptr);
  make_due(by_correlation_id_, nullptr);
  start_round();
  waking_all_ = true;
}

Consumer* Waiters::next(uint64_t available) {
  for (size_t kind = 0; kind < kKinds && (available > 0 || waking_all_); ++kind) {
    if (due_[kind] == 0 || lists_[kind].empty()) continue;
    if (kind == kWatching && !waking_all_ && watchers_told_++ >= available) break;
    --due_[kind];
    Consumer* consumer = lists_[kind].front();
    remove(*consumer);
    return consumer;
  }
  waking_all_ = false;
  return nullptr;
}

}  // namespace tenace::core
