#include "mqi/connection/shared_socket.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstring>
#include <ctime>
#include <utility>

#include "base/uncancellable.h"
#include "net/deadline.h"
#include "wire/flows.h"

namespace tenace {
namespace {

constexpr size_t kSharedInputBytes = size_t{128} << 10;
constexpr int64_t kFarewellMs = 30'000;
constexpr int64_t kStragglerMs = 100;
constexpr int64_t kLongestSleepMs = 1000;
constexpr std::chrono::milliseconds kDrainInterval{2};
static_assert(kSharedInputBytes >= 2 * size_t{kMaxSegmentBytes});

// Runs when the scope ends, as it also does when the thread is cancelled.
template <typename Action>
class AtScopeEnd {
 public:
  explicit AtScopeEnd(Action action) : action_(std::move(action)) {}
  AtScopeEnd(const AtScopeEnd&) = delete;
  ~AtScopeEnd() { action_(); }

 private:
  Action action_;
};

// It may return early.
void await_bell(sem_t& bell, int64_t timeout_ms) {
  timespec until{};
  clock_gettime(CLOCK_REALTIME, &until);
  const int64_t nanoseconds = until.tv_nsec + timeout_ms * 1'000'000;
  until = {until.tv_sec + nanoseconds / 1'000'000'000, nanoseconds % 1'000'000'000};
  sem_timedwait(&bell, &until);
}

}  // namespace

class SharedSocket::SeatStream final : public BlockingStream {
 public:
  SeatStream(std::shared_ptr<SharedSocket> socket, uint32_t conversation, std::shared_ptr<Inbox> inbox)
      : socket_(std::move(socket)), conversation_(conversation), inbox_(std::move(inbox)) {}
  ~SeatStream() override {
    // A child process only lets go of its copy of the descriptor.
    if (!ended_ && getpid() == socket_->process_) socket_->end_conversation(conversation_, false);
  }

  Status send(std::string_view bytes, int64_t timeout_ms) override {
    const Uncancellable for_the_others;
    // A segment behind the conversation's end would end the socket.
    const auto turn = socket_->take_turn_to_send();
    if (ended_) return Error{MQRC_CONNECTION_BROKEN, "the connection has ended"};
    return socket_->send_in_turn(bytes, timeout_ms);
  }
  Result<size_t> receive(char* buffer, size_t capacity, int64_t timeout_ms) override {
    // The queue manager sends heartbeats only on a silent socket, so anyone's bytes count as a sign of life.
    for (int64_t left_ms = timeout_ms;;) {
      TENACE_ASSIGN(const size_t count, socket_->receive(*inbox_, buffer, capacity, left_ms));
      if (count > 0 || timeout_ms == 0) return count;
      left_ms = socket_->heard_ms_ + timeout_ms - system_clock().steady_ms();
      if (left_ms <= 0) return count;
    }
  }
  void shut_down() override {
    if (!ended_.exchange(true)) socket_->end_conversation(conversation_, true);
  }
  void forget() override { socket_->forget(); }
  void give_up_sending_if(Verdict hopeless) override {
    const auto turn = socket_->take_turn_to_send();
    socket_->stream_->give_up_sending_if(std::move(hopeless));
  }
  bool is_private() const override { return socket_->stream_->is_private(); }

