#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "base/result.h"
#include "net/socket.h"

// Connections for the client library. They are close-on-exec, never raise SIGPIPE, and go on waiting after a
// signal.
namespace tenace {

inline constexpr int64_t kNoTimeout = -1;

// One thread may send while another receives.
class BlockingStream {
 public:
  virtual ~BlockingStream() = default;
  // Sends all of `bytes`. Fails with 2009 if the connection is broken, or takes no byte for `timeout_ms`.
  // What the peer sent before it closed can still be received.
  virtual Status send(std::string_view bytes, int64_t timeout_ms) = 0;
  // Returns how many bytes came, or 0 if none did in `timeout_ms`. Fails with 2009 once the connection ends.
  virtual Result<size_t> receive(char* buffer, size_t capacity, int64_t timeout_ms) = 0;
  // From any thread: ends the connection, so that calls under way fail.
  virtual void shut_down() = 0;
  // In a child process: closes its copy of the descriptor, and leaves the parent's connection as it is. It
  // frees no buffer, since a thread of the parent may have been changing it. No other call may follow.
  virtual void forget() = 0;

  // Before the stream is shared. A TCP send that takes no byte asks `hopeless` about once a second, on the
  // sending thread, and fails if so.
  using Verdict = std::function<bool(int64_t stalled_ms)>;
  virtual void give_up_sending_if(Verdict /*hopeless*/) {}
  // Whether it is known that no network carries its bytes readable.
  virtual bool is_private() const { return false; }
};

// Tries each address of the host in turn, each for `timeout_ms`. Fails with 2538.
Result<std::unique_ptr<BlockingStream>> connect_tcp(const Endpoint& endpoint, int64_t timeout_ms);
// `path` may be longer than a sockaddr_un holds. Fails with 2035 if permission is denied, else with 2059.
Result<std::unique_ptr<BlockingStream>> connect_local(const std::string& path, int64_t timeout_ms);
Result<SocketHandle> connect_local_socket(const std::string& path, int64_t timeout_ms);
// As connect_local(), to a socket of listen_shared(). Fails with 2102 if the server shares no memory.
Result<std::unique_ptr<BlockingStream>> connect_shared(const std::string& path, int64_t timeout_ms);

}  // namespace tenace
