#pragma once

#include <algorithm>
#include <array>
#include <deque>
#include <string>
#include <vector>

#include "sim/mqi/letters.h"
#include "sim/mqi/world.h"

// The heart of the model: every message that must, or may, be on a queue. It sees only calls and their
// answers. A call takes effect at some moment between the two, and one without an answer may not have at all.
// So the book records what is certain and since when, and settles the rest by what is seen later.
namespace tenace::sim::mqi {

struct Copy;

// The queues that each queue manager has.
enum class Place : uint8_t {
  kPlain,
  kStreaming,
  kTriggered,
  kSubscribed,
  kReplies,
  kCopies,
  kDeadLetters,
  kManaged
};
inline constexpr int kNamedPlaces = static_cast<int>(Place::kManaged);

inline constexpr int32_t kAmpleDepth = 100'000;
inline constexpr int32_t kAmpleLength = 4 << 20;

// What commands change about a queue.
struct Settings {
  bool exists = true;
  bool put_inhibited = false;
  bool get_inhibited = false;
  int32_t max_depth = kAmpleDepth;
  int32_t max_length = kAmpleLength;
  int32_t expiry_cap = MQEI_UNLIMITED;
  bool streams = false;
  bool must_duplicate = false;

  bool operator==(const Settings&) const = default;
};

struct Queue {
  int node = 0;
  Place place = Place::kManaged;
  std::string name;
  bool fifo = false;
  bool default_persistent = false;
  int32_t trigger_type = MQTT_NONE;
  Queue* stream_target = nullptr;
  std::vector<Settings> versions{1};  // Two while a command is under way: either may be in force.

  std::vector<Copy*> copies;  // All that may be here or come here, and some that have gone.
  bool purging = false;       // A command that empties it is under way.
  bool doomed = false;        // Its subscription is ending, and may take the messages along.
  bool moving = false;        // Its subscription may have gone elsewhere with the messages.
  Tick disturbed = 0;         // A get that gave nothing away may have hidden a message until then.
  Tick watcher_told = 0;
  int unheard_gets = 0;  // Messages that may have gone to applications which never heard.

  template <typename Test>
  bool may(Test test) const {
    return std::ranges::any_of(versions, test);
  }
  template <typename Test>
  bool surely(Test test) const {
    return std::ranges::all_of(versions, test);
  }
  std::string describe() const { return name + "@" + node_name(node); }
};

struct Entry;

struct Unit {
  enum State : uint8_t { kOpen, kCommitting, kBackingOut, kUnknown, kCommitted, kBackedOut };

  int node = 0;
  State state = kOpen;
  bool counts_backout = true;  // A crash need not.
  Tick ended = kNever;         // From then on all its effects show.
  Tick prepared = kNever;      // As an XA branch.
  std::vector<Entry*> entries;

  bool is_prepared_since(Tick tick) const { return state == kOpen && prepared < tick; }
};

// One message on one queue: a letter, a segment of it, or something that the queue manager makes of it.
struct Copy {
  enum Stage : uint8_t {
    kDormant,  // It comes into being when its original arrives, is got, expires or cannot be delivered.
    kDue,
    kGone,
  };

  Entry* entry = nullptr;
  Role role = Role::kOriginal;
  int subscription = -1;
  Range range;
  Tick put = 0;  // Which put it stems from.
  Stage stage = kDue;
  std::string_view fate;  // Once gone.
  Tick gone = kNever;

  Queue* queue = nullptr;
  std::vector<Queue*> other_queues;  // Where it may be instead.
  bool travels = false;              // Over a channel.
  Tick placed_after = 0;             // It took its place in the queue's order between these.
  Tick placed_before = kNever;
  Tick landed = kNever;  // Since when it has surely reached its queue, if its unit of work commits.

  Unit* put_unit = nullptr;
  Unit* got_unit = nullptr;
  Tick got = kNever;
  const Unit* released_by = nullptr;  // The last one to back out a get of it.
  Tick touched = 0;                   // When it was last unlocked, or some doubt about it arose.
  int least_backouts = 0;
  int most_backouts = 0;

  int32_t least_life = MQEI_UNLIMITED;  // Its Expiry, under the caps that may have applied.
  int32_t most_life = MQEI_UNLIMITED;
  int64_t lives_until_ms = INT64_MAX;
  int64_t dead_after_ms = INT64_MAX;

  bool optional = false;   // It may never have been made, or a command may have dropped it.
  bool astray = false;     // Its queue may have refused it.
  bool droppable = false;  // If so, it need not be on a dead-letter queue.
  bool unheard = false;    // It may have gone to an application that never heard.
  bool ordered = true;     // Whether its place in the order is known at all.
  bool seen = false;
  bool arrived = false;    // It was seen on the queue that it was meant for.
  std::string message_id;  // Of a retained publication, once seen: nothing else tells those apart.

