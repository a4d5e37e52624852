#pragma once

#include <semaphore.h>

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "net/blocking_stream.h"
#include "wire/initial_data.h"

namespace tenace {

// A socket that carries the conversations of several threads. The queue manager answers many of them with
// one write, which costs both ends far less than a write for each.
//
// It has no thread of its own. Whichever thread waits first reads for all, and when it has what it came for,
// another that waits takes over.
class SharedSocket : public std::enable_shared_from_this<SharedSocket> {
 public:
  // One conversation's segments, each way, with those that concern the whole socket. Shutting it down or
  // destroying it ends the conversation, and the last to be destroyed closes the socket.
  struct Seat {
    uint32_t conversation = 0;
    const InitialData* terms = nullptr;      // They last as long as the stream.
    std::unique_ptr<BlockingStream> stream;  // Null if there was no seat.
  };

  // `stream` has just agreed to `terms`.
  SharedSocket(std::unique_ptr<BlockingStream> stream, InitialData terms);

  // There is none once it is full, or after any conversation has failed on it. Each but the first must then
  // be started with a socket action.
  Seat take_seat();
  // As BlockingStream's.
  void forget() { stream_->forget(); }

 private:
  class SeatStream;

  struct Inbox {
    Inbox() { sem_init(&bell, 0, 0); }
    Inbox(const Inbox&) = delete;
    ~Inbox() { sem_destroy(&bell); }

    std::string bytes;
    size_t taken = 0;
    bool sleeping = false;  // And not yet rung.
    bool shut = false;
    sem_t bell{};
  };
  using Inboxes = std::vector<std::shared_ptr<Inbox>>;

  std::unique_lock<std::timed_mutex> take_turn_to_send();
  Status send_in_turn(std::string_view bytes, int64_t timeout_ms);
  Result<size_t> receive(Inbox& inbox, char* buffer, size_t capacity, int64_t timeout_ms);
  void read_for_all(std::unique_lock<std::mutex>& lock, int64_t timeout_ms, Inboxes& to_ring);
  Status sort_input(Inboxes& to_ring);
  void stop_waiting(Inbox& inbox, Inboxes& to_ring);
  void end_conversation(uint32_t conversation, bool failed);
  void fail(const Error& error);

  std::unique_ptr<BlockingStream> stream_;
  const InitialData terms_;
  const pid_t process_;
  std::timed_mutex sending_;
  std::atomic<int64_t> heard_ms_ = 0;  // When bytes last came.

  std::mutex mutex_;  // For all below. Never held while waiting.
  std::map<uint32_t, std::shared_ptr<Inbox>> inboxes_;
  uint32_t last_conversation_ = 0;
  bool retired_ = false;
  Status status_;
  const Inbox* reader_ = nullptr;  // Its thread alone uses the input.
  std::vector<char> input_;
  size_t input_bytes_ = 0;
};

}  // namespace tenace