 private:
  const std::shared_ptr<SharedSocket> socket_;
  const uint32_t conversation_;
  const std::shared_ptr<Inbox> inbox_;
  std::atomic<bool> ended_ = false;
};

SharedSocket::SharedSocket(std::unique_ptr<BlockingStream> stream, InitialData terms)
    : stream_(std::move(stream)), terms_(std::move(terms)), process_(getpid()), input_(kSharedInputBytes) {}

SharedSocket::Seat SharedSocket::take_seat() {
  const std::lock_guard lock(mutex_);
  if (retired_ || inboxes_.size() >= terms_.conversations || last_conversation_ == INT32_MAX) return {};
  const uint32_t conversation = ++last_conversation_;
  const auto& inbox = inboxes_[conversation] = std::make_shared<Inbox>();
  return {conversation, &terms_, std::make_unique<SeatStream>(shared_from_this(), conversation, inbox)};
}

// The sender before it may be stuck until replies are read, and one of them may be this thread's.
std::unique_lock<std::timed_mutex> SharedSocket::take_turn_to_send() {
  std::unique_lock turn(sending_, std::try_to_lock);
  while (!turn && !turn.try_lock_until(std::chrono::system_clock::now() + kDrainInterval)) {
    Inbox nobodys;
    (void)receive(nobodys, nullptr, 0, 0);
  }
  return turn;
}

// Each write is whole segments, so one that stops half-way spoils the socket for all.
Status SharedSocket::send_in_turn(std::string_view bytes, int64_t timeout_ms) {
  Status sent = stream_->send(bytes, timeout_ms);
  if (!sent.ok()) stream_->shut_down();
  return sent;
}

Result<size_t> SharedSocket::receive(Inbox& inbox, char* buffer, size_t capacity, int64_t timeout_ms) {
  const Deadline deadline(timeout_ms);
  Inboxes to_ring;
  std::unique_lock lock(mutex_);
  // Outside the lock, or each thread would wake only to wait for it.
  const auto unlock_and_ring = [&] {
    lock.unlock();
    for (const auto& other : to_ring) sem_post(&other->bell);
    to_ring.clear();
  };
  const AtScopeEnd leave([&] {
    if (!lock) lock.lock();
    stop_waiting(inbox, to_ring);
    unlock_and_ring();
  });
  for (bool first = true; inbox.bytes.empty(); first = false) {
    if (inbox.shut) return Error{MQRC_CONNECTION_BROKEN, "the connection has ended"};
    TENACE_TRY(status_);
    const int64_t left_ms = first ? timeout_ms : deadline.left_ms();
    if (left_ms == 0 && (!first || reader_ != nullptr)) return size_t{0};
    // Mostly the same, which spares the stream a system call.
    const int64_t wait_ms = left_ms < 0 ? kLongestSleepMs : std::min(left_ms, kLongestSleepMs);
    if (reader_ == nullptr) reader_ = &inbox;
    inbox.sleeping = reader_ != &inbox;
    const bool sleeps = inbox.sleeping;
    unlock_and_ring();
    if (sleeps) {
      await_bell(inbox.bell, wait_ms);
      lock.lock();
      inbox.sleeping = false;
    } else {
      read_for_all(lock, wait_ms, to_ring);
    }
  }
  const size_t count = inbox.bytes.copy(buffer, capacity, inbox.taken);
  if ((inbox.taken += count) == inbox.bytes.size()) {
    inbox.bytes.clear();
    if (std::exchange(inbox.taken, 0) > kSharedInputBytes) inbox.bytes.shrink_to_fit();
  }
  return count;
}

// Takes the lock when the read is over.
void SharedSocket::read_for_all(std::unique_lock<std::mutex>& lock, int64_t timeout_ms, Inboxes& to_ring) {
  // A cancellation inside the read could drop bytes that are another's.
  pthread_testcancel();
  const Uncancellable for_the_others;
  const Result<size_t> count =
      stream_->receive(input_.data() + input_bytes_, input_.size() - input_bytes_, timeout_ms);
  lock.lock();
  if (!count.ok()) return fail(count.error());
  if (*count > 0) heard_ms_ = system_clock().steady_ms();
  input_bytes_ += *count;
  if (const Status sorted = sort_input(to_ring); !sorted.ok()) fail(sorted.error());
}

Status SharedSocket::sort_input(Inboxes& to_ring) {
  std::string_view rest(input_.data(), input_bytes_);
  while (true) {
    TENACE_ASSIGN(const std::optional<FramedSegment> segment, take_framed_segment(rest));
    if (!segment) break;
    const SegmentHeader& header = segment->header;
    const bool is_farewell = header.type == SegmentType::kStatus && header.has(kCloseFlag);
    const bool for_all = header.kind != HeaderKind::kConversation || is_farewell;
    if (is_farewell || (for_all && header.type == SegmentType::kSocketAction)) retired_ = true;
    const auto [begin, end] =
        for_all ? std::pair(inboxes_.begin(), inboxes_.end()) : inboxes_.equal_range(header.conversation);
    for (auto entry = begin; entry != end; ++entry) {
      Inbox& inbox = *entry->second;
      // An idle conversation needs no more than one sign of life.
      if (header.type == SegmentType::kHeartbeat && inbox.bytes.ends_with(segment->bytes)) continue;
      inbox.bytes.append(segment->bytes);
      if (std::exchange(inbox.sleeping, false)) to_ring.push_back(entry->second);
    }
  }
  std::memmove(input_.data(), rest.data(), rest.size());
  input_bytes_ = rest.size();
  return {};
}

void SharedSocket::stop_waiting(Inbox& inbox, Inboxes& to_ring) {
  inbox.sleeping = false;
  if (reader_ == &inbox) reader_ = nullptr;
  if (reader_ != nullptr) return;
  for (const auto& [conversation, other] : inboxes_) {
    if (!std::exchange(other->sleeping, false)) continue;
    reader_ = other.get();
    return to_ring.push_back(other);
  }
}

void SharedSocket::end_conversation(uint32_t conversation, bool failed) {
  const Uncancellable for_the_others;
  const auto remains = std::make_shared<Inbox>();
  std::unique_lock lock(mutex_);
  const std::shared_ptr<Inbox> ended = std::exchange(inboxes_.at(conversation), remains);
  ended->shut = true;
  sem_post(&ended->bell);
  retired_ |= failed;
  lock.unlock();

  std::string farewell;
  append_socket_action(farewell, {.kind = HeaderKind::kSocket, .flags = kWholeFlags},
                       {.conversation = conversation, .action = SocketAction::kEndConversation});
  std::unique_lock turn = take_turn_to_send();
  (void)send_in_turn(farewell, kFarewellMs);  // If it fails, the socket's end tells the queue manager.
  turn.unlock();
  // A long reply may be on its way. Left unread, it would make the queue manager give the socket up.
  for (std::vector<char> dropped(failed ? kSharedInputBytes : 0); failed;) {
    const Result<size_t> count = receive(*remains, dropped.data(), dropped.size(), kStragglerMs);
    if (!count.ok() || *count == 0) break;
  }
  lock.lock();
  inboxes_.erase(conversation);
  // Links that have failed keep this object, and must not keep the socket open.
  if (inboxes_.empty()) fail({MQRC_CONNECTION_BROKEN, "the connection has ended"});
}

// Those who sleep find out in turn, as each passes the reading on.
void SharedSocket::fail(const Error& error) {
  retired_ = true;
  status_ = error;
  stream_->shut_down();
}

}  // namespace tenace
