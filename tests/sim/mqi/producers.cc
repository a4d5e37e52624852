#include "sim/mqi/producers.h"

#include <iterator>

#include "base/reason.h"

namespace tenace::sim::mqi {
namespace {

// An Expiry is rounded to tenths of a second each time that it is read.
constexpr int64_t kRoundingMs = 200;

// No limit is the longest life of all.
bool is_shorter(int32_t life, int32_t other) {
  return static_cast<uint32_t>(life) < static_cast<uint32_t>(other);
}

bool wants(const Subscription& subscription, int node, const Letter& letter) {
  return subscription.node == node && subscription.state != Subscription::kEnded &&
         kSelectors[subscription.selector].accepts(letter) &&
         pattern_covers(subscription.pattern, kTopics[letter.topic]);
}

bool is_refusal(Reason reason) {
  constexpr Reason kRefusals[] = {MQRC_PUT_INHIBITED,       MQRC_Q_FULL,
                                  MQRC_MSG_TOO_BIG_FOR_Q,   MQRC_Q_SPACE_NOT_AVAILABLE,
                                  MQRC_UNKNOWN_OBJECT_NAME, MQRC_UNKNOWN_ALIAS_BASE_Q,
                                  MQRC_PUBLICATION_FAILURE, MQRC_PUT_NOT_RETAINED};
  return std::ranges::count(kRefusals, reason) > 0;
}

bool ends_within_delay(int32_t life, const Letter& letter) {
  return life != MQEI_UNLIMITED && life * 100LL < letter.delay_ms;
}

bool is_waiting(const Producers::Put& put) { return put.entry->delay && put.entry->delay->waits; }

bool crosses_a_channel(const Producers::Put& put) {
  return put.queue != nullptr && std::ranges::any_of(put.entry->copies, [](const Copy* copy) {
           return copy->travels && !is_report(copy->role);
         });
}

std::vector<Copy*> copies_of(const Producers::Replay& replay) {
  std::vector<Copy*> copies;
  for (Entry* entry : replay.unit->entries) {
    std::ranges::copy_if(entry->copies, std::back_inserter(copies),
                         [&](const Copy* copy) { return copy->put == replay.asked; });
  }
  return copies;
}

// The queue manager has had the put by now.
void note_sent(Producers::Put& put, World& world) {
  std::optional<Delay>& delay = put.entry->delay;
  if (!delay || delay->sent != kNever) return;
  delay->sent = world.tick();
  delay->latest_ms = world.now_ms() + put.entry->letter.delay_ms;
}

}  // namespace

Producers::Put& Producers::ask(Put asked) {
  Put& put = puts_.emplace_back(asked);
  put.asked = world_.tick();
  put.asked_ms = world_.now_ms();
  put.own_unit = put.unit == nullptr;
  if (put.own_unit) put.unit = &book_.begin(put.node, Unit::kCommitting);
  put.must_fail = put.queue != nullptr && put.queue->node == put.node;
  if (const Letter& letter = put.entry->letter; letter.delay_ms > 0) {
    put.entry->delay = {put.asked_ms + letter.delay_ms};
    put.is_early = true;
    put.life_at_send = letter.expiry;
    next_due_ms_ = std::min(next_due_ms_, put.entry->delay->earliest_ms);
  }
  foresee(put);
  if (put.retain && !put.is_early) retain(put);
  return put;
}

void Producers::foresee(Put& put) {
  if (!put.answered) foresee_refusal(put);
  if (put.is_early) return;
  if (is_waiting(put) && book_.short_of_space(put.node)) put.entry->delay->may_stall = true;
  if (put.queue == nullptr) return foresee_publications(put);
  foresee_original(put);
  foresee_stream_copy(put);
  foresee_reports(put);
}

void Producers::foresee_refusal(Put& put) {
  const Letter& letter = put.entry->letter;
  put.may_fail = put.may_fail || book_.short_of_space(put.node);
  if (put.queue == nullptr || put.queue->node != put.node) return;
  for (const Settings& settings : put.queue->versions)
    put.life_at_send = std::min(put.life_at_send, settings.expiry_cap, is_shorter);
  put.may_fail = put.may_fail || book_.may_refuse(*put.queue, letter);
  put.must_fail = put.must_fail && put.queue->surely([&](const Settings& settings) {
    return !settings.exists || settings.put_inhibited || ends_within_delay(settings.expiry_cap, letter) ||
           (!letter.divisible && std::cmp_greater(put.range.end - put.range.begin, settings.max_length));
  });
}

std::vector<Copy*> Producers::expect(Put& put, Role role, int subscription, Queue& queue, bool make) {
  std::vector<Copy*> found;
  for (Copy* copy : put.entry->copies) {
    if (copy->put == put.asked && copy->role == role && copy->subscription == subscription)
      found.push_back(copy);
  }
  if (!found.empty() || !make) return found;
  const int origin = put.queue != nullptr && role != Role::kOriginal ? put.queue->node : put.node;
  Copy copy{
      .entry = put.entry, .role = role, .subscription = subscription, .range = put.range, .put = put.asked};
  copy.queue = &queue;
  copy.placed_after = put.entry->delay ? world_.tick() : put.asked;
  // An expiry or exception report can come from either end of the channel.
  copy.travels = queue.node != origin || (role >= Role::kExpiryReport && queue.node != put.node);
  const bool needs_arrival = role == Role::kStreamCopy || role == Role::kArrivalReport;
  if (role >= Role::kDeliveryReport || origin != put.node || (needs_arrival && put.entry->delay)) {
    copy.stage = Copy::kDormant;
  } else {
    copy.put_unit = put.unit;
  }
  // A fast channel may lose what is not persistent.
  copy.optional = put.reviewed || (copy.travels && !put.entry->letter.persistent);
  Copy& added = book_.add_copy(std::move(copy));
  book_.review_danger(added);
  return {&added};
}

void Producers::limit_life(const Put& put, Copy& copy, int32_t expiry) {
  bool first = !put.reviewed;
  for (const Settings& settings : copy.queue->versions) {
    const int32_t life = is_shorter(settings.expiry_cap, expiry) ? settings.expiry_cap : expiry;
    if (first || is_shorter(life, copy.least_life)) copy.least_life = life;
    if (first || is_shorter(copy.most_life, life)) copy.most_life = life;
    first = false;
  }
  // It may be dead-lettered without ever meeting its queue's cap.
  const bool was_delayed = put.entry->delay && copy.role == Role::kOriginal;
  if (copy.travels || was_delayed) copy.most_life = expiry;
  if (was_delayed) copy.least_life = std::min(copy.least_life, put.life_at_send, is_shorter);
  if (copy.least_life != MQEI_UNLIMITED)
    copy.lives_until_ms = put.asked_ms + copy.least_life * 100LL - kRoundingMs;
}

void Producers::foresee_original(Put& put) {
  const Letter& letter = put.entry->letter;
  for (Copy* copy : expect(put, Role::kOriginal, -1, *put.queue)) {
    if (copy->queue == put.queue) limit_life(put, *copy, letter.expiry);
    copy->droppable = (letter.report & MQRO_DISCARD_MSG) != 0;
    if (is_waiting(put) && copy->astray) put.entry->delay->may_stall = true;
  }
}

void Producers::foresee_stream_copy(Put& put) {
  const Queue& source = *put.queue;
  if (source.stream_target == nullptr) return;
  const auto streams = [](const Settings& settings) { return settings.streams; };
  const auto insists = [](const Settings& settings) { return settings.streams && settings.must_duplicate; };
  for (Copy* copy : expect(put, Role::kStreamCopy, -1, *source.stream_target, source.may(streams))) {
    if (!source.surely(streams)) book_.doubt(*copy);
    if (copy->queue == source.stream_target) limit_life(put, *copy, MQEI_UNLIMITED);
    const bool may_be_discarded = copy->travels && (put.entry->letter.report & MQRO_DISCARD_MSG) != 0;
    copy->droppable = copy->droppable || !source.surely(insists) || may_be_discarded;
    if (source.may(insists) && !copy->travels && copy->astray && source.node == put.node) put.may_fail = true;
  }
}

bool Producers::has_nowhere_to_go(const Copy& copy) {
  return copy.astray && !copy.travels &&
         book_.may_refuse(book_.queue(copy.queue->node, Place::kDeadLetters), copy.letter());
}

void Producers::foresee_reports(Put& put) {
  const Letter& letter = put.entry->letter;
  constexpr std::pair<int32_t, Role> kOptions[] = {{MQRO_COA, Role::kArrivalReport},
                                                   {MQRO_COD, Role::kDeliveryReport},
                                                   {MQRO_EXPIRATION, Role::kExpiryReport},
                                                   {MQRO_EXCEPTION, Role::kExceptionReport}};
  for (const auto& [option, role] : kOptions) {
    if ((letter.report & option) == 0) continue;
    for (Copy* copy : expect(put, role, -1, book_.queue(letter.reply_node, Place::kReplies))) {
      copy->droppable = copy->droppable || !letter.persistent;
    }
  }
}

void Producers::foresee_publications(Put& put) {
  const Letter& letter = put.entry->letter;
  const auto takes = [&](const Subscription& subscription) {
    return !subscription.on_request && subscription.level <= letter.level &&
           wants(subscription, put.node, letter);
  };
  // Only the highest level among the matches gets it.
  int32_t surely_highest = 0;
  int32_t maybe_highest = 0;
  for (const Subscription& subscription : book_.subscriptions()) {
    if (!takes(subscription)) continue;
    maybe_highest = std::max(maybe_highest, subscription.level);
    if (subscription.state == Subscription::kLive)
      surely_highest = std::max(surely_highest, subscription.level);
  }
  for (Subscription& subscription : book_.subscriptions()) {
    if (!takes(subscription)) continue;
    for (Copy* copy : expect(put, Role::kPublication, subscription.id, *subscription.destinations.front(),
                             subscription.level >= surely_highest)) {
      if (subscription.state != Subscription::kLive || subscription.level < maybe_highest) book_.doubt(*copy);
      for (Queue* destination : subscription.destinations) book_.add_place(*copy, *destination);
      copy->least_life = copy->most_life = letter.expiry;
      if (letter.expiry != MQEI_UNLIMITED)
        copy->lives_until_ms = put.asked_ms + letter.expiry * 100LL - kRoundingMs;
      // The default topic has PMSGDLV(ALLDUR) and NPMSGDLV(ALLAVAIL).
      copy->droppable = !letter.persistent || !subscription.durable;
      if (!copy->droppable && (has_nowhere_to_go(*copy) || (copy->astray && !copy->other_queues.empty())))
        (is_waiting(put) ? put.entry->delay->may_stall : put.may_fail) = true;
    }
  }
  if (is_waiting(put) && put.entry->delay->may_stall) foresee_failed_publication(put);
}

void Producers::foresee_failed_publication(Put& put) {
  for (Copy* copy : put.entry->copies) copy->astray = copy->astray || copy->role == Role::kPublication;
}

void Producers::land(Entry& entry, Tick put) {
  for (Copy* copy : entry.copies) {
    if (copy->put != put || copy->stage != Copy::kDue || copy->travels) continue;
    copy->landed = std::min(copy->landed, world_.tick());
    copy->placed_before = std::min(copy->placed_before, copy->landed);
    if (copy->most_life != MQEI_UNLIMITED)
      copy->dead_after_ms =
          std::min<int64_t>(copy->dead_after_ms, world_.now_ms() + copy->most_life * 100LL + kRoundingMs);
  }
}

void Producers::answer(Put& put, const Outcome& outcome) {
  const std::string what =
      outcome.completion == MQCC_OK ? "" : fmt::format("#{}: {}", put.entry->letter.serial, outcome.text);
  const Letter& letter = put.entry->letter;
  const bool is_excused = outcome.reason == MQRC_EXPIRY_ERROR ? ends_within_delay(put.life_at_send, letter)
                                                              : put.may_fail && is_refusal(outcome.reason);
  // A leader that has just been deposed refuses a put, in the turn in which it ends.
  const bool is_deposed =
      outcome.reason == MQRC_CONNECTION_BROKEN && outcome.text.ends_with("the active one");
  if (outcome.completion != MQCC_OK && !(outcome.failed() && (is_excused || is_deposed)))
    world_.object("a put gave " + describe_reason(outcome.reason), what);
  if (!outcome.failed() && (put.must_fail || ends_within_delay(letter.expiry, letter)))
    world_.object("a put succeeded that its queue should refuse");
  if (outcome.failed()) {
    for (Copy* copy : put.entry->copies) {
      if (copy->put != put.asked && copy->role != Role::kRetainedPublication) continue;
      if (copy->seen) world_.object("a put failed, yet its message was got", copy->describe());
      book_.remove(*copy, "its put failed");
    }
    std::erase_if(retained_, [&](const Retained& retained) { return retained.entry == put.entry; });
  }
  note_sent(put, world_);
  if (!is_waiting(put)) land(*put.entry, put.asked);
  if (put.own_unit) book_.answered(*put.unit, !outcome.failed());
  put.answered = true;
  const bool arrives_later = !outcome.failed() && (is_waiting(put) || crosses_a_channel(put));
  if (!arrives_later) puts_.remove_if([&](const Put& other) { return &other == &put; });
}

void Producers::abandon(Put& put) {
  put.abandoned = true;
  if (put.own_unit) book_.abandon(*put.unit);
}

void Producers::review() {
  book_.review_dangers();
  for (Put& put : puts_) {
    put.reviewed = true;
    if (!put.answered || is_waiting(put) || put.queue->node != put.node) {
      foresee(put);
      continue;
    }
    // Only its stream copy is still on its way.
    for (Copy* copy : expect(put, Role::kStreamCopy, -1, *put.queue->stream_target, false)) {
      if (copy->queue == put.queue->stream_target) limit_life(put, *copy, MQEI_UNLIMITED);
    }
  }
  for (Replay& replay : replays_) {
    const Subscription& subscription = *replay.subscription;
    for (Queue* destination : subscription.destinations) {
      replay.may_fail = replay.may_fail || book_.may_refuse(*destination, {.data = data_for(0, 4096)});
      for (Copy* copy : copies_of(replay)) book_.add_place(*copy, *destination);
    }
    replay.may_fail = replay.may_fail || book_.short_of_space(subscription.node);
  }
}

void Producers::retain(const Put& put) {
  // A delayed one replaces its forerunner when it is delivered, and not when it is sent.
  put.entry->publishing_unit = put.entry->delay ? &book_.begin(put.node, Unit::kCommitting) : put.unit;
  const int topic = put.entry->letter.topic;
  const bool being_cleared = clearing_ && clearing_->node == put.node && clearing_->topic == topic;
  const Retained& retained =
      retained_.emplace_back(Retained{put.entry, put.node, world_.tick(), being_cleared});
  for (Replay& replay : replays_) {
    if (replay.subscription->node != put.node) continue;
    offer(replay, retained, false);
    if (!wants(*replay.subscription, put.node, put.entry->letter)) replay.certain[topic] = false;
    for (Copy* copy : copies_of(replay)) {
      if (copy->letter().topic == topic) book_.doubt(*copy);
    }
  }
}

void Producers::forget_replaced() {
  const std::vector<Retained> all = retained_;
  std::erase_if(retained_, [&](const Retained& old) {
    const Unit& unit = *old.entry->publishing_unit;
    return unit.state == Unit::kBackedOut || std::ranges::any_of(all, [&](const Retained& later) {
             const Unit& later_unit = *later.entry->publishing_unit;
             return later.node == old.node && later.entry->letter.topic == old.entry->letter.topic &&
                    later.asked > unit.ended && later_unit.state == Unit::kCommitted &&
                    later_unit.ended != kNever;
           });
  });
}

void Producers::offer(Replay& replay, const Retained& retained, bool certain) {
  const Subscription& subscription = *replay.subscription;
  const Letter& letter = retained.entry->letter;
  if (subscription.level > 1 || !wants(subscription, retained.node, letter)) return;
  replay.possible[letter.topic] = true;
  Copy copy{.entry = retained.entry, .role = Role::kRetainedPublication, .subscription = subscription.id};
  copy.range = {0, letter.end()};
  copy.put = replay.asked;
  copy.put_unit = replay.unit;
  copy.queue = subscription.destinations.front();
  copy.travels = copy.queue->node != subscription.node;
  copy.optional = !certain || (copy.travels && !letter.persistent);
  copy.droppable = true;
  copy.ordered = false;
  Copy& added = book_.add_copy(std::move(copy));
  for (Queue* destination : subscription.destinations) book_.add_place(added, *destination);
  book_.review_danger(added);
}

Producers::Replay& Producers::ask_retained(Subscription& subscription) {
  forget_replaced();
  Replay& replay = replays_.emplace_back(
      Replay{&subscription, &book_.begin(subscription.node, Unit::kCommitting), world_.tick()});
  for (int topic = 0; topic < static_cast<int>(kTopics.size()); ++topic) {
    std::vector<const Retained*> candidates;
    bool one_is_there = false;
    bool all_wanted = subscription.level <= 1;
    for (const Retained& retained : retained_) {
      if (retained.node != subscription.node || retained.entry->letter.topic != topic) continue;
      const Unit& unit = *retained.entry->publishing_unit;
      candidates.push_back(&retained);
      one_is_there =
          one_is_there || (unit.state == Unit::kCommitted && unit.ended != kNever && !retained.maybe_gone);
      all_wanted = all_wanted && wants(subscription, retained.node, retained.entry->letter);
    }
    replay.certain[topic] = one_is_there && all_wanted;
    for (const Retained* retained : candidates)
      offer(replay, *retained, replay.certain[topic] && candidates.size() == 1);
  }
  review();
  return replay;
}

void Producers::answer(Replay& replay, bool succeeded, std::optional<int32_t> count) {
  if (count > std::ranges::count(replay.possible, true))
    world_.object("a topic has more than one retained publication", replay.subscription->name());
  if (count && *count < std::ranges::count(replay.certain, true) && !replay.may_fail)
    world_.object("a topic's retained publication is missing", replay.subscription->name());
  for (Entry* entry : replay.unit->entries) {
    land(*entry, replay.asked);
    for (Copy* copy : entry->copies) {
      if (copy->put == replay.asked && (!succeeded || replay.may_fail)) book_.doubt(*copy);
    }
  }
  book_.answered(*replay.unit, true);
  replays_.remove_if([&](const Replay& other) { return &other == &replay; });
}

void Producers::abandon(Replay& replay) {
  replay.abandoned = true;
  for (Copy* copy : copies_of(replay)) book_.doubt(*copy);
}

void Producers::doubt_topic(int node, int topic) {
  for (Retained& retained : retained_) {
    if (retained.node != node || retained.entry->letter.topic != topic) continue;
    retained.maybe_gone = true;
    for (Replay& replay : replays_) {
      replay.certain[topic] = false;
      for (Copy* copy : retained.entry->copies) {
        if (copy->put == replay.asked) book_.doubt(*copy);
      }
    }
  }
}

size_t Producers::topics_retained(int node) const {
  std::bitset<kTopics.size()> topics;
  for (const Retained& retained : retained_) {
    if (retained.node == node) topics.set(retained.entry->letter.topic);
  }
  return topics.count();
}

void Producers::begin_clear(int node, int topic) {
  clearing_ = {node, topic, world_.tick()};
  doubt_topic(node, topic);
}

void Producers::end_clear(std::optional<bool> done) {
  const Clearing clearing = *std::exchange(clearing_, std::nullopt);
  if (done != true) return;
  std::erase_if(retained_, [&](const Retained& retained) {
    return retained.node == clearing.node && retained.entry->letter.topic == clearing.topic &&
           retained.entry->publishing_unit->ended < clearing.asked;
  });
}

void Producers::notice_time() {
  if (world_.now_ms() < next_due_ms_) return;
  next_due_ms_ = INT64_MAX;
  for (Put& put : puts_) {
    if (!put.is_early || put.unit->state == Unit::kBackedOut) continue;
    if (const int64_t due_ms = put.entry->delay->earliest_ms; due_ms > world_.now_ms()) {
      next_due_ms_ = std::min(next_due_ms_, due_ms);
      continue;
    }
    put.is_early = put.reviewed = false;
    foresee(put);
    if (put.retain) retain(put);
  }
}

bool Producers::has_delays() const { return std::ranges::any_of(puts_, is_waiting); }

void Producers::release_delays(int node, bool none_waits) {
  puts_.remove_if([&](Put& put) {
    if (put.node != node || !is_waiting(put)) return false;
    note_sent(put, world_);
    Delay& delay = *put.entry->delay;
    const Unit::State state = put.unit->state;
    const bool is_overdue = delay.latest_ms < world_.now_ms() && (!delay.may_stall || none_waits);
    if (state != Unit::kBackedOut && (!is_overdue || (state != Unit::kCommitted && state != Unit::kUnknown)))
      return false;
    delay.waits = false;
    put.answered = true;
    land(*put.entry, put.asked);
    // With nowhere to go, it may never have been published.
    Unit* publishing = put.entry->publishing_unit;
    if (publishing != nullptr &&
        (state == Unit::kBackedOut || (state == Unit::kCommitted && !delay.may_stall)))
      book_.answered(*publishing, state == Unit::kCommitted);
    return state == Unit::kBackedOut || !crosses_a_channel(put);
  });
}

void Producers::at_rest(bool channels_empty) {
  for (auto replay = replays_.begin(); replay != replays_.end();) {
    Replay& current = *replay++;
    if (current.abandoned) answer(current, false, std::nullopt);
  }
  puts_.remove_if([&](Put& put) {
    if (is_waiting(put)) return false;
    if (put.abandoned) land(*put.entry, put.asked);
    return (put.abandoned || put.answered) && channels_empty && put.unit->state != Unit::kOpen;
  });
}

void Producers::node_lost(int node) {
  const auto is_lost = [&](const Retained& retained) {
    return retained.node == node && !retained.entry->letter.persistent;
  };
  forget_replaced();
  // What it replaced may be gone with it.
  for (const Retained& retained : retained_) {
    if (is_lost(retained)) doubt_topic(node, retained.entry->letter.topic);
  }
  std::erase_if(retained_, is_lost);
  puts_.remove_if(
      [&](const Put& put) { return put.node == node && put.is_early && !put.entry->letter.persistent; });
}

}  // namespace tenace::sim::mqi
