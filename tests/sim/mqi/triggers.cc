#include "sim/mqi/triggers.h"

#include <cstring>

#include "base/text.h"

namespace tenace::sim::mqi {
namespace {

template <typename Test>
int count_originals(const std::vector<const Entry*>& entries, Test test) {
  int count = 0;
  for (const Entry* entry : entries) {
    for (const Copy* copy : entry->copies) count += copy->role == Role::kOriginal && test(*copy) ? 1 : 0;
  }
  return count;
}

}  // namespace

void Triggers::monitor_asked(int node) {
  Watch& watch = watches_[node];
  ++watch.monitor_opens;
  watch.unread_since = world_.tick();
}

void Triggers::on_put(const Entry& entry, const Queue& queue) {
  std::vector<const Entry*>& entries = watches_[queue.node].entries;
  if (queue.place == Place::kTriggered && std::ranges::count(entries, &entry) == 0) entries.push_back(&entry);
}

void Triggers::on_trigger_message(int node, const Message& message) {
  Watch& watch = watches_[node];
  const Queue& queue = book_.queue(node, Place::kTriggered);
  MQTM trigger{};
  std::memcpy(&trigger, message.body().data(), std::min(sizeof trigger, message.body().size()));
  if (bytes_of(message.md().Format) != MQFMT_TRIGGER || message.md().Persistence != MQPER_NOT_PERSISTENT ||
      field_text(trigger.QName) != queue.name || field_text(trigger.ProcessName) != "PROGRAM") {
    world_.object("a trigger message is malformed");
  }
  ++watch.messages;
  ++watch.messages_in_this_life;
  watch.last_message = world_.tick();
  if (watch.entries.empty()) world_.object("a queue triggered that never had a message");
  // Nothing turns triggering on again.
  if (queue.trigger_type == MQTT_DEPTH && watch.messages > 1)
    world_.object("TRIGTYPE(DEPTH) triggered twice");
  if (queue.trigger_type != MQTT_EVERY) return;
  const int arrivals = count_originals(watch.entries, [](const Copy& copy) {
    const Unit::State state = copy.put_unit->state;
    return state == Unit::kCommitting || state == Unit::kUnknown || state == Unit::kCommitted;
  });
  if (watch.messages > arrivals + watch.monitor_opens)
    world_.object("TRIGTYPE(EVERY) triggered more often than messages came");
}

void Triggers::begin_input(const Queue& queue) {
  if (queue.place == Place::kTriggered) ++watches_[queue.node].inputs;
}

void Triggers::end_input(const Queue& queue, Tick asked, bool unsettled) {
  if (queue.place != Place::kTriggered) return;
  Watch& watch = watches_[queue.node];
  --watch.inputs;
  if (asked == 0) return;
  watch.unread_since = std::max(watch.unread_since, asked);
  // IBM does not say whether a message counts that was got in a unit of work which is still open.
  watch.unsure = unsettled || count_originals(watch.entries, [&](const Copy& copy) {
                                return (copy.got_unit != nullptr && copy.got_unit->ended > asked) ||
                                       copy.released_since(asked);
                              }) > 0;
}

void Triggers::excuse(int node) { watches_[node].excused = true; }

void Triggers::node_lost(int node) {
  Watch& watch = watches_[node];
  watch.monitored_since = kNever;
  watch.messages_in_this_life = 0;
  watch.unsure = false;
  watch.excused = book_.short_of_space(node);
}

void Triggers::at_rest(int node) {
  const Watch& watch = watches_[node];
  const Queue& queue = book_.queue(node, Place::kTriggered);
  if (watch.monitored_since == kNever || watch.excused) return;
  if (queue.trigger_type == MQTT_EVERY) {
    const int owed = count_originals(watch.entries, [&](const Copy& copy) {
      // It may have expired while it was delayed, or been purged before its trigger message was made.
      const bool may_be_missed = (copy.entry->delay && copy.least_life != MQEI_UNLIMITED) || copy.optional ||
                                 (copy.stage == Copy::kGone && !copy.seen);
      return !may_be_missed && copy.put > watch.monitored_since && !copy.travels && copy.landed != kNever &&
             copy.put_unit->state == Unit::kCommitted && copy.got_unit != copy.put_unit;
    });
    if (watch.messages_in_this_life < owed)
      world_.object("TRIGTYPE(EVERY) left out a message", queue.describe());
  }
  if (queue.trigger_type != MQTT_FIRST || watch.inputs > 0 || watch.unsure ||
      watch.last_message > watch.unread_since)
    return;
  // The trigger message waits for the end of the unit of work that caused it, and a channel's are not known.
  const auto delays = [](const Copy& copy) {
    return copy.put_unit->state == Unit::kOpen ||
           (copy.travels && copy.stage == Copy::kDue && copy.landed == kNever);
  };
  const auto waits = [&](const Copy& copy) {
    return copy.queue == &queue && copy.free_since(world_.now_ms()) != kNever;
  };
  if (count_originals(watch.entries, delays) == 0 && count_originals(watch.entries, waits) > 0)
    world_.object("a message waits on a queue with TRIGTYPE(FIRST), and nothing was triggered",
                  queue.describe());
}

}  // namespace tenace::sim::mqi
