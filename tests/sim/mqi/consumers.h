#pragma once

#include <deque>
#include <list>
#include <map>
#include <optional>

#include "sim/mqi/book.h"

namespace tenace::sim::mqi {

// A get that says `holds` keeps a longer message hidden until it is released.
inline constexpr size_t kHoldAboveBytes = 60;

// The model of gets and browses: what each may return, and what it may not pass over or wait beside.
class Consumers {
 public:
  // Where a handle that reads in logical order is.
  struct Position {
    uint32_t serial;
    uint32_t offset;
    bool operator==(const Position&) const = default;
  };

  // A handle.
  struct Reader {
    Queue* queue = nullptr;
    int selector = 0;
    bool cooperates = false;
    bool closing = false;

    const Copy* cursor = nullptr;
    Tick cursor_set = 0;
    Copy* locked = nullptr;
    Tick locked_since = kNever;  // kNever while a call that may unlock is under way.
    std::map<const Copy*, Tick> marked;
    std::optional<Position> next;
    std::optional<Position> next_before_unit;
    const Unit* moved_in = nullptr;
  };

  struct Get {
    Reader* reader = nullptr;
    int32_t options = 0;
    int32_t wait_ms = 0;
    uint32_t serial = 0;  // The MsgId and CorrelId to match; 0 for any.
    int tag = 0;
    std::optional<size_t> buffer;
    uint32_t credit = 1;
    bool holds = false;
    bool through_door = false;  // Which holds a long message until its reply has gone.
    Unit* held_in = nullptr;    // Once its reply says that it is held.
    Unit* unit = nullptr;       // The connection's, if the options can use it.

    Tick asked = 0;
    int64_t asked_ms = 0;
    int64_t ends_by_ms = INT64_MAX;
    bool may_be_inhibited = false;
    bool may_lack_space = false;  // For a report.
    bool cancelled = false;
    bool left_message = false;  // Its answer shows a message that it has not taken.
    bool abandoned = false;

    bool has(int32_t option) const { return (options & option) != 0; }
    bool takes() const {
      return credit > 0 &&
             !has(MQGMO_BROWSE_FIRST | MQGMO_BROWSE_NEXT | MQGMO_BROWSE_MSG_UNDER_CURSOR | MQGMO_UNLOCK);
    }
  };

  Consumers(World& world, Book& book) : world_(world), book_(book) {}

  Reader& open(Queue& queue, int selector = 0, bool cooperates = false);
  void begin_close(Reader& reader);
  void end_close(Reader& reader);
  // The application has gone.
  void abandon(Reader& reader);

  Get& ask(Get get);
  // With `more`, the get goes on.
  void answer(Get& get, const GetReply& reply, bool more = false);
  void abandon(Get& get) { get.abandoned = true; }
  bool is_under_way(const Queue& queue) const;

  void review();
  // The queue manager has dealt with all that the applications which have gone had asked of it.
  void bury(int node);
  // Nothing is under way, so each get is one that waits, and rightly.
  void at_rest();

 private:
  enum class Match : uint8_t { kNo, kMaybe, kYes };
  struct SharedMark {
    const Reader* by;
    Tick asked;
    Tick answered;
    int64_t holds_until_ms;
    int64_t lapsed_after_ms;
  };

  void on_failure(Get& get, const Outcome& outcome);
  void on_message(Get& get, const Message& message, Reason warning);
  std::vector<Copy*> identify(const Get& get, const Sighting& sighting, Entry& entry);
  Status check_exists(const Get& get, Copy& copy, const Sighting& sighting);
  Status check_cause(Copy& report);
  Status check_free(const Get& get, Copy& copy);
  Status check_life(const Get& get, Copy& copy, const MQMD& md);
  Status check_choice(const Get& get, const Copy& first, Range range);
  void note_presence(const Get& get, Copy& copy);
  void take(Get& get, const std::vector<Copy*>& copies);
  void browse(const Get& get, Copy& copy);
  void unlock(Reader& reader);

  static Match matches(const Get& get, const Copy& copy);
  static std::optional<Position> position(const Reader& reader);
  // Whether the get could have returned it at every moment since `since`.
  bool was_there(const Get& get, const Copy& copy, Tick since, int64_t since_ms, bool at_rest);
  bool is_held(const Get& get, const Copy& copy, Tick since, bool at_rest) const;
  template <typename Test>
  bool is_whole(const Copy& member, bool whole_group, Test test);
  const Copy* find_passed_over(const Get& get, const Copy* chosen, bool at_rest);
  bool rival_may_have(const Get& get, const Copy& copy) const;
  bool is_under_way_unheard(const Queue& queue) const;

  World& world_;
  Book& book_;
  std::deque<Reader> readers_;
  std::vector<Reader*> locking_;
  std::vector<Reader*> abandoned_;
  std::list<Get> gets_;
  std::map<const Copy*, SharedMark> shared_marks_;
};

}  // namespace tenace::sim::mqi
