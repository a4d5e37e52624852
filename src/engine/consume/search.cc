#include "engine/consume/search.h"

#include <algorithm>

namespace tenace::core {
namespace {

constexpr int32_t kNarrowingOptions = kWholenessOptions | MQGMO_LOGICAL_ORDER | MQGMO_UNMARKED_BROWSE_MSG;

// The work whose uncommitted puts the get can see.
const UnitOfWork* visible_work(const Consumer& consumer) {
  return consumer.has(MQGMO_SYNCPOINT) ? consumer.reader.owner.current : nullptr;
}

class Search {
 public:
  Search(Consumer& consumer, Messages& messages, Budget& budget, const Clock& clock)
      : consumer_(consumer),
        reader_(consumer.reader),
        filter_(consumer.filter),
        list_(reader_.queue.messages),
        messages_(messages),
        budget_(budget),
        clock_(clock) {}

  Found run() && {
    const GroupProgress::Call* group = (consumer_.browses() ? reader_.browsing : reader_.getting).last();
    if (consumer_.has(kCursorOptions)) {
      under_cursor();
    } else if (consumer_.has(MQGMO_LOGICAL_ORDER) && group != nullptr) {
      continue_group(group->place);
    } else {
      scan();
    }
    return std::move(found_);
  }

 private:
  enum Verdict : uint8_t { kRejected, kNotNow, kStop };

  Verdict stop(Found::Kind kind, Slot slot = kNoSlot) {
    found_.kind = kind;
    found_.slot = slot;
    return kStop;
  }

  void under_cursor() {
    const MessageRef under = reader_.cursor.under;
    if (messages_.holds(under) && is_alive(under.slot) && is_whole(under.slot))
      stop(Found::kMessage, under.slot);
  }

  void continue_group(const GroupPlace& last) {
    if (!list_.has_groups()) return;
    for (const Slot slot : list_.groups().successors(last)) {
      budget_.spend_on_look();
      if (!is_alive(slot) || !is_whole(slot)) continue;
      stop(matches(slot) ? Found::kMessage : Found::kMismatch, slot);
      return;
    }
  }

  void scan() {
    const bool sees_hidden = has_own_puts() || messages_.holds(reader_.locked);
    if (list_.counts().available == 0 && !sees_hidden) return;
    const bool is_plain = !sees_hidden && !reader_.selector && filter_.takes_any();
    ScanPosition& position = is_plain ? list_.front() : own_scan().position;
    if (!is_plain && !choose_index()) return static_cast<void>(stop(Found::kSuspended));
    int priority = filter_.cursor_journey != 0 ? reader_.cursor.priority : kMaxPriority;
    while (priority >= 0 && (list_.first(priority) == kNoSlot || scan_level(position, priority) != kStop))
      --priority;
  }

  // False if the get names an id, and the index for it is not ready.
  bool choose_index() {
    const auto use = [&](IdKind kind, const Id& id) {
      indexed_id_ = id;
      return (index_ = list_.index(kind)) != nullptr;
    };
    if (!is_none(filter_.message_id)) return use(IdKind::kMessageId, filter_.message_id);
    if (filter_.token != 0) return use(IdKind::kToken, IdIndex::token_id(filter_.token));
    return is_none(filter_.correlation_id) || use(IdKind::kCorrelationId, filter_.correlation_id);
  }

  bool has_own_puts() {
    const UnitOfWork* work = visible_work(consumer_);
    if (work == nullptr) return false;
    Reader::OwnPuts& own = reader_.own_puts;
    if (own.work != work->id) own = {work->id};
    for (; !own.any && own.checked < work->puts.size(); ++own.checked) {
      own.any = messages_.entry(work->puts[own.checked]).queue == reader_.queue.id;
    }
    return own.any;
  }

