#include "server/runtime/service_manager.h"

#include <sys/socket.h>
#include <sys/un.h>

#include <cerrno>
#include <cstddef>

#include "base/environment.h"
#include "net/socket.h"

namespace tenace {

void notify_service_manager(std::string_view state, Logger& logger) {
  const std::string path = environment("NOTIFY_SOCKET");
  if (path.empty()) return;
  sockaddr_un address{.sun_family = AF_UNIX};
  const size_t length = path.copy(address.sun_path, sizeof address.sun_path);
  if (path.starts_with('@')) address.sun_path[0] = '\0';
  const SocketHandle sender(::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  if (sendto(sender.get(), state.data(), state.size(), 0, reinterpret_cast<const sockaddr*>(&address),
             offsetof(sockaddr_un, sun_path) + length) < 0) {
    logger.warning("TEN8003",
                   socket_error(MQRC_UNEXPECTED_ERROR, "Cannot reach NOTIFY_SOCKET " + path, errno).text);
  }
}

}  // namespace tenace
