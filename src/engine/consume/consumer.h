#pragma once

#include <list>
#include <memory>
#include <optional>
#include <vector>

#include "engine/consume/assembly.h"
#include "engine/consume/marks.h"
#include "engine/consume/waiters.h"
#include "engine/definitions/open_route.h"
#include "engine/timers/timers.h"
#include "engine/work/group_progress.h"
#include "message/selector/selector.h"

// The state of those who read. Consumers owns it, and says what it means for a program.

namespace tenace::core {

inline constexpr int32_t kInputOptions = MQOO_INPUT_AS_Q_DEF | MQOO_INPUT_SHARED | MQOO_INPUT_EXCLUSIVE;
inline constexpr int32_t kBrowseOptions =
    MQGMO_BROWSE_FIRST | MQGMO_BROWSE_NEXT | MQGMO_BROWSE_MSG_UNDER_CURSOR;
inline constexpr int32_t kCursorOptions = MQGMO_MSG_UNDER_CURSOR | MQGMO_BROWSE_MSG_UNDER_CURSOR;
inline constexpr int32_t kWholenessOptions =
    MQGMO_COMPLETE_MSG | MQGMO_ALL_MSGS_AVAILABLE | MQGMO_ALL_SEGMENTS_AVAILABLE;

// What a get matches, beside its handle's selector. Equal filters reject the same messages.
struct Filter {
  Id message_id{};
  Id correlation_id{};
  Id group{};
  std::optional<int32_t> sequence;
  std::optional<int32_t> offset;
  MessageNumber token = 0;
  int32_t options = 0;          // Those of the get that narrow its choice.
  uint64_t cursor_journey = 0;  // If it goes on from the browse cursor: see Cursor::journey.

  bool operator==(const Filter&) const = default;
  bool takes_any() const {
    return is_none(message_id) && is_none(correlation_id) && is_none(group) && !sequence && !offset &&
           token == 0 && options == 0 && cursor_journey == 0;
  }
};

// A search that can resume: in the next slice, at the next arrival, or in the handle's next get.
struct Scan {
  Scan(MessageList& list, const Filter& filter) : filter(filter), position(list) {}

  const Filter filter;
  ScanPosition position;
  // The selector's verdict on the message at which the search stopped.
  MessageNumber judged = 0;
  uint32_t judged_backouts = 0;
  bool is_selected = false;
  // How many puts of which unit of work it was offered.
  WorkId own_work = 0;
  size_t own_puts_offered = 0;
};

struct Cursor {
  uint64_t journey = 1;      // Rises when the cursor returns to the start. Within one, it only moves on.
  MessageNumber number = 0;  // Of the message that it is behind; 0 at the start.
  int priority = kMaxPriority;
  Bookmark bookmark;
  MessageRef under;  // The message last browsed.
};

// What the readers of one queue share.
struct Audience {
  Audience(Messages& messages, Timers& timers, std::function<void()> lapse_marks,
           std::function<void()> remind)
      : co_op_marks(messages), lapse(timers, std::move(lapse_marks)), reminder(timers, std::move(remind)) {}

  int32_t readers = 0;
  int32_t co_op_readers = 0;
  Waiters waiters;
  bool is_woken = false;
  Marks co_op_marks;
  std::multimap<int64_t, Slot> lapses;
  Wakeup lapse;
  Wakeup reminder;  // For watchers that were not told, in case those that were do not come.
};

// One handle that is open for input or browsing.
struct Reader {
  Queue& queue;
  Audience& audience;
  OpenRoute& route;
  WorkOwner& owner;
  const int32_t open_options;
  const MessageSelector selector;
  Marks marks;

  Cursor cursor;
  MessageRef locked;
  GroupProgress getting;
  GroupProgress browsing;
  std::optional<MQMD> saved_context;
  std::unique_ptr<Scan> scan;  // That of the last get, which the next may have in common.
  std::vector<std::shared_ptr<Consumer>> consumers;

  // Whether the owner's work has put to this queue, as far as its puts have been looked at.
  struct OwnPuts {
    WorkId work = 0;
    size_t checked = 0;
    bool any = false;
  } own_puts;
};

// One request for messages, from its start to its last answer: an MQGET, a read ahead, or a listener's wait.
struct Consumer : std::enable_shared_from_this<Consumer> {
  enum class State : uint8_t {
    kRunning,
    kWaiting,    // For a message.
    kSuspended,  // Its search goes on in a later turn.
    kReading,    // From the disk.
    kAnswering,  // It goes on when its reply has left.
    kEnded,
  };
  // A message that it is reading.
  struct Part {
    MessageRef message;
    bool taken = false;  // Hidden from others meanwhile.
  };

  Consumer(Reader& reader, GetRequest&& request, GetDone&& done)
      : reader(reader), request(std::move(request)), done(std::move(done)), credit(this->request.credit) {}

  bool has(int32_t options) const { return (request.options & options) != 0; }
  bool browses() const { return has(kBrowseOptions); }

  Reader& reader;  // Until it has ended.
  const GetRequest request;
  GetDone done;
  uint32_t credit;
  State state = State::kRunning;
  bool answers_directly = false;    // It runs from poll(), so its replies need not be queued.
  int64_t deadline_ms = INT64_MIN;  // When it stops waiting.
  std::optional<Wakeup> timeout;
  std::optional<Waiters::Place> waiting;

  Filter filter;
  std::unique_ptr<Scan> scan;

  std::vector<Part> parts;  // One message, or the segments of one.
  bool judging = false;     // It reads only for the selector.
  size_t parts_read = 0;
  std::optional<Result<Message>> just_read;
  std::unique_ptr<Assembly> assembly;
};

}  // namespace tenace::core
