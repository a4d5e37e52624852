#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "net/socket.h"

// A local connection's bytes can cross in shared memory, as two rings. Its Unix socket stays: it names the
// peer, its end is the connection's, and a byte on it wakes an end that sleeps there.
//
// The peer can write anything to the memory at any time. So each end keeps its own positions, checks the
// peer's, and copies bytes out before anything looks at them.
namespace tenace {

inline constexpr size_t kRingBytes = size_t{64} << 10;

// How an end that waits wants to be woken.
enum class Sleep : uint32_t { kAwake, kOnFutex, kOnSocket };

class SharedRings {
 public:
  // The server's end: makes the memory, and sends it over the socket. Null if either fails.
  static std::unique_ptr<SharedRings> offer(SocketHandle socket);
  // The client's end, from a socket that is readable. Null if it brings no memory.
  static std::unique_ptr<SharedRings> take(SocketHandle socket);
  ~SharedRings();

  // Each moves what it can without waiting. None if the peer has spoilt the positions.
  std::optional<size_t> read(char* buffer, size_t capacity);
  std::optional<size_t> write(std::string_view bytes);
  // After writes: shows them to the peer, and wakes it.
  void publish();

  bool readable() const;
  bool writable() const;

  // Set one, then test readable() or writable() again, then sleep. The peer sets it back as it wakes this
  // end.
  std::atomic<Sleep>& sleep_for_data();
  std::atomic<Sleep>& sleep_for_room();

  const SocketHandle& socket() const { return socket_; }
  // Takes the bytes that woke this end. False once the peer has closed.
  bool clear_socket();

 private:
  struct Ring;

  SharedRings(SocketHandle socket, Ring* rings, bool is_server);
  static std::unique_ptr<SharedRings> map(SocketHandle socket, const SocketHandle& memory, bool is_server);
  void wake(std::atomic<Sleep>& sleep);

  SocketHandle socket_;
  Ring* const rings_;
  Ring& in_;
  Ring& out_;
  uint32_t read_ = 0;
  uint32_t written_ = 0;
};

// Sleeps while `sleep` is kOnFutex, for `timeout_ms` at most.
void sleep_on_futex(std::atomic<Sleep>& sleep, int64_t timeout_ms);

}  // namespace tenace