  const Letter& letter() const;
  bool may_be_on(const Queue& where) const {
    return stage != kGone && (queue == &where || std::ranges::count(other_queues, &where) > 0);
  }
  // Since when it has surely been on its queue for anyone to get; kNever if that is not sure.
  Tick free_since(int64_t now_ms) const;
  bool released_since(Tick tick) const {
    const bool may_be_back =
        got_unit != nullptr && (got_unit->state == Unit::kBackingOut || got_unit->state == Unit::kUnknown);
    return touched > tick || may_be_back || (released_by != nullptr && released_by->ended > tick);
  }
  // Whether a get of the queue surely meets it first.
  bool precedes(const Copy& other) const;
  std::string describe() const;
};

// Of a letter that was put with a delivery delay.
struct Delay {
  int64_t earliest_ms = 0;  // It is due between these.
  int64_t latest_ms = INT64_MAX;
  Tick sent = kNever;
  bool waits = true;       // It may still be on the delay queue.
  bool may_stall = false;  // It may have had nowhere to go when it was due.
};

struct Entry {
  Letter letter;
  std::vector<Copy*> copies;
  Unit* publishing_unit = nullptr;
  std::optional<Delay> delay;
};

struct Subscription {
  enum State : uint8_t { kStarting, kLive, kEnding, kEnded };

  int id = 0;
  int node = 0;
  std::string_view pattern;
  int selector = 0;
  int32_t level = 1;
  bool durable = false;
  bool on_request = false;
  State state = kStarting;
  std::vector<Queue*> destinations;  // Two while a command changes it.
  bool busy = false;                 // A call or command about it is under way.
  bool held = false;                 // By an application.

  std::string name() const { return "S" + std::to_string(id); }
};

class Book {
 public:
  explicit Book(World& world);

  Queue& queue(int node, Place place) { return queues_[node * kNamedPlaces + static_cast<int>(place)]; }
  Queue& add_managed_queue(int node);
  std::deque<Queue>& queues() { return queues_; }
  std::deque<Subscription>& subscriptions() { return subscriptions_; }
  std::deque<Copy>& copies() { return copies_; }

  // Gives the letter its serial and data.
  Entry& add_letter(Letter letter, size_t size);
  uint32_t next_serial() const { return static_cast<uint32_t>(entries_.size()) + 1; }
  Entry* find(uint32_t serial) { return serial - 1 < entries_.size() ? &entries_[serial - 1] : nullptr; }
  Copy& add_copy(Copy copy);
  void add_place(Copy& copy, Queue& queue);
  // The letter's copies of this kind within `range`, in order. Those that reach beyond it are cut there.
  std::vector<Copy*> carve(Entry& entry, Role role, int subscription, Range range);
  void remove(Copy& copy, std::string_view fate);
  void doubt(Copy& copy);
  // A dormant copy is seen, so it exists.
  void wake(Copy& copy);

  // Units of work. A call outside syncpoint has one of its own.
  Unit& begin(int node, Unit::State state = Unit::kOpen);
  static void enlist(Unit& unit, Entry& entry);
  // What the unit is known to have done, perhaps before its application is.
  void conclude(Unit& unit, bool committed);
  void answered(Unit& unit, bool committed);
  // Its application has gone, and will hear no answer.
  void abandon(Unit& unit);

  void set_short_of_space(int node, bool is_short) { short_of_space_[node] = is_short; }
  bool short_of_space(int node) const { return short_of_space_[node]; }
  // Whether the queue may refuse this letter now.
  bool may_refuse(const Queue& queue, const Letter& letter) const;
  // After each change that could make a queue refuse what is on its way there.
  void review_dangers();
  void review_danger(Copy& copy) const;

  void begin_purge(Queue& queue);
  // With `done` unknown, the queue manager was lost first.
  void end_purge(Queue& queue, std::optional<bool> done);
  void doom(Queue& queue);

  // Nothing is under way. With `channels_empty`, nothing waits on a transmission queue either.
  void at_rest(bool channels_empty);
  void node_lost(int node);
  // Every queue has been emptied. The first message that is not accounted for, if any. Unless `final`, it
  // leaves open what a message that is yet to turn up could still decide.
  std::optional<Violation> reckon(bool final);

 private:
  Copy& cut(Copy& copy, uint32_t at);
  bool excused(const Copy& copy) const;
  void call_in_reports(const Copy& original, Role role);

  World& world_;
  std::deque<Queue> queues_;
  std::deque<Subscription> subscriptions_;
  std::deque<Entry> entries_;
  std::deque<Copy> copies_;
  std::deque<Unit> units_;
  std::vector<Unit*> unfinished_;  // Ended or ending, with no answer to say when.
  std::vector<Copy*> travelling_;
  Unit long_committed_{.state = Unit::kCommitted, .ended = 0};
  std::array<bool, 2> short_of_space_{};
  Tick purge_asked_ = 0;
};

}  // namespace tenace::sim::mqi
