#include "engine/events/reallocator.h"

#include <fmt/core.h>

#include "engine/produce/cluster_address.h"

namespace tenace::core {
namespace {

constexpr int64_t kRestBetweenRoundsMs = 200;
constexpr int64_t kRefusedMoveRetryMs = 10'000;
constexpr size_t kMaxMovedBytesInFlight = size_t{8} << 20;

}  // namespace

uint64_t Reallocator::waiting(std::string_view channel) const {
  const Queue* queue = queues_.find(kClusterTransmissionQueue);
  if (queue == nullptr) return 0;
  const auto found = queue->by_correlation_id->find(channel_id(channel));
  return found == queue->by_correlation_id->end() ? 0 : found->second;
}

std::vector<std::string> Reallocator::awaited_channels() const {
  std::vector<std::string> channels;
  if (const Queue* queue = queues_.find(kClusterTransmissionQueue)) {
    for (const auto& [id, count] : *queue->by_correlation_id) channels.emplace_back(channel_of(id));
  }
  return channels;
}

Reallocator::Standing Reallocator::standing_of(std::string_view channel) const {
  const ClusterDirectory& directory = catalog_.clusters();
  for (const ClusterRecord* receiver : directory.named(ObjectType::kChannel, channel)) {
    if (!directory.counts(*receiver)) continue;
    return catalog_.workload().health(channel) == ChannelHealth::kReady ? Standing::kSound
                                                                        : Standing::kTroubled;
  }
  return Standing::kGone;
}

bool Reallocator::may_move(Slot slot) {
  const Entry& entry = messages_.entry(slot);
  const std::optional<Freedom> freedom = freedom_of(entry);
  if (!freedom || !entry.available()) return false;
  const Standing standing = standing_of(channel_of(entry.correlation_id));
  return standing == Standing::kGone || (standing == Standing::kTroubled && freedom != Freedom::kNone);
}

void Reallocator::on_available(Queue& queue, Slot slot) {
  if (!queue.by_correlation_id || putting_back_ || !freedom_of(messages_.entry(slot))) return;
  demand(channel_of(messages_.entry(slot).correlation_id));
  if (!may_move(slot)) return;
  arrivals_.push_back(messages_.ref(slot));
  go_on();
}

void Reallocator::demand(std::string_view channel) {
  if (channel.empty() || demanded_.contains(channel)) return;
  completions_.add(0, [this, told = demanded_.emplace(channel).first] {
    const std::string name = std::move(demanded_.extract(told).value());
    if (starter_) starter_(name);
  });
}

void Reallocator::on_record(const ClusterRecord& record) {
  if (record.key.type == ObjectType::kChannel || record.key.type == ObjectType::kQueue) reconsider();
}

void Reallocator::reconsider() {
  wants_round_ = true;
  const int64_t due_ms = std::max(timers_.now_ms(), rest_until_ms_);
  if (queue_ == nullptr && due_ms < next_round_.due_ms()) next_round_.set_steady(due_ms);
}

void Reallocator::start_round() {
  if (queue_ != nullptr) return reconsider();
  wants_round_ = false;
  rest_until_ms_ = timers_.now_ms() + kRestBetweenRoundsMs;
  bool all_sound = true;
  for (const std::string& channel : awaited_channels()) all_sound &= standing_of(channel) == Standing::kSound;
  if (all_sound) return;
  queue_ = queues_.find(kClusterTransmissionQueue);
  ++queue_->users.tasks;
  priority_ = kMaxPriority;
  go_on();
}

void Reallocator::go_on() {
  if (!std::exchange(running_, true)) timers_.start([this] { return run_slice(); });
}

Slot Reallocator::next_in_round() {
  for (; priority_ >= 0 && !queue_->deleted(); --priority_) {
    const Slot slot = queue_->messages.after(priority_, passed_.behind());
    passed_.set(queue_->messages, slot);
    if (slot != kNoSlot) return slot;
  }
  passed_.clear();
  --queue_->users.tasks;
  queues_.release(*std::exchange(queue_, nullptr));
  rest_until_ms_ = timers_.now_ms() + kRestBetweenRoundsMs;
  if (wants_round_) reconsider();
  return kNoSlot;
}

bool Reallocator::run_slice() {
  while ((queue_ != nullptr || !arrivals_.empty()) && bytes_in_flight_ < kMaxMovedBytesInFlight) {
    if (budget_.exhausted()) return false;
    budget_.spend_on_message();
    Slot slot = kNoSlot;
    if (queue_ != nullptr) {
      slot = next_in_round();
    } else {
      if (messages_.holds(arrivals_.front())) slot = arrivals_.front().slot;
      arrivals_.pop_front();
    }
    if (slot == kNoSlot || messages_.queue_of(slot).deleted() || !may_move(slot)) continue;
    const MessageRef waiting = messages_.ref(slot);
    if (std::optional<Result<Message>> read; messages_.find_in_memory(slot, read)) {
      move(waiting, *read);
      continue;
    }
    messages_.read(slot, [this, waiting](const Result<Message>& read) {
      move(waiting, read);
      running_ = false;
      go_on();
    });
    return true;
  }
  running_ = false;
  return true;
}

void Reallocator::move(MessageRef waiting, const Result<Message>& read) {
  const Slot slot = waiting.slot;
  if (!messages_.holds(waiting) || messages_.queue_of(slot).deleted() || !may_move(slot)) return;
  if (!read.ok()) return messages_.set_aside(slot, read.error());
  const size_t bytes = messages_.stored_bytes(slot);
  budget_.spend_on_message(bytes);
  const Result<Transmission> transmission = decode_transmission(read->body());
  const std::optional<Route> route =
      transmission.ok() ? better_route(messages_.entry(slot), *transmission) : std::nullopt;
  if (!route) return;
  Draft draft{transmission->md, read->persistence(), {}, transmission->body, read->put_by()};
  draft.md.Expiry = read->md().Expiry;
  draft.replaces_a_message = true;

  UnitOfWork work;
  messages_.take(slot);
  Status sent = producer_.send_as_channel(*route, draft, work);
  // Only one that never had a channel has nothing to wait for.
  if (!sent.ok() && channel_of(messages_.entry(slot).correlation_id).empty() &&
      sent.reason() != MQRC_Q_SPACE_NOT_AVAILABLE)
    sent = give_up(sent.error(), {transmission->queue, transmission->queue_manager}, draft, work);
  if (!sent.ok()) {
    log_.note("TEN6105", fmt::format("A message waits on {}, and is tried again: {}",
                                     kClusterTransmissionQueue, sent.error().text));
    putting_back_ = true;
    messages_.put_back(slot);
    putting_back_ = false;
    if (!next_round_.is_set()) next_round_.set_steady(timers_.now_ms() + kRefusedMoveRetryMs);
    return;
  }
  work.gets.push_back(slot);
  bytes_in_flight_ += bytes;
  WorkTable::then(work_.commit(work), [this, bytes] {
    if (std::exchange(bytes_in_flight_, bytes_in_flight_ - bytes) >= kMaxMovedBytesInFlight) go_on();
  });
}

std::optional<Route> Reallocator::better_route(const Entry& entry, const Transmission& message) {
  const Freedom freedom = freedom_of(entry).value_or(Freedom::kNone);
  const std::string_view channel = channel_of(entry.correlation_id);
  Route route =
      resolve(catalog_, message.queue, freedom == Freedom::kAnyInstance ? "" : message.queue_manager,
              {.group = group_of(message.md)});
  lookups_.ask(route.questions);
  if (!route.cluster || !route.status.ok()) {
    const bool is_final = channel.empty() && route.status.reason() != MQRC_CLUSTER_RESOLUTION_ERROR;
    return is_final ? std::optional(std::move(route)) : std::nullopt;
  }
  const bool is_sound = !route.remote || standing_of(route.cluster->channel()) == Standing::kSound;
  if (!is_sound && standing_of(channel) != Standing::kGone) return std::nullopt;
  if (freedom == Freedom::kNone) route.cluster->freedom = freedom;
  return route;
}

Status Reallocator::give_up(const Error& cause, const Producer::Address& address, const Draft& draft,
                            UnitOfWork& work) {
  Status kept = producer_.dead_letter(cause, address, draft, work);
  if (!kept.ok() && draft.persistence.persistent()) return kept;
  log_.note("TEN6106", kept.ok()
                           ? "A message for a cluster was dead-lettered: " + cause.text
                           : "A non-persistent message for a cluster was discarded: " + kept.error().text);
  return {};
}

}  // namespace tenace::core