  Scan& own_scan() {
    std::unique_ptr<Scan>& scan = consumer_.scan;
    if (!scan && reader_.scan && reader_.scan->filter == filter_) scan = std::move(reader_.scan);
    if (!scan) scan = std::make_unique<Scan>(list_, filter_);

    // An earlier get may have passed what this one can see.
    const UnitOfWork* work = visible_work(consumer_);
    if (const WorkId id = work != nullptr ? work->id : 0; std::exchange(scan->own_work, id) != id) {
      scan->own_puts_offered = 0;
    }
    for (; work != nullptr && reader_.own_puts.any && scan->own_puts_offered < work->puts.size();
         ++scan->own_puts_offered) {
      const Slot slot = work->puts[scan->own_puts_offered];
      if (messages_.entry(slot).queue == reader_.queue.id) scan->position.offer(slot);
    }
    return *scan;
  }

  Verdict scan_level(ScanPosition& position, int priority) {
    const bool at_cursor = filter_.cursor_journey != 0 && priority == reader_.cursor.priority;
    const MessageNumber floor = at_cursor ? reader_.cursor.number : 0;
    for (Slot slot; (slot = position.first_offered(priority)) != kNoSlot; position.drop_offered(priority)) {
      if (number(slot) > floor && judge(slot) == kStop) return kStop;
    }

    Slot passed = position.passed(priority);
    if (const Slot cursor = at_cursor ? reader_.cursor.bookmark.behind() : kNoSlot;
        number(cursor) > number(passed)) {
      passed = cursor;
    }
    const Slot start = passed;
    Verdict verdict = kRejected;
    for (Slot slot = candidate_after(priority, passed); slot != kNoSlot;
         slot = candidate_after(priority, slot)) {
      if ((verdict = judge(slot)) == kStop) break;
      passed = slot;
    }
    if (passed != start) position.pass(priority, passed);
    return verdict;
  }

  MessageNumber number(Slot slot) const { return slot == kNoSlot ? 0 : messages_.ref(slot).number; }

  // The next in delivery order, leaving out what an index shows to have another id.
  Slot candidate_after(int priority, Slot behind) {
    if (index_ == nullptr) {
      if (is_none(filter_.group)) return list_.after(priority, behind);
      return list_.has_groups() ? list_.groups().next_arrival(filter_.group, priority, number(behind))
                                : kNoSlot;
    }
    const auto is_candidate = [&](Slot slot) {
      return index_->id_of(slot) == indexed_id_ &&
             messages_.entry(slot).priority == static_cast<uint64_t>(priority);
    };
    const bool is_in_chain = behind != kNoSlot && is_candidate(behind);
    const MessageNumber floor = is_in_chain ? 0 : number(behind);
    Slot slot = is_in_chain ? index_->next(behind) : index_->first(indexed_id_, priority);
    for (; slot != kNoSlot && (!is_candidate(slot) || (floor != 0 && number(slot) <= floor));
         slot = index_->next(slot)) {
      budget_.spend_on_look();
    }
    return slot;
  }

  Verdict judge(Slot slot) {
    if (budget_.exhausted()) return stop(Found::kSuspended);
    budget_.spend_on_look();
    if (!matches(slot)) return kRejected;
    if (consumer_.has(MQGMO_LOGICAL_ORDER)) {
      const GroupPlace place = list_.place(slot);
      if (place.sequence != 1 || place.offset != 0) return kRejected;
    }
    if (!is_alive(slot) || is_marked(slot) || !is_whole(slot) || !is_all_there(slot)) {
      list_.note_skipped(slot);
      return kNotNow;
    }
    if (!reader_.selector) return stop(Found::kMessage, slot);
    const Scan& scan = *consumer_.scan;
    if (scan.judged != number(slot) || scan.judged_backouts != messages_.entry(slot).backout_count()) {
      return stop(Found::kUnjudged, slot);
    }
    return scan.is_selected ? stop(Found::kMessage, slot) : kRejected;
  }

  bool matches(Slot slot) const {
    const Entry& entry = messages_.entry(slot);
    if (!is_none(filter_.message_id) && entry.message_id != filter_.message_id) return false;
    if (!is_none(filter_.correlation_id) && entry.correlation_id != filter_.correlation_id) return false;
    if (filter_.token != 0 && number(slot) != filter_.token) return false;
    if (is_none(filter_.group) && !filter_.sequence && !filter_.offset) return true;
    const GroupPlace place = list_.place(slot);
    return (is_none(filter_.group) || place.group == filter_.group) &&
           filter_.sequence.value_or(place.sequence) == place.sequence &&
           filter_.offset.value_or(place.offset) == place.offset;
  }

