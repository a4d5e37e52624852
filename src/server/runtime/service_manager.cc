// Tells systemd when the queue manager is ready, and when it begins to stop: the protocol of sd_notify(3).
#include <sys/socket.h>
#include <sys/un.h>

#include <cstddef>
#include <cstdlib>

#include "net/socket.h"
#include "server/services.h"

namespace tenace {
namespace {

class ServiceManagerLink final : public Service {
 public:
  ServiceManagerLink(Logger& logger, std::string socket) : logger_(logger), socket_(std::move(socket)) {}

  void ready() override { notify("READY=1"); }
  void quiesce() override { notify("STOPPING=1"); }

 private:
  void notify(std::string_view state) const {
    sockaddr_un address{.sun_family = AF_UNIX};
    const size_t length = socket_.copy(address.sun_path, sizeof address.sun_path);
    if (socket_.starts_with('@')) address.sun_path[0] = '\0';
    const SocketHandle sender(::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
    if (sendto(sender.get(), state.data(), state.size(), 0, reinterpret_cast<const sockaddr*>(&address),
               offsetof(sockaddr_un, sun_path) + length) < 0) {
      logger_.warning(
          "TEN8003",
          socket_error(MQRC_UNEXPECTED_ERROR, "Cannot reach NOTIFY_SOCKET " + socket_, errno).text);
    }
  }

  Logger& logger_;
  const std::string socket_;
};

}  // namespace

std::unique_ptr<Service> make_service_manager_link(Logger& logger) {
  const char* socket = std::getenv("NOTIFY_SOCKET");
  return socket != nullptr && *socket != '\0' ? std::make_unique<ServiceManagerLink>(logger, socket)
                                              : nullptr;
}

}  // namespace tenace
