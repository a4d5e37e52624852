#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>

#include "net/blocking_stream.h"

namespace tenace {

// The sending side of a stream, for any thread. Bytes leave in the order in which they were given.
//
// A write costs more than the put that it carries. So the puts of a burst are held and written together, and
// a thread, started by the first burst, writes the last of them when the program has moved on.
class Outbox {
 public:
  static constexpr size_t kMaxHeldBytes = size_t{128} << 10;
  static constexpr std::chrono::microseconds kLongestHold{500};

  // The stream must outlast it.
  explicit Outbox(BlockingStream& stream) : stream_(stream) {}
  ~Outbox();

  // These fail as BlockingStream::send() does, perhaps for bytes that were held earlier.
  Status send(std::string_view bytes, int64_t timeout_ms);
  Status send_soon(std::string_view bytes, int64_t timeout_ms);

 private:
  using Time = std::chrono::steady_clock::time_point;

  bool in_burst();
  Status write(std::string_view bytes, int64_t timeout_ms);
  void write_leftovers(int64_t timeout_ms);

  BlockingStream& stream_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::string held_;
  Time held_since_, last_call_;
  int quick_calls_ = 0;
  bool writer_waits_ = false;
  bool closing_ = false;
  Status failure_;
  std::thread writer_;
};

}  // namespace tenace
