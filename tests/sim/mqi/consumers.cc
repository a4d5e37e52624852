#include "sim/mqi/consumers.h"

#include "base/reason.h"

namespace tenace::sim::mqi {
namespace {

constexpr int64_t kMarkIntervalMs = 5000;
constexpr int64_t kMarkSlackMs = 2000;
constexpr int32_t kUnderCursor = MQGMO_MSG_UNDER_CURSOR | MQGMO_BROWSE_MSG_UNDER_CURSOR;
// On a deep queue only the front is checked for messages that were passed over.
constexpr int kMostCopiesChecked = 150;

Error broken(std::string rule) { return {.text = std::move(rule)}; }

bool is_piece(const Copy& copy) { return copy.letter().segmented || copy.letter().divisible; }

bool surely_held(const Copy& copy) {
  return !is_report(copy.role) && !is_piece(copy) && copy.letter().data.size() > kHoldAboveBytes;
}

// A channel keeps the order of persistent messages of one priority.
bool travelled_ahead(const Copy& first, const Copy& second) {
  const auto in_line = [](const Copy& copy) {
    return copy.travels && copy.ordered && copy.letter().persistent && !copy.astray &&
           (copy.role == Role::kOriginal || copy.role == Role::kPublication) &&
           copy.queue->place != Place::kDeadLetters;
  };
  return in_line(first) && in_line(second) && !first.entry->delay &&
         first.letter().priority == second.letter().priority && first.put_unit->ended < second.put;
}

}  // namespace

Consumers::Reader& Consumers::open(Queue& queue, int selector, bool cooperates) {
  return readers_.emplace_back(Reader{&queue, selector, cooperates});
}

void Consumers::begin_close(Reader& reader) {
  reader.closing = true;
  reader.locked_since = kNever;
}

void Consumers::end_close(Reader& reader) { unlock(reader); }

void Consumers::abandon(Reader& reader) {
  begin_close(reader);
  abandoned_.push_back(&reader);
}

void Consumers::unlock(Reader& reader) {
  if (reader.locked == nullptr) return;
  std::exchange(reader.locked, nullptr)->touched = world_.tick();
  std::erase(locking_, &reader);
}

Consumers::Get& Consumers::ask(Get asked) {
  Get& get = gets_.emplace_back(asked);
  get.asked = world_.tick();
  get.asked_ms = world_.now_ms();
  get.reader->locked_since = kNever;
  review();
  return get;
}

bool Consumers::is_under_way(const Queue& queue) const {
  return std::ranges::any_of(gets_, [&](const Get& get) { return get.reader->queue == &queue; });
}

void Consumers::review() {
  for (Get& get : gets_) {
    const Queue& queue = *get.reader->queue;
    get.may_be_inhibited =
        get.may_be_inhibited || queue.may([](const Settings& s) { return s.get_inhibited; });
    get.may_lack_space = get.may_lack_space || book_.short_of_space(queue.node);
  }
}

void Consumers::answer(Get& get, const GetReply& reply, bool more) {
  const Reason reason = reply.outcome.reason;
  if (get.has(MQGMO_UNLOCK)) {
    if (reason != MQRC_NONE && reason != MQRC_NO_MSG_LOCKED)
      world_.object("an unlock gave " + describe_reason(reason));
    unlock(*get.reader);
  } else if (reply.outcome.failed()) {
    on_failure(get, reply.outcome);
  } else if (get.credit == 0) {
    if (reply.message) world_.object("a get with no credit returned a message");
    get.reader->queue->watcher_told = world_.tick();
  } else if (!reply.message && get.credit > 1 && reason == MQRC_TRUNCATED_MSG_FAILED) {
    // That is how the door's read ahead stops at a persistent message.
    get.reader->queue->disturbed = world_.tick();
  } else if (!reply.message) {
    world_.object("a get succeeded without a message");
  } else {
    on_message(get, *reply.message, reason);
  }
  // What a get with credit does not wait for, it must find afresh.
  if (more) get.options &= ~MQGMO_WAIT;
  if (!more) gets_.remove_if([&](const Get& other) { return &other == &get; });
}

void Consumers::on_failure(Get& get, const Outcome& outcome) {
  Reader& reader = *get.reader;
  Queue& queue = *reader.queue;
  const Reason reason = outcome.reason;
  if (reason == MQRC_NO_MSG_AVAILABLE && !get.cancelled) {
    if (get.has(MQGMO_WAIT) && (get.wait_ms < 0 || world_.now_ms() < get.asked_ms + get.wait_ms))
      world_.object("a get gave up before its wait was over", queue.describe());
    if (const Copy* there = find_passed_over(get, nullptr, false))
      world_.object("a get found nothing, though a message was there", there->describe());
  } else if (reason == MQRC_NO_MSG_UNDER_CURSOR && get.has(kUnderCursor)) {
    if (!is_held(get, *reader.cursor, reader.cursor_set, false))
      world_.object("the message under a cursor was not found", reader.cursor->describe());
  } else if (reason != MQRC_NO_MSG_AVAILABLE) {
    const bool excused = (reason == MQRC_GET_INHIBITED && get.may_be_inhibited) ||
                         (reason == MQRC_Q_SPACE_NOT_AVAILABLE && get.may_lack_space) ||
                         (reason == MQRC_Q_DELETED && (queue.doomed || queue.moving));
    if (!excused)
      world_.object("a get gave " + describe_reason(reason), queue.describe() + ": " + outcome.text);
  }
  // It may have hidden a message while it read it.
  if (reason != MQRC_NO_MSG_AVAILABLE || get.cancelled) queue.disturbed = world_.tick();
  if (reason == MQRC_NO_MSG_AVAILABLE && !get.cancelled && !get.takes() && get.credit > 0) unlock(reader);
}

void Consumers::on_message(Get& get, const Message& message, Reason warning) {
  Queue& queue = *get.reader->queue;
  const Result<Sighting> sighting = examine(message, queue.place == Place::kDeadLetters);
  if (!sighting.ok()) return world_.object(sighting.error().text, queue.describe());
  Entry* entry = book_.find(sighting->serial);
  if (entry == nullptr) return world_.object("a get returned a message that nobody put", queue.describe());
  const Range range = sighting->range_in(entry->letter);
  const auto what = [&] {
    return fmt::format(
        "{} of #{} [{},{}){} on {}{}", describe(sighting->role), sighting->serial, range.begin, range.end,
        sighting->subscription < 0 ? "" : fmt::format(" for S{}", sighting->subscription), queue.describe(),
        sighting->undelivered_for == 0 ? "" : fmt::format(", for {}", sighting->undelivered_for));
  };
  SIM_TRACE(world_, "    that is the {}", what());
  const auto holds = [&](const Status& status) {
    if (!status.ok()) world_.object(status.error().text, what());
    return status.ok();
  };
  if (entry->delay && world_.now_ms() < entry->delay->earliest_ms)
    return world_.object("a message arrived before its delay was over", what());
  const bool joined = get.has(MQGMO_COMPLETE_MSG) || sighting->role == Role::kDeliveryReport;
  if (!holds(compare(*sighting, entry->letter, joined))) return;
  const Reason due = !get.buffer || message.body().size() <= *get.buffer ? MQRC_NONE
                     : get.has(MQGMO_ACCEPT_TRUNCATED_MSG)               ? MQRC_TRUNCATED_MSG_ACCEPTED
                                                                         : MQRC_TRUNCATED_MSG_FAILED;
  if (warning != due) return world_.object("a get warned " + describe_reason(warning), what());
  get.left_message = !get.takes() || warning == MQRC_TRUNCATED_MSG_FAILED;
  const std::vector<Copy*> copies = identify(get, *sighting, *entry);
  if (copies.empty()) return world_.object("a message exists that nothing should have made", what());
  for (Copy* copy : copies) {
    if (!holds(check_exists(get, *copy, *sighting)) || !holds(check_free(get, *copy))) return;
  }
  Copy& head = *copies.front();
  if (!holds(check_life(get, head, message.md()))) return;
  for (Copy* copy : copies) note_presence(get, *copy);
  if (!holds(check_choice(get, head, range))) return;
  if (const Copy* passed = find_passed_over(get, &head, false))
    return world_.object("a get passed over a message", passed->describe() + ", for the " + what());
  const int32_t backouts = message.md().BackoutCount;
  if (!get.left_message && !is_under_way_unheard(queue) && head.ordered &&
      (backouts < head.least_backouts || backouts > head.most_backouts)) {
    return world_.object("a backout count is wrong", fmt::format("{} on the {}", backouts, what()));
  }
  if (warning == MQRC_TRUNCATED_MSG_FAILED) {
    queue.disturbed = world_.tick();
  } else if (get.takes()) {
    take(get, copies);
  } else {
    // The COD of a joined get is one message, so a mark is on every piece that the book has of it.
    const bool marks_pieces = sighting->role == Role::kDeliveryReport && !get.has(MQGMO_COMPLETE_MSG);
    for (size_t i = marks_pieces ? copies.size() : 1; i-- > 0;) browse(get, *copies[i]);
  }
}

std::vector<Copy*> Consumers::identify(const Get& get, const Sighting& sighting, Entry& entry) {
  const Queue& queue = *get.reader->queue;
  const Range range = sighting.range_in(entry.letter);
  const bool is_copy = sighting.role == Role::kOriginal &&
                       (queue.place == Place::kCopies || sighting.undelivered_to.ends_with("COPIES"));
  std::vector<Copy*> copies =
      book_.carve(entry, is_copy ? Role::kStreamCopy : sighting.role, sighting.subscription, range);
  if (sighting.role == Role::kRetainedPublication) {
    const std::string id(bytes_of(sighting.message.md().MsgId));
    const auto merit = [&](const Copy* copy) {
      return std::tuple(copy->message_id == id, copy->message_id.empty(), copy->stage == Copy::kDue,
                        copy->may_be_on(queue) || (queue.place == Place::kDeadLetters && copy->astray),
                        copy->other_queues.empty(), !copy->optional && !copy->astray && !copy->unheard,
                        !copy->astray);
    };
    if (copies.empty()) return {};
    Copy* best = std::ranges::max(copies, {}, merit);
    if (!best->message_id.empty() && best->message_id != id) return {};
    best->message_id = id;
    return {best};
  }
  uint32_t covered = range.begin;
  for (const Copy* copy : copies) {
    if (copy->range.begin == covered) covered = copy->range.end;
  }
  return covered == range.end ? copies : std::vector<Copy*>();
}

// A message that was waiting for a cause has turned up.
Status Consumers::check_cause(Copy& report) {
  for (Copy* original : book_.carve(*report.entry, Role::kOriginal, -1, report.range)) {
    Unit& unit = *original->put_unit;
    if (unit.state == Unit::kOpen || unit.state == Unit::kBackingOut || unit.state == Unit::kBackedOut)
      return broken("a report or copy came of a put that was not committed");
    book_.conclude(unit, true);
    if (report.role == Role::kExceptionReport && !original->travels && !report.entry->delay)
      return broken("an exception report came of a message that was put directly");
    if (report.role == Role::kDeliveryReport && !original->unheard && !is_under_way(*original->queue) &&
        !(original->astray || !original->other_queues.empty())) {
      return broken("a COD came of a message that nobody got");
    }
    if (report.role != Role::kExpiryReport) continue;
    if (world_.now_ms() < original->lives_until_ms) return broken("a message expired early");
    if (Unit* getter = original->got_unit) {
      if (getter->state != Unit::kBackingOut && getter->state != Unit::kUnknown)
        return broken("a message both was got and expired");
      book_.conclude(*getter, false);
    }
    book_.remove(*original, "it expired");
  }
  book_.wake(report);
  return {};
}

Status Consumers::check_exists(const Get& get, Copy& copy, const Sighting& sighting) {
  Queue& queue = *get.reader->queue;
  // A browse, or a get that takes nothing, can be answered after the message has gone.
  if (copy.stage == Copy::kGone && !(get.left_message && copy.gone > get.asked))
    return broken(fmt::format("a get returned a message although {}", copy.fate));
  // The COD may stem from a later get, whose answer is still on its way.
  if (copy.role == Role::kDeliveryReport && copy.stage == Copy::kDue &&
      copy.put_unit->state == Unit::kBackingOut)
    book_.conclude(*copy.put_unit, false);
  if (copy.stage == Copy::kDormant) TENACE_TRY(check_cause(copy));
  for (Unit* unit :
       {copy.put_unit, copy.role == Role::kRetainedPublication ? copy.entry->publishing_unit : nullptr}) {
    if (unit == nullptr || (unit == get.unit && unit->state == Unit::kOpen)) continue;
    if (unit->state == Unit::kOpen || unit->state == Unit::kBackingOut || unit->state == Unit::kBackedOut)
      return broken("a get returned a message whose put was not committed");
    // A request for retained publications is not one unit of work, and ends only with its answer.
    if (copy.role != Role::kRetainedPublication || unit != copy.put_unit) book_.conclude(*unit, true);
  }
  if (copy.queue == &queue || copy.may_be_on(queue) || copy.stage == Copy::kGone) return {};
  if (queue.place != Place::kDeadLetters || copy.queue->place == Place::kDeadLetters ||
      (copy.arrived && copy.other_queues.empty()))
    return broken("a message is on the wrong queue");
  if (!copy.astray)
    return broken("a message was dead-lettered without cause: " + describe_reason(sighting.undelivered_for));
  copy.queue = &queue;
  copy.other_queues.clear();
  copy.landed = copy.placed_before = world_.tick();
  queue.copies.push_back(&copy);
  // Whether a dead letter is reported on when it is got is left open.
  for (Copy* report : book_.carve(*copy.entry, Role::kDeliveryReport, -1, copy.range)) {
    if (copy.role == Role::kOriginal) book_.doubt(*report);
  }
  return {};
}

Status Consumers::check_free(const Get& get, Copy& copy) {
  if (Unit* holder = copy.got_unit; holder != nullptr && !(get.left_message && copy.got > get.asked)) {
    if (holder->state != Unit::kBackingOut && holder->state != Unit::kUnknown)
      return broken("a get returned a message that another get holds");
    book_.conclude(*holder, false);
  }
  for (const Reader* reader : locking_) {
    if (reader->locked == &copy && reader->locked_since < get.asked)
      return broken("a get returned a message that another handle has locked");
  }
  return {};
}

Status Consumers::check_life(const Get& get, Copy& copy, const MQMD& md) {
  if (get.asked_ms > copy.dead_after_ms) return broken("a get returned a message that had expired");
  if (md.Expiry == MQEI_UNLIMITED)
    return copy.most_life == MQEI_UNLIMITED ? Status() : broken("a message lost its expiry");
  if (copy.least_life == MQEI_UNLIMITED) return broken("a message gained an expiry");
  if (md.Expiry <= 0 || (copy.most_life != MQEI_UNLIMITED && md.Expiry > copy.most_life))
    return broken("a message's expiry is out of range");
  if (world_.now_ms() + md.Expiry * 100LL < copy.lives_until_ms)
    return broken("a message's expiry was cut short");
  copy.dead_after_ms = std::min<int64_t>(copy.dead_after_ms, world_.now_ms() + (md.Expiry + 2) * 100LL);
  return {};
}

void Consumers::note_presence(const Get& get, Copy& copy) {
  Queue& queue = *get.reader->queue;
  copy.seen = true;
  copy.arrived = copy.arrived || queue.place != Place::kDeadLetters;
  copy.landed = std::min(copy.landed, world_.tick());
  copy.placed_before = std::min(copy.placed_before, copy.landed);
  if (get.asked < copy.touched || queue.doomed || queue.moving || copy.stage == Copy::kGone) return;
  if (copy.optional || copy.astray || copy.unheard || !copy.other_queues.empty())
    copy.touched = world_.tick();
  // One that went astray may have reached its queue late.
  if (copy.astray) copy.landed = copy.placed_before = copy.touched;
  copy.optional = copy.astray = copy.unheard = false;
  copy.queue = &queue;
  copy.other_queues.clear();
}

std::optional<Consumers::Position> Consumers::position(const Reader& reader) {
  return reader.moved_in != nullptr && reader.moved_in->state == Unit::kBackedOut ? reader.next_before_unit
                                                                                  : reader.next;
}

Consumers::Match Consumers::matches(const Get& get, const Copy& copy) {
  const Letter& letter = copy.letter();
  const bool keeps_ids = copy.role <= Role::kStreamCopy;
  const Reader& reader = *get.reader;
  if (get.has(kUnderCursor)) return &copy == reader.cursor ? Match::kYes : Match::kNo;
  if (get.serial != 0 && (!keeps_ids || letter.serial != get.serial)) return Match::kNo;
  if (get.tag != 0 && (is_report(copy.role) || letter.tag != get.tag)) return Match::kNo;
  Match match = get.tag != 0 && !keeps_ids ? Match::kMaybe : Match::kYes;
  if (reader.selector != 0) {
    // These may or may not carry the letter's properties.
    if (is_report(copy.role) || letter.divisible) {
      match = Match::kMaybe;
    } else if (!kSelectors[reader.selector].accepts(letter)) {
      return Match::kNo;
    }
  }
  return match;
}

// Whether the copies that pass the test cover the member's logical message, or its whole group.
template <typename Test>
bool Consumers::is_whole(const Copy& member, bool whole_group, Test test) {
  const Letter& letter = member.letter();
  const bool grouped = whole_group && letter.group != 0;
  const uint32_t first = grouped ? letter.group : letter.serial;
  for (uint32_t serial = first; serial < first + (grouped ? letter.group_size : 1); ++serial) {
    const Entry& entry = *book_.find(serial);
    uint32_t bytes = 0;
    for (const Copy* copy : entry.copies) {
      if (copy->role == member.role && copy->subscription == member.subscription && test(*copy))
        bytes += copy->range.end - copy->range.begin;
    }
    if (bytes < entry.letter.end()) return false;
  }
  return true;
}

Status Consumers::check_choice(const Get& get, const Copy& first, Range range) {
  const Reader& reader = *get.reader;
  const Letter& letter = first.letter();
  if (matches(get, first) == Match::kNo) return broken("a get returned a message that it did not ask for");
  if (get.has(MQGMO_COMPLETE_MSG) && range != Range{0, letter.end()})
    return broken("a get of a complete message returned a part");
  if (get.has(MQGMO_BROWSE_NEXT) && reader.cursor != nullptr &&
      (&first == reader.cursor || first.precedes(*reader.cursor)))
    return broken("a browse went backwards");
  if (get.has(MQGMO_UNMARKED_BROWSE_MSG) && !is_under_way_unheard(*reader.queue)) {
    const auto own = reader.marked.find(&first);
    if (own != reader.marked.end() && !first.released_since(own->second))
      return broken("a browse returned a marked message");
    const auto shared = shared_marks_.find(&first);
    if (reader.cooperates && shared != shared_marks_.end() && !shared->second.by->closing &&
        shared->second.answered < get.asked && world_.now_ms() < shared->second.holds_until_ms &&
        !first.released_since(shared->second.asked)) {
      return broken("a browse returned a message with a cooperative mark");
    }
  }
  if (!get.has(MQGMO_LOGICAL_ORDER)) return {};
  const std::optional<Position> next = position(reader);
  if (next ? *next != Position{letter.serial, range.begin} : letter.sequence() != 1 || range.begin != 0)
    return broken("a get left the logical order");
  const auto may_be_there = [&](const Copy& copy) {
    return copy.stage != Copy::kGone || copy.gone > get.asked;
  };
  if (!next && get.has(MQGMO_ALL_MSGS_AVAILABLE) && !is_whole(first, true, may_be_there))
    return broken("a get began a group that was not all there");
  return {};
}

bool Consumers::rival_may_have(const Get& get, const Copy& copy) const {
  return std::ranges::any_of(gets_, [&](const Get& rival) {
    // A get of a complete message matches on its first segment, and takes the rest.
    return &rival != &get && rival.reader->queue == get.reader->queue &&
           (rival.takes() || rival.has(MQGMO_LOCK | MQGMO_MARK_BROWSE_CO_OP)) &&
           matches(rival, copy) != Match::kNo;
  });
}

// Whether it may have been out of the get's reach at some moment since `since`.
bool Consumers::is_held(const Get& get, const Copy& copy, Tick since, bool at_rest) const {
  const Queue& queue = *get.reader->queue;
  if (copy.queue != &queue || copy.free_since(world_.now_ms()) >= since || queue.disturbed > since)
    return true;
  for (const Reader* reader : locking_) {
    // One report can stand for several segments.
    const bool covers =
        reader->locked == &copy ||
        (is_report(copy.role) && reader->locked->entry == copy.entry && reader->locked->role == copy.role);
    if (covers && (reader != get.reader || !get.has(kUnderCursor))) return true;
  }
  return !at_rest && rival_may_have(get, copy);
}

bool Consumers::was_there(const Get& get, const Copy& copy, Tick since, int64_t since_ms, bool at_rest) {
  const Reader& reader = *get.reader;
  if (matches(get, copy) != Match::kYes || is_held(get, copy, since, at_rest)) return false;
  if (copy.role == Role::kRetainedPublication && !at_rest) return false;
  if (get.has(MQGMO_BROWSE_NEXT) && reader.cursor != nullptr && !reader.cursor->precedes(copy)) return false;
  if (get.has(MQGMO_UNMARKED_BROWSE_MSG)) {
    if (reader.marked.contains(&copy)) return false;
    const auto shared = shared_marks_.find(&copy);
    if (reader.cooperates && shared != shared_marks_.end() && since_ms <= shared->second.lapsed_after_ms)
      return false;
  }
  const auto is_free = [&](const Copy& other) { return !is_held(get, other, since, at_rest); };
  if (get.has(MQGMO_LOGICAL_ORDER)) {
    const std::optional<Position> next = position(reader);
    if (next ? *next != Position{copy.letter().serial, copy.range.begin}
             : copy.letter().sequence() != 1 || copy.range.begin != 0) {
      return false;
    }
    if (!next && get.has(MQGMO_ALL_MSGS_AVAILABLE) && !is_whole(copy, true, is_free)) return false;
  }
  return !get.has(MQGMO_COMPLETE_MSG) || !is_piece(copy) ||
         (copy.range.begin == 0 && is_whole(copy, false, is_free));
}

const Copy* Consumers::find_passed_over(const Get& get, const Copy* chosen, bool at_rest) {
  Queue& queue = *get.reader->queue;
  const Tick since = at_rest ? world_.tick() : get.asked;
  const int64_t since_ms = at_rest ? world_.now_ms() : get.asked_ms;
  if (queue.copies.size() < kMostCopiesChecked || world_.random.one_in(kMostCopiesChecked))
    std::erase_if(queue.copies, [&](const Copy* copy) { return !copy->may_be_on(queue); });
  int checked = 0;
  for (Copy* copy : queue.copies) {
    if (copy->stage != Copy::kDue || copy == chosen) continue;
    if (++checked > kMostCopiesChecked) break;
    if (chosen != nullptr && copy->landed == kNever && copy->queue == &queue &&
        travelled_ahead(*copy, *chosen)) {
      // It must have landed before the one that was chosen, whenever that was.
      Copy ahead = *copy;
      ahead.landed = 0;
      if (!is_piece(ahead) && !get.has(MQGMO_BROWSE_NEXT) && was_there(get, ahead, since, since_ms, at_rest))
        return copy;
    }
    if (chosen != nullptr && !copy->precedes(*chosen) &&
        !(copy->queue == &queue && travelled_ahead(*copy, *chosen)))
      continue;
    if (was_there(get, *copy, since, since_ms, at_rest)) return copy;
  }
  return nullptr;
}

void Consumers::take(Get& get, const std::vector<Copy*>& copies) {
  Reader& reader = *get.reader;
  Entry& entry = *copies.front()->entry;
  const Letter& letter = entry.letter;
  const bool syncpoint =
      get.has(MQGMO_SYNCPOINT) || (get.has(MQGMO_SYNCPOINT_IF_PERSISTENT) && letter.persistent);
  if (get.holds && !syncpoint && get.held_in == nullptr && surely_held(*copies.front()))
    return world_.object("a long message was not held", copies.front()->describe());
  Unit& unit = syncpoint                ? *get.unit
               : get.held_in != nullptr ? *get.held_in
                                        : book_.begin(reader.queue->node);
  Book::enlist(unit, entry);
  for (Copy* copy : copies) {
    if (copy->stage == Copy::kGone || copy->got_unit != nullptr)
      return world_.object("two gets took one message", copy->describe());
    copy->got_unit = &unit;
    copy->got = world_.tick();
    if (copy->role != Role::kOriginal) continue;
    for (Copy* report : book_.carve(entry, Role::kDeliveryReport, -1, copy->range)) {
      if (report->stage != Copy::kDormant) continue;
      report->stage = Copy::kDue;
      report->put_unit = &unit;
      report->placed_after = get.asked;
      report->travels = report->travels || report->queue->node != reader.queue->node;
      if (!report->travels) report->landed = report->placed_before = world_.tick();
    }
  }
  if (!syncpoint && get.held_in == nullptr) book_.answered(unit, true);
  if (reader.locked == copies.front()) unlock(reader);
  if (!get.has(MQGMO_LOGICAL_ORDER)) return;
  reader.next = position(reader);
  if (reader.moved_in != &unit) reader.next_before_unit = reader.next;
  reader.moved_in = &unit;
  const uint32_t end = copies.back()->range.end;
  reader.next = end < letter.end()     ? std::optional(Position{letter.serial, end})
                : !letter.ends_group() ? std::optional(Position{letter.serial + 1, 0})
                                       : std::nullopt;
}

void Consumers::browse(const Get& get, Copy& copy) {
  Reader& reader = *get.reader;
  unlock(reader);
  reader.cursor = &copy;
  reader.cursor_set = get.asked;
  if (get.has(MQGMO_LOCK)) {
    reader.locked = &copy;
    reader.locked_since = world_.tick();
    locking_.push_back(&reader);
  }
  if (get.has(MQGMO_MARK_BROWSE_HANDLE)) reader.marked[&copy] = get.asked;
  if (get.has(MQGMO_UNMARK_BROWSE_HANDLE)) reader.marked.erase(&copy);
  if (get.has(MQGMO_MARK_BROWSE_CO_OP)) {
    shared_marks_[&copy] = {&reader, get.asked, world_.tick(), get.asked_ms + kMarkIntervalMs,
                            world_.now_ms() + kMarkIntervalMs + kMarkSlackMs};
  }
}

bool Consumers::is_under_way_unheard(const Queue& queue) const {
  return std::ranges::any_of(gets_,
                             [&](const Get& get) { return get.abandoned && get.reader->queue == &queue; });
}

void Consumers::bury(int node) {
  gets_.remove_if([&](const Get& get) {
    Queue& queue = *get.reader->queue;
    if (!get.abandoned || queue.node != node) return false;
    queue.disturbed = world_.tick();
    if (get.credit == 0) queue.watcher_told = queue.disturbed;
    const bool loses = get.takes() && !get.has(MQGMO_SYNCPOINT);
    if (loses) queue.unheard_gets += static_cast<int>(get.credit);
    const auto suspect = [&](Copy& copy) {
      if (copy.stage == Copy::kGone || matches(get, copy) == Match::kNo) return;
      copy.touched = queue.disturbed;
      if (get.takes() && (get.unit != nullptr || get.holds || get.through_door)) ++copy.most_backouts;
      const bool is_kept = (get.has(MQGMO_SYNCPOINT_IF_PERSISTENT) && copy.letter().persistent) ||
                           (get.holds && surely_held(copy));
      if (loses && !is_kept) copy.unheard = true;
      if (get.has(MQGMO_MARK_BROWSE_CO_OP))
        shared_marks_[&copy] = {get.reader, 0, 0, 0, world_.now_ms() + kMarkIntervalMs + kMarkSlackMs};
    };
    for (Copy* copy : queue.copies) {
      if (copy->may_be_on(queue)) suspect(*copy);
    }
    for (Copy& copy : book_.copies()) {
      if (queue.place == Place::kDeadLetters && copy.astray) suspect(copy);
      // It may have taken one that a later purge is thought to have dropped.
      if (loses && copy.queue == &queue && copy.stage == Copy::kGone && copy.gone > get.asked)
        copy.unheard = true;
    }
    return true;
  });
  std::erase_if(abandoned_, [&](Reader* reader) {
    if (reader->queue->node == node) end_close(*reader);
    return reader->queue->node == node;
  });
}

void Consumers::at_rest() {
  for (const Get& get : gets_) {
    const Queue& queue = *get.reader->queue;
    if (!get.has(MQGMO_WAIT) || get.cancelled)
      return world_.object("a get was never answered", queue.describe());
    if (queue.surely([](const Settings& settings) { return settings.get_inhibited; }))
      return world_.object("a get still waits on a queue with GET(DISABLED)", queue.describe());
    // Only one watcher is told of a message at first.
    if (get.credit == 0 && queue.watcher_told > get.asked) continue;
    if (const Copy* there = find_passed_over(get, nullptr, true))
      return world_.object("a get waits, though a message is there for it", there->describe());
  }
  // A wait starts when its call arrives, which is by now.
  for (Get& get : gets_) {
    if (get.wait_ms >= 0) get.ends_by_ms = std::min<int64_t>(get.ends_by_ms, world_.now_ms() + get.wait_ms);
    if (get.ends_by_ms < world_.now_ms())
      world_.object("a get outstayed its wait", get.reader->queue->describe());
  }
}

}  // namespace tenace::sim::mqi
