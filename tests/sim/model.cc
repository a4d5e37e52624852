#include "sim/model.h"

#include <algorithm>

namespace tenace::sim {
namespace {

Error broken(MessageId id, const std::string& what) {
  return {.text = "message " + std::to_string(id) + " " + what};
}

}  // namespace

UnitId Model::begin() {
  units_.try_emplace(++now_);
  return now_;
}

MessageId Model::put_asked(UnitId unit, Put put) {
  const MessageId id = ++now_;
  messages_[id] = {.put = put, .asked_at = now_, .put_by = unit};
  units_.at(unit).puts.insert(id);
  return id;
}

void Model::put_answered(MessageId id, bool accepted) {
  const auto found = messages_.find(id);
  if (found == messages_.end()) return;  // Somebody has got it already.
  found->second.answered_at = ++now_;
  if (accepted) return;
  if (found->second.put_by) units_.at(*found->second.put_by).puts.erase(id);
  messages_.erase(found);
}

void Model::set_state(UnitId unit, std::string key, std::string value) {
  units_.at(unit).state[std::move(key)] = std::move(value);
}

void Model::commit_asked(UnitId unit) { units_.at(unit).committing = true; }

void Model::commit_answered(UnitId unit) {
  const auto node = units_.extract(unit);
  if (!node) return;
  for (const MessageId id : node.mapped().puts) messages_.at(id).put_by.reset();
  for (const MessageId id : node.mapped().gets) messages_.erase(id);
  for (const auto& [key, value] : node.mapped().state) state_[key] = value;
}

std::vector<MessageId> Model::backout_asked(UnitId unit) {
  const auto node = units_.extract(unit);
  std::vector<MessageId> restored;
  for (const MessageId id : node.mapped().gets) {
    messages_.at(id).held_by.reset();
    ++messages_.at(id).most_backouts;
    restored.push_back(id);
  }
  for (const MessageId id : node.mapped().puts) messages_.erase(id);
  return restored;
}

void Model::backout_answered(const std::vector<MessageId>& messages) {
  for (const MessageId id : messages) {
    if (const auto found = messages_.find(id); found != messages_.end()) ++found->second.least_backouts;
  }
}

void Model::get_asked(std::optional<UnitId> unit, size_t queue) {
  if (!unit) ++unanswered_gets_[queue];
}

Status Model::check_seen(const Seen& seen, size_t queue) const {
  if (!seen.intact) return broken(seen.id, "is altered");
  const auto found = messages_.find(seen.id);
  if (found == messages_.end()) return broken(seen.id, "is back after it was got, backed out or purged");
  const Message& message = found->second;
  if (message.put.queue != queue || message.put.persistent != seen.persistent) {
    return broken(seen.id, "has changed its queue or its persistence");
  }
  if (seen.backout_count < message.least_backouts || seen.backout_count > message.most_backouts) {
    return broken(seen.id, "has the wrong backout count");
  }
  return {};
}

Status Model::get_answered(std::optional<UnitId> unit, size_t queue, const std::optional<Seen>& seen) {
  if (!unit) --unanswered_gets_[queue];
  if (!seen) return {};
  TENACE_TRY(check_seen(*seen, queue));
  Message& message = messages_.at(seen->id);
  if (message.held_by) return broken(seen->id, "was delivered twice");
  if (message.put_by && message.put_by != unit) {
    if (!units_.at(*message.put_by).committing) return broken(seen->id, "was delivered before its commit");
    commit_answered(*message.put_by);  // To see one of its messages is as good as the answer.
  }
  if (unit) {
    message.held_by = unit;
    units_.at(*unit).gets.insert(seen->id);
  } else {
    messages_.erase(seen->id);
  }
  return {};
}

Status Model::check_order(const Found& found, std::set<MessageId>& present) const {
  for (size_t queue = 0; queue < kQueueCount; ++queue) {
    uint64_t latest_asked_at = 0;
    for (const Seen& seen : found.queues[queue]) {
      TENACE_TRY(check_seen(seen, queue));
      if (!present.insert(seen.id).second) return broken(seen.id, "is queued twice");
      const Message& message = messages_.at(seen.id);
      if (message.answered_at < latest_asked_at)
        return broken(seen.id, "is behind one that was put after it");
      latest_asked_at = std::max(latest_asked_at, message.asked_at);
    }
  }
  return {};
}

// Any trace of a unit counts, and then all of it is expected.
bool Model::took_effect(const Unit& unit, const std::set<MessageId>& present, const Found& found) const {
  const auto went = [&](MessageId id) {
    return messages_.at(id).put.persistent && !unit.puts.contains(id) && !present.contains(id);
  };
  const auto is_set = [&](const auto& change) {
    return found.state.contains(change.first) && found.state.at(change.first) == change.second;
  };
  return std::ranges::any_of(unit.puts, [&](MessageId id) { return present.contains(id); }) ||
         std::ranges::any_of(unit.gets, went) || std::ranges::any_of(unit.state, is_set);
}

Status Model::check_nothing_lost(const std::set<MessageId>& present, const Found& found) {
  size_t kept = 0;
  size_t keepable = 0;
  for (const auto& [id, message] : messages_) {
    if (!message.put.persistent) {
      const bool may_stay = message.put.queue == kKeepingQueue && kept_ != Kept::kNone;
      if (present.contains(id) && !may_stay)
        return broken(id, "is not persistent, yet it outlived a restart");
      keepable += may_stay ? 1 : 0;
      kept += present.count(id);
    } else if (!present.contains(id) && !found.reported_lost.contains(id)) {
      if (unanswered_gets_[message.put.queue] == 0) return broken(id, "was acknowledged and is lost");
      --unanswered_gets_[message.put.queue];
    }
  }
  if (kept == keepable || found.kept_reported_lost || (kept == 0 && kept_ == Kept::kAllOrNone)) return {};
  return Error{.text = "a clean stop kept " + std::to_string(kept) + " of " + std::to_string(keepable) +
                       " messages"};
}

Status Model::started(const Found& found) {
  for (const auto& [id, unit] : units_) {
    for (const MessageId got : unit.gets) ++messages_.at(got).most_backouts;
  }
  std::set<MessageId> present;
  TENACE_TRY(check_order(found, present));
  while (!units_.empty()) {
    const auto& [id, unit] = *units_.begin();
    if (unit.committing && took_effect(unit, present, found)) {
      commit_answered(id);
      continue;
    }
    for (const MessageId got : unit.gets) messages_.at(got).held_by.reset();
    for (const MessageId put : unit.puts) messages_.erase(put);
    units_.erase(units_.begin());
  }
  for (const MessageId id : present) {
    if (!messages_.contains(id))
      return broken(id, "is there, but its unit of work is not whole or not committed");
  }
  TENACE_TRY(check_nothing_lost(present, found));
  if (found.state != state_)
    return Error{.text = "the channel state does not match the units that committed"};

  std::erase_if(messages_, [&](const auto& entry) { return !present.contains(entry.first); });
  for (const std::vector<Seen>& queue : found.queues) {
    for (const Seen& seen : queue) {
      // The order and the counts that were found must hold from now on.
      Message& message = messages_.at(seen.id);
      message.asked_at = message.answered_at = ++now_;
      message.least_backouts = message.most_backouts = seen.backout_count;
    }
  }
  unanswered_gets_ = {};
  kept_ = Kept::kNone;
  return {};
}

const Model::Put* Model::find(MessageId id) const {
  const auto found = messages_.find(id);
  return found == messages_.end() ? nullptr : &found->second.put;
}

std::vector<MessageId> Model::queued(size_t queue) const {
  std::vector<MessageId> ids;
  for (const auto& [id, message] : messages_) {
    if (message.put.queue == queue) ids.push_back(id);
  }
  return ids;
}

size_t Model::depth(size_t queue) const { return queued(queue).size(); }

}  // namespace tenace::sim
