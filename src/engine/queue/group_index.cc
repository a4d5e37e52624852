#include "engine/queue/group_index.h"

namespace tenace::core {
namespace {

constexpr GroupIndex::Scope kScopes[] = {GroupIndex::Scope::kMessage, GroupIndex::Scope::kGroup};

}  // namespace

GroupIndex::Position GroupIndex::start_of(const GroupPlace& member, Scope scope) {
  return {member.group, member.feedback, scope == Scope::kGroup ? 0 : member.sequence, 0};
}

GroupIndex::Arrival GroupIndex::arrival_of(Slot slot) const {
  return {place(slot).group, static_cast<int>(arrays_.entries[slot].priority), store_.number(slot)};
}

void GroupIndex::add(Slot slot, const GroupPlace& place) {
  const auto position =
      by_position_.emplace(Position{place.group, place.feedback, place.sequence, place.offset}, slot);
  TENACE_CHECK(members_.try_emplace(slot, Member{place, position}).second);
  by_arrival_.emplace(arrival_of(slot), slot);
}

void GroupIndex::erase(Slot slot) {
  TENACE_CHECK(by_arrival_.erase(arrival_of(slot)) == 1);
  const Member member = members_.extract(slot).mapped();
  by_position_.erase(member.position);
  if (runs_.empty()) return;
  for (const Scope scope : kScopes) {
    const Position start = start_of(member.place, scope);
    if (const auto [first, end] = members_of(start); first == end) runs_.erase(start);
  }
}

std::vector<Slot> GroupIndex::on_available(Slot slot) {
  std::vector<Slot> completed;
  for (const Scope scope : kScopes) {
    const auto run = runs_.find(start_of(place(slot), scope));
    if (run == runs_.end() || run->second.complete) continue;
    extend(run->first, run->second);
    if (!run->second.complete) continue;
    for (auto [member, end] = members_of(run->first); member != end; ++member)
      completed.push_back(member->second);
  }
  return completed;
}

void GroupIndex::on_hidden(Slot slot) {
  for (const Scope scope : kScopes) {
    if (const auto run = runs_.find(start_of(place(slot), scope)); run != runs_.end()) run->second = {};
  }
}

bool GroupIndex::is_complete(const GroupPlace& member, Scope scope) {
  const auto run = runs_.try_emplace(start_of(member, scope)).first;
  extend(run->first, run->second);
  return run->second.complete;
}

std::pair<GroupIndex::Positions::const_iterator, GroupIndex::Positions::const_iterator>
GroupIndex::members_of(const Position& start) const {
  const int32_t last_sequence = start.sequence == 0 ? INT32_MAX : start.sequence;
  return {by_position_.lower_bound(start),
          by_position_.upper_bound({start.group, start.feedback, last_sequence, INT64_MAX})};
}

void GroupIndex::extend(const Position& start, Run& run) const {
  const bool is_group = start.sequence == 0;
  while (!run.complete) {
    budget_.spend_on_look();
    const Slot next = run.last == kNoSlot
                          ? available_at({start.group, start.feedback, is_group ? 1 : start.sequence, 0})
                          : available_successor(place(run.last));
    if (next == kNoSlot) return;
    run = {next, is_group ? place(next).ends_group() : place(next).ends_message()};
  }
}

Slot GroupIndex::available_at(const Position& position) const {
  for (auto [member, end] = by_position_.equal_range(position); member != end; ++member) {
    if (arrays_.entries[member->second].available()) return member->second;
  }
  return kNoSlot;
}

std::vector<Slot> GroupIndex::successors(const GroupPlace& place) const {
  std::vector<Slot> found;
  const auto collect = [&](int32_t sequence, int64_t offset) {
    auto [member, end] = by_position_.equal_range({place.group, place.feedback, sequence, offset});
    for (; member != end; ++member) found.push_back(member->second);
  };
  // Each is further on than `place`, so that no walk through a group can go round.
  if (place.ends_message()) {
    if (place.sequence < INT32_MAX) collect(place.sequence + 1, 0);
    return found;
  }
  const int64_t data_end = int64_t{place.offset} + place.length;
  if (place.length > 0) collect(place.sequence, data_end);
  if (found.empty() && place.header_length > 0 && place.length >= 0) {
    collect(place.sequence, data_end + place.header_length);
  }
  return found;
}

Slot GroupIndex::available_successor(const GroupPlace& place) const {
  for (const Slot slot : successors(place)) {
    if (arrays_.entries[slot].available()) return slot;
  }
  return kNoSlot;
}

std::vector<Slot> GroupIndex::segments_from(Slot first) const {
  std::vector<Slot> segments{first};
  while (!place(segments.back()).ends_message()) {
    budget_.spend_on_look();
    segments.push_back(available_successor(place(segments.back())));
    if (segments.back() == kNoSlot) return {};
  }
  return segments;
}

Slot GroupIndex::next_arrival(const Id& group, int priority, MessageNumber after) const {
  const auto next = by_arrival_.upper_bound({group, priority, after});
  const bool belongs =
      next != by_arrival_.end() && next->first.group == group && next->first.priority == priority;
  return belongs ? next->second : kNoSlot;
}

}  // namespace tenace::core
