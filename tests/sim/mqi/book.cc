#include "sim/mqi/book.h"

#include <map>
#include <set>

namespace tenace::sim::mqi {
namespace {

// More than the headers that any message of a run gathers.
constexpr size_t kHeaderAllowance = 600;

Tick placed_by(const Copy& copy) {
  // Nothing says whether a report takes its place at the call or at the commit.
  return is_report(copy.role) && copy.put_unit != nullptr ? std::max(copy.placed_before, copy.put_unit->ended)
                                                          : copy.placed_before;
}

// Delayed messages arrive by their time, and then in the order of their sends.
bool was_due_before(const Copy& first, const Copy& second) {
  const auto in_line = [](const Copy& copy) {
    return copy.entry->delay && copy.role == Role::kOriginal && !copy.travels &&
           !copy.entry->delay->may_stall;
  };
  return in_line(first) && in_line(second) && first.put_unit->ended < second.placed_after &&
         std::pair(first.entry->delay->latest_ms, first.entry->delay->sent) <
             std::pair(second.entry->delay->earliest_ms, second.put);
}

// Whether a branch that was prepared before then still has it.
bool is_pledged(const Copy& copy, Tick since) {
  return (copy.put_unit != nullptr && copy.put_unit->is_prepared_since(since) && !copy.entry->delay &&
          !copy.travels) ||
         (copy.got_unit != nullptr && copy.got_unit->is_prepared_since(since));
}

// A delayed publication that cannot be published goes to the dead-letter queue whole.
bool may_be_unpublished(const Copy& copy) {
  return copy.role == Role::kPublication && std::ranges::any_of(copy.entry->copies, [](const Copy* other) {
           return other->role == Role::kOriginal && (other->seen || other->unheard);
         });
}

}  // namespace

const Letter& Copy::letter() const { return entry->letter; }

Tick Copy::free_since(int64_t now_ms) const {
  if (stage != kDue || got_unit != nullptr || optional || astray || unheard || !other_queues.empty() ||
      queue->purging || now_ms >= lives_until_ms || put_unit->state != Unit::kCommitted) {
    return kNever;
  }
  return std::max({put_unit->ended, landed, touched, released_by != nullptr ? released_by->ended : 0});
}

bool Copy::precedes(const Copy& other) const {
  if (!ordered || !other.ordered) return false;
  if (!queue->fifo && letter().priority != other.letter().priority)
    return letter().priority > other.letter().priority;
  return placed_by(*this) < other.placed_after || was_due_before(*this, other);
}

std::string Copy::describe() const {
  const Letter& of = letter();
  return fmt::format("{} of #{}{} [{},{}){} for {}", mqi::describe(role), of.serial,
                     of.persistent ? "p" : "n", range.begin, range.end,
                     subscription >= 0 ? fmt::format(" by S{}", subscription) : "", queue->describe());
}

Book::Book(World& world) : world_(world) {
  constexpr std::string_view kNames[] = {"PLAIN",   "STREAMING", "TRIGGERED", "SUBSCRIBED",
                                         "REPLIES", "COPIES",    "DEAD"};
  for (int node = 0; node < world.plan.nodes(); ++node) {
    for (int place = 0; place < kNamedPlaces; ++place)
      queues_.push_back({node, static_cast<Place>(place), std::string(kNames[place])});
  }
}

Queue& Book::add_managed_queue(int node) {
  return queues_.emplace_back(Queue{node, Place::kManaged, fmt::format("managed{}", queues_.size())});
}

Entry& Book::add_letter(Letter letter, size_t size) {
  letter.serial = next_serial();
  letter.data = data_for(letter.serial, size);
  return entries_.emplace_back(Entry{std::move(letter)});
}

Copy& Book::add_copy(Copy made) {
  Copy& copy = copies_.emplace_back(std::move(made));
  copy.entry->copies.push_back(&copy);
  copy.queue->copies.push_back(&copy);
  for (Queue* other : copy.other_queues) other->copies.push_back(&copy);
  if (copy.put_unit != nullptr) enlist(*copy.put_unit, *copy.entry);
  if (copy.travels) travelling_.push_back(&copy);
  if (copy.queue->doomed) copy.optional = true;
  return copy;
}

void Book::add_place(Copy& copy, Queue& queue) {
  if (copy.stage == Copy::kGone || copy.may_be_on(queue)) return;
  // Nothing tells whether it will cross the channel, so it is promised no more than one that does.
  if (queue.node != copy.queue->node && copy.landed == kNever) {
    if (!std::exchange(copy.travels, true)) travelling_.push_back(&copy);
    copy.optional = copy.optional || !copy.letter().persistent;
    copy.ordered = false;
  }
  copy.other_queues.push_back(&queue);
  copy.touched = world_.tick();
  if (std::ranges::count(queue.copies, &copy) == 0) queue.copies.push_back(&copy);
  if (queue.doomed) copy.optional = true;
  review_danger(copy);
}

Copy& Book::cut(Copy& copy, uint32_t at) {
  Copy rest = copy;
  copy.range.end = rest.range.begin = at;
  return add_copy(std::move(rest));
}

std::vector<Copy*> Book::carve(Entry& entry, Role role, int subscription, Range range) {
  std::vector<Copy*> found;
  for (size_t i = 0, count = entry.copies.size(); i < count; ++i) {
    Copy* copy = entry.copies[i];
    if (copy->role != role || copy->subscription != subscription || !copy->range.overlaps(range)) continue;
    if (copy->range.begin < range.begin) copy = &cut(*copy, range.begin);
    if (copy->range.end > range.end) cut(*copy, range.end);
    found.push_back(copy);
  }
  std::ranges::stable_sort(found, {}, [](const Copy* copy) { return copy->range.begin; });
  return found;
}

void Book::remove(Copy& copy, std::string_view fate) {
  if (copy.stage == Copy::kGone) return;
  copy.stage = Copy::kGone;
  copy.fate = fate;
  copy.gone = world_.tick();
}

void Book::doubt(Copy& copy) {
  copy.optional = true;
  copy.touched = world_.tick();
}

void Book::wake(Copy& copy) {
  copy.stage = Copy::kDue;
  copy.put_unit = &long_committed_;
}

Unit& Book::begin(int node, Unit::State state) { return units_.emplace_back(Unit{node, state}); }

void Book::enlist(Unit& unit, Entry& entry) {
  if (unit.state < Unit::kCommitted && (unit.entries.empty() || unit.entries.back() != &entry))
    unit.entries.push_back(&entry);
}

void Book::conclude(Unit& unit, bool committed) {
  const Unit::State state = committed ? Unit::kCommitted : Unit::kBackedOut;
  if (unit.state == state) return;
  if (unit.state >= Unit::kCommitted) return world_.object("a unit of work was neither whole nor absent");
  const bool counted = unit.counts_backout && unit.state == Unit::kBackingOut;
  unit.state = state;
  unfinished_.push_back(&unit);
  for (Entry* entry : std::exchange(unit.entries, {})) {
    for (Copy* copy : entry->copies) {
      if (copy->got_unit == &unit && committed) remove(*copy, "its get was committed");
      if (copy->got_unit == &unit && !committed) {
        copy->got_unit = nullptr;
        if (copy->put_unit != &unit) {
          copy->released_by = &unit;
          copy->least_backouts += counted ? 1 : 0;
          ++copy->most_backouts;
        }
      }
      if (copy->put_unit != &unit || committed || copy->stage == Copy::kGone) continue;
      if (copy->role != Role::kDeliveryReport) {
        remove(*copy, "its put was backed out");
        continue;
      }
      copy->stage = Copy::kDormant;
      copy->put_unit = nullptr;
      copy->landed = copy->placed_before = kNever;
      copy->seen = copy->arrived = false;
      // The next one need not be dead-lettered too.
      copy->queue = &queue(copy->letter().reply_node, Place::kReplies);
      if (std::ranges::count(copy->queue->copies, copy) == 0) copy->queue->copies.push_back(copy);
      review_danger(*copy);
    }
  }
}

void Book::answered(Unit& unit, bool committed) {
  conclude(unit, committed);
  unit.ended = world_.tick();
}

void Book::abandon(Unit& unit) {
  if (unit.state == Unit::kOpen) unit.state = Unit::kBackingOut;
  if (unit.state == Unit::kCommitting) unit.state = Unit::kUnknown;
  if (unit.state == Unit::kBackingOut) unfinished_.push_back(&unit);
}

bool Book::may_refuse(const Queue& queue, const Letter& letter) const {
  return short_of_space_[queue.node] || queue.may([&](const Settings& settings) {
    return !settings.exists || settings.put_inhibited || settings.max_depth < kAmpleDepth ||
           letter.data.size() + kHeaderAllowance > static_cast<size_t>(settings.max_length);
  });
}

void Book::review_danger(Copy& copy) const {
  // A COD is made afresh if its get is backed out.
  const bool may_recur = copy.role == Role::kDeliveryReport && copy.put_unit != nullptr &&
                         copy.put_unit->state != Unit::kCommitted;
  if (copy.stage == Copy::kGone || (copy.landed != kNever && copy.other_queues.empty() && !may_recur)) return;
  // A direct put that is refused fails instead.
  if (copy.role == Role::kOriginal && !copy.travels && !copy.entry->delay) return;
  const Queue& queue = *copy.queue;
  const bool needs_copy =
      queue.may([](const Settings& settings) { return settings.streams && settings.must_duplicate; });
  copy.astray = copy.astray || may_refuse(queue, copy.letter()) ||
                (copy.travels && short_of_space_[1 - queue.node]) ||
                (needs_copy && may_refuse(*queue.stream_target, copy.letter())) ||
                std::ranges::any_of(copy.other_queues,
                                    [&](const Queue* other) { return may_refuse(*other, copy.letter()); });
  // With no dead-letter queue either, IBM MQ discards these. Other persistent reports are held.
  if (copy.astray && copy.role == Role::kExceptionReport) {
    for (int node = 0; node < world_.plan.nodes(); ++node) {
      const Queue& dead_letters = queues_[node * kNamedPlaces + static_cast<int>(Place::kDeadLetters)];
      copy.droppable = copy.droppable || may_refuse(dead_letters, copy.letter());
    }
  }
}

void Book::review_dangers() {
  for (Copy& copy : copies_) review_danger(copy);
}

void Book::begin_purge(Queue& queue) {
  queue.purging = true;
  purge_asked_ = world_.tick();
}

void Book::end_purge(Queue& queue, std::optional<bool> done) {
  queue.purging = false;
  if (done == false) return;
  for (Copy* copy : queue.copies) {
    if (!copy->may_be_on(queue) || is_pledged(*copy, purge_asked_)) continue;
    if (done && copy->free_since(0) < purge_asked_) {
      remove(*copy, "a command purged its queue");
    } else {
      doubt(*copy);
    }
  }
}

void Book::doom(Queue& queue) {
  queue.doomed = true;
  for (Copy* copy : queue.copies) {
    if (copy->may_be_on(queue)) doubt(*copy);
  }
}

void Book::at_rest(bool channels_empty) {
  for (size_t i = 0; i < unfinished_.size(); ++i) {
    Unit& unit = *unfinished_[i];
    if (unit.state == Unit::kBackingOut) conclude(unit, false);
    unit.ended = std::min(unit.ended, world_.tick());
  }
  unfinished_.clear();
  if (!channels_empty) return;
  std::erase_if(travelling_, [&](Copy* copy) {
    if (copy->stage != Copy::kDue || copy->put_unit->state != Unit::kCommitted ||
        (copy->entry->delay && copy->entry->delay->waits))
      return copy->stage == Copy::kGone;
    copy->landed = std::min(copy->landed, world_.tick());
    copy->placed_before = std::min(copy->placed_before, copy->landed);
    return true;
  });
}

void Book::node_lost(int node) {
  for (Unit* unit : unfinished_) {
    if (unit->node == node) unit->counts_backout = false;
  }
  for (Copy& copy : copies_) {
    if (copy.stage == Copy::kGone) continue;
    const bool is_here = copy.queue->node == node;
    if (copy.letter().persistent) {
      // An unanswered backout may or may not have been counted.
      if (is_here && copy.got_unit != nullptr) copy.got_unit->counts_backout = false;
    } else if (is_here && copy.stage == Copy::kDue && copy.other_queues.empty() &&
               (copy.seen || !copy.travels)) {
      remove(copy, "it is not persistent, and its queue manager restarted");
    } else if (copy.stage == Copy::kDue && copy.put_unit->node == node &&
               copy.put_unit->is_prepared_since(kNever)) {
      remove(copy, "it is not persistent, and its branch was in doubt at a restart");
    } else {
      doubt(copy);
    }
  }
}

bool Book::excused(const Copy& copy) const {
  return copy.optional || copy.unheard || (copy.astray && copy.droppable) ||
         world_.now_ms() >= copy.lives_until_ms || may_be_unpublished(copy);
}

void Book::call_in_reports(const Copy& original, Role role) {
  for (Copy* report : carve(*original.entry, role, -1, original.range)) {
    if (report->stage == Copy::kDormant && report->letter().persistent) wake(*report);
  }
}

std::optional<Violation> Book::reckon(bool final) {
  // A unit of work that is still in doubt left none of its puts. If it left none of its gets, it committed.
  for (const Copy& copy : copies_) {
    if (copy.stage != Copy::kDue || copy.got_unit == nullptr || copy.got_unit == copy.put_unit ||
        excused(copy))
      continue;
    if (!final) return Violation{};
    conclude(*copy.got_unit, true);
  }
  for (size_t i = 0; i < copies_.size(); ++i) {
    const Copy& copy = copies_[i];
    if (copy.role != Role::kOriginal || copy.put_unit->state != Unit::kCommitted) continue;
    if (copy.arrived) {
      call_in_reports(copy, Role::kArrivalReport);
      call_in_reports(copy, Role::kStreamCopy);
    }
    if (copy.stage == Copy::kDue && copy.got_unit == nullptr && !copy.optional && !copy.unheard &&
        !copy.astray && copy.queue->place != Place::kDeadLetters && excused(copy)) {
      call_in_reports(copy, Role::kExpiryReport);
    }
  }
  std::map<const Queue*, std::set<std::tuple<const Entry*, Role, int>>> unheard;
  for (const Copy& copy : copies_) {
    if (copy.stage != Copy::kDue || copy.put_unit->state != Unit::kCommitted || copy.got_unit != nullptr)
      continue;
    if (!excused(copy)) {
      return Violation{fmt::format("a {}persistent {} was lost", copy.letter().persistent ? "" : "non-",
                                   describe(copy.role)),
                       copy.describe()};
    }
    Copy heard = copy;
    heard.unheard = false;
    if (excused(heard) || copy.astray || !copy.other_queues.empty()) continue;
    auto& lost = unheard[copy.queue];
    lost.emplace(copy.entry, copy.role, copy.subscription);
    if (std::cmp_greater(lost.size(), copy.queue->unheard_gets))
      return Violation{"more messages went than there were gets without an answer", copy.describe()};
  }
  return std::nullopt;
}

}  // namespace tenace::sim::mqi
