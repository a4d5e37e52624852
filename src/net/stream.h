#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>

#include "base/result.h"
#include "net/address.h"

namespace tenace {

// Whoever stops at a backlog, and waits for on_drained(), must not stop at less than this.
inline constexpr size_t kLongBacklogBytes = size_t{512} << 10;

// Called from the event loop, never inside a call of the Stream. Each call may destroy the stream.
class StreamHandler {
 public:
  virtual ~StreamHandler() = default;
  // `bytes` last for this call only.
  virtual void on_data(std::string_view bytes) = 0;
  // All that was written has gone, after it had to wait for the peer or was a long backlog.
  virtual void on_drained() {}
  // The last call. `status` is ok if the peer closed in order.
  virtual void on_closed(const Status& status) = 0;
};

// A connection on an EventLoop. Destroying it closes the connection at once and drops what is unsent.
class Stream {
 public:
  virtual ~Stream() = default;
  // Begins reading. A later call hands the stream over to another handler.
  virtual void start(StreamHandler& handler) = 0;
  // Queues `bytes`. All that one batch of events queues goes out together at its end. There is no limit here:
  // watch unsent_bytes().
  virtual void write(std::string bytes) = 0;
  // The same for what `append` adds to the string that it is given, about `expected` bytes. It can spare many
  // small writes a buffer each.
  virtual void write_in_place(size_t expected, const std::function<void(std::string&)>& append) {
    std::string bytes;
    bytes.reserve(expected);
    append(bytes);
    write(std::move(bytes));
  }
  virtual size_t unsent_bytes() const = 0;
  // Whether a write has failed. What was unsent is then dropped, and on_closed() is yet to come.
  virtual bool broken() const { return false; }
  // From now on the kernel keeps little that it has not sent, so bytes that are no longer unsent have almost
  // reached the peer.
  virtual void buffer_little() {}
  // While paused there is no on_data, and the end of the connection may go unnoticed.
  virtual void pause_reading(bool paused) = 0;
  // Sends what is unsent and then closes, in the background and for a few seconds at most. The handler is not
  // called again, and the stream can be destroyed straight away.
  virtual void finish() = 0;
  virtual const Peer& peer() const = 0;
};

}  // namespace tenace
