#include "engine/search.h"

#include "engine/groups.h"

namespace tenace::core {
namespace {

class Search {
 public:
  Search(State& state, const Connection& connection, Handle& handle, const Getter& getter)
      : state_(state),
        connection_(connection),
        handle_(handle),
        queue_(*handle.queue),
        getter_(getter),
        message_id_(wanted_id(MQMO_MATCH_MSG_ID, getter.request.md.MsgId)),
        correlation_id_(wanted_id(MQMO_MATCH_CORREL_ID, getter.request.md.CorrelId)),
        group_id_(wanted_id(MQMO_MATCH_GROUP_ID, getter.request.md.GroupId)) {}

  Found run() {
    const GroupProgress& progress = getter_.has(kBrowseOptions) ? handle_.browsing : handle_.getting;
    if (getter_.has(MQGMO_MSG_UNDER_CURSOR | MQGMO_BROWSE_MSG_UNDER_CURSOR)) {
      if (handle_.cursor.under != kNoSlot && is_obtainable(handle_.cursor.under))
        choose(handle_.cursor.under);
    } else if (getter_.has(MQGMO_LOGICAL_ORDER) && progress.last) {
      continue_group(place_after(*progress.last));
    } else {
      const bool resumes = getter_.has(MQGMO_BROWSE_NEXT) && handle_.cursor.started;
      int priority = resumes ? handle_.cursor.priority : kMaxPriority;
      while (priority >= 0 && !scan(priority, resumes)) --priority;
    }
    return std::move(found_);
  }

 private:
  Id wanted_id(int32_t option, const MQBYTE24& field) const {
    return matches_on(option) ? to_id(field) : Id{};
  }
  bool matches_on(int32_t option) const { return (getter_.request.match_options & option) != 0; }
  bool sees_own_puts() const { return getter_.has(MQGMO_SYNCPOINT) && !connection_.work.puts.empty(); }

  // Each of these returns whether the search is over.
  bool scan(int priority, bool resumes) {
    MessageList& list = queue_.messages;
    if (list.first(priority) == kNoSlot) return false;
    if (!resumes && !is_none(message_id_)) return scan_index(list.by_message_id(), message_id_, priority);
    if (!resumes && !is_none(correlation_id_)) {
      return scan_index(list.by_correlation_id(), correlation_id_, priority);
    }
    const bool at_cursor = resumes && priority == handle_.cursor.priority && handle_.cursor.anchor != kNoSlot;
    const bool sees_hidden = sees_own_puts() || handle_.locked != kNoSlot;
    Slot slot = at_cursor     ? list.next(handle_.cursor.anchor)
                : sees_hidden ? list.first(priority)
                              : list.first_available(priority);
    while (slot != kNoSlot && !consider(slot)) slot = list.next(slot);
    return slot != kNoSlot;
  }

  bool scan_index(const IdIndex& index, const Id& id, int priority) {
    for (Slot slot = index.first(id, priority); slot != kNoSlot; slot = index.next(slot)) {
      if (state_.entry(slot).priority == static_cast<uint64_t>(priority) && consider(slot)) return true;
    }
    return false;
  }

  void continue_group(const GroupPlace& next) {
    auto [member, end] = queue_.messages.by_group().equal_range({next.group, next.sequence, next.offset});
    while (member != end && !(is_obtainable(member->second) && choose(member->second))) ++member;
  }

  bool consider(Slot slot) {
    if (!matches(slot) || !is_obtainable(slot) || is_marked(slot)) return false;
    const GroupPlace place = queue_.messages.place(slot);
    if (getter_.has(MQGMO_LOGICAL_ORDER) && (place.sequence != 1 || place.offset != 0)) return false;
    if (getter_.has(MQGMO_ALL_MSGS_AVAILABLE) && !is_complete(place, true)) return false;
    if (getter_.has(MQGMO_ALL_SEGMENTS_AVAILABLE) && !is_complete(place, false)) return false;
    if (handle_.selector && !handle_.judged.contains(slot)) {
      found_.unjudged = slot;
      return true;
    }
    return (!handle_.selector || handle_.selected.contains(slot)) && choose(slot);
  }

  bool choose(Slot slot) {
    if (!getter_.has(MQGMO_COMPLETE_MSG)) {
      found_.slots = {slot};
    } else if (queue_.messages.place(slot).offset == 0) {
      found_.slots = collect_run(state_, queue_, slot, false);
    }
    return !found_.slots.empty();
  }

  bool matches(Slot slot) const {
    const Entry& entry = state_.entry(slot);
    if (!is_none(message_id_) && entry.message_id != message_id_) return false;
    if (!is_none(correlation_id_) && entry.correlation_id != correlation_id_) return false;
    const GetRequest& request = getter_.request;
    if (matches_on(MQMO_MATCH_MSG_TOKEN) && request.token != 0 &&
        state_.store.number(slot) != request.token) {
      return false;
    }
    const GroupPlace place = queue_.messages.place(slot);
    return (is_none(group_id_) || place.group == group_id_) &&
           (!matches_on(MQMO_MATCH_MSG_SEQ_NUMBER) || place.sequence == request.md.MsgSeqNumber) &&
           (!matches_on(MQMO_MATCH_OFFSET) || place.offset == request.md.Offset);
  }

  bool is_obtainable(Slot slot) {
    const Entry& entry = state_.entry(slot);
    if (entry.taken || (entry.locked && handle_.locked != slot)) return false;
    if (entry.staged && !(sees_own_puts() && entry.is_staged_by(connection_.work.id))) return false;
    if (entry.expires_wall_ms == 0 || !entry.expired(state_.clock.wall_ms())) return true;
    if (!entry.staged) found_.expired.push_back(slot);
    return false;
  }

  bool is_marked(Slot slot) const {
    if (!getter_.has(MQGMO_UNMARKED_BROWSE_MSG)) return false;
    return handle_.marked.contains(slot) ||
           ((handle_.options & MQOO_CO_OP) != 0 && queue_.co_op_marks.contains(slot));
  }

  bool is_complete(const GroupPlace& place, bool whole_group) const {
    if (!place.is_segment() && !(whole_group && place.in_group())) return true;
    const auto& index = queue_.messages.by_group();
    const auto start = index.find({place.group, whole_group ? 1 : place.sequence, 0});
    return start != index.end() && state_.entry(start->second).available() &&
           !collect_run(state_, queue_, start->second, whole_group).empty();
  }

  State& state_;
  const Connection& connection_;
  const Handle& handle_;
  LocalQueue& queue_;
  const Getter& getter_;
  const Id message_id_;
  const Id correlation_id_;
  const Id group_id_;
  Found found_;
};

}  // namespace

Found search(State& state, const Connection& connection, Handle& handle, const Getter& getter) {
  return Search(state, connection, handle, getter).run();
}

}  // namespace tenace::core
