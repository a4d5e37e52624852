#include "engine/definitions/history.h"

#include <algorithm>

#include "base/byte_io.h"
#include "catalog/attributes.h"

namespace tenace::core {
namespace {

// The lane, and then the number in an order that sorts.
std::string history_key(bool by_operator, uint64_t number) {
  std::string key;
  ByteWriter out(key, ByteOrder::kBig);
  out.u8(by_operator);
  out.u64(number);
  return key;
}

bool is_same_but_for_stamps(Object before, const Object& after) {
  for (const Selector stamp : {MQCA_ALTERATION_DATE, MQCA_ALTERATION_TIME}) {
    if (const Value* value = after.find(stamp)) before.set(stamp, *value);
  }
  return before == after;
}

bool is_secret(const Object& object, Selector selector) {
  const Attribute* attribute = find_attribute(object.kind(), selector);
  return attribute != nullptr ? attribute->secret : selector == MQCACH_PASSWORD;
}

Object without_secrets(const Object& object, const std::optional<Object>& before) {
  Object hidden = object;
  for (const auto& [selector, value] : object.changed_values()) {
    if (!is_secret(object, selector)) continue;
    const Value* old = before ? before->find(selector) : nullptr;
    hidden.set(selector, std::string(old != nullptr && *old != value ? kChangedSecret : kHiddenSecret));
  }
  return hidden;
}

}  // namespace

History::Lane& History::append(bool by_operator, Stored stored) {
  Lane& lane = lanes_[by_operator];
  last_number_ = std::max(last_number_, stored.number);
  lane.bytes += stored.bytes.size();
  lane.entries.push_back(std::move(stored));
  return lane;
}

void History::load(std::string_view key, std::string_view value) {
  ByteReader in(key, ByteOrder::kBig);
  const bool by_operator = in.u8() != 0;
  append(by_operator, {in.u64(), std::string(value)});
}

void History::record(HistoryEntry change, std::vector<StateChange>& changes, std::string_view cause) {
  if (scope_ != nullptr) scope_->has_recorded_ = true;
  if (change.before && change.after && is_same_but_for_stamps(*change.before, *change.after)) return;
  change.number = last_number_ + 1;
  change.wall_ms = clock_.wall_ms();
  change.actor = scope_ != nullptr ? scope_->actor_() : Actor{.command = std::string(cause)};
  if (change.after) change.after = without_secrets(*change.after, change.before);
  if (change.before) change.before = without_secrets(*change.before, std::nullopt);

  const bool by_operator = change.actor.is_operator();
  Lane& lane = append(by_operator, {change.number, encode_history_entry(change)});
  changes.push_back(
      {StateKind::kHistory, history_key(by_operator, change.number), lane.entries.back().bytes});
  const size_t limit = by_operator ? kMaxOperatorHistoryBytes : kMaxProgramHistoryBytes;
  for (; lane.bytes > limit && lane.entries.size() > 1; lane.entries.pop_front()) {
    lane.bytes -= lane.entries.front().bytes.size();
    changes.push_back(
        {StateKind::kHistory, history_key(by_operator, lane.entries.front().number), std::nullopt});
  }
  if (listeners_.empty()) return;
  completions_.add(0, [this, change = std::move(change)] {
    for (const Listener& listener : listeners_) listener(change);
  });
}

std::optional<HistoryEntry> History::after(uint64_t number) const {
  for (;;) {
    const Stored* next = nullptr;
    for (const Lane& lane : lanes_) {
      const auto found = std::ranges::upper_bound(lane.entries, number, {}, &Stored::number);
      if (found != lane.entries.end() && (next == nullptr || found->number < next->number)) next = &*found;
    }
    if (next == nullptr) return std::nullopt;
    number = next->number;
    if (std::optional<HistoryEntry> change = decode_history_entry(next->bytes);
        change && change->number == number)
      return change;
  }
}

}  // namespace tenace::core