  bool is_alive(Slot slot) {
    if (!is_obtainable(consumer_, slot, messages_)) return false;
    const Entry& entry = messages_.entry(slot);
    if (entry.expires_wall_ms == 0 || !entry.expired(clock_.wall_ms())) return true;
    if (entry.available()) {
      budget_.spend_on_message();
      found_.expired.push_back(slot);
    }
    return false;
  }

  bool is_marked(Slot slot) const {
    if (!consumer_.has(MQGMO_UNMARKED_BROWSE_MSG)) return false;
    return reader_.marks.contains(slot) ||
           ((reader_.open_options & MQOO_CO_OP) != 0 && reader_.audience.co_op_marks.contains(slot));
  }

  // For MQGMO_COMPLETE_MSG. A first segment that only this handle can see is not the index's to judge.
  bool is_whole(Slot slot) {
    if (!consumer_.has(MQGMO_COMPLETE_MSG) || !messages_.entry(slot).grouped) return true;
    const GroupPlace place = list_.place(slot);
    if (place.offset != 0) return false;
    if (place.ends_message()) return true;
    if (messages_.entry(slot).available() && !list_.groups().is_complete(place, GroupIndex::Scope::kMessage))
      return false;
    return !list_.groups().segments_from(slot).empty();
  }

  bool is_all_there(Slot slot) {
    if (!consumer_.has(MQGMO_ALL_MSGS_AVAILABLE | MQGMO_ALL_SEGMENTS_AVAILABLE)) return true;
    const GroupPlace place = list_.place(slot);
    if (consumer_.has(MQGMO_ALL_MSGS_AVAILABLE) && place.in_group()) {
      return list_.groups().is_complete(place, GroupIndex::Scope::kGroup);
    }
    return !place.is_segment() || list_.groups().is_complete(place, GroupIndex::Scope::kMessage);
  }

  Consumer& consumer_;
  Reader& reader_;
  const Filter& filter_;
  MessageList& list_;
  Messages& messages_;
  Budget& budget_;
  const Clock& clock_;
  const IdIndex* index_ = nullptr;
  Id indexed_id_{};
  Found found_;
};

}  // namespace

Filter filter_of(const GetRequest& request, const Reader& reader) {
  const auto names = [&](int32_t option) { return (request.match_options & option) != 0; };
  Filter filter{.options = request.options & kNarrowingOptions};
  if (names(MQMO_MATCH_MSG_ID)) filter.message_id = to_id(request.md.MsgId);
  if (names(MQMO_MATCH_CORREL_ID)) filter.correlation_id = to_id(request.md.CorrelId);
  if (names(MQMO_MATCH_GROUP_ID)) filter.group = to_id(request.md.GroupId);
  if (names(MQMO_MATCH_MSG_SEQ_NUMBER)) filter.sequence = request.md.MsgSeqNumber;
  if (names(MQMO_MATCH_OFFSET)) filter.offset = request.md.Offset;
  if (names(MQMO_MATCH_MSG_TOKEN)) filter.token = request.token;
  if ((request.options & MQGMO_BROWSE_NEXT) != 0) filter.cursor_journey = reader.cursor.journey;
  return filter;
}

Found search(Consumer& consumer, Messages& messages, Budget& budget, const Clock& clock) {
  return Search(consumer, messages, budget, clock).run();
}

bool is_obtainable(const Consumer& consumer, Slot slot, Messages& messages) {
  const Entry& entry = messages.entry(slot);
  if (entry.available()) return true;
  const MessageRef locked = consumer.reader.locked;
  if (entry.taken || (entry.locked && !(locked.slot == slot && messages.holds(locked)))) return false;
  const UnitOfWork* work = visible_work(consumer);
  return !entry.staged || (work != nullptr && entry.is_staged_by(work->id));
}

}  // namespace tenace::core
