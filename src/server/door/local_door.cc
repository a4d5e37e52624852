// The two sockets by which programs on this machine come in.
#include "server/door/doors.h"
#include "server/services.h"

namespace tenace {
namespace {

class LocalDoor final : public Service {
 public:
  LocalDoor(Doors& doors, EventLoop& loop, const QueueManagerPaths& paths)
      : doors_(doors), loop_(loop), paths_(paths) {}

  Status start() override {
    TENACE_ASSIGN(plain_, listen_local(loop_, paths_.socket(), doors_.accept_handlers()));
    TENACE_ASSIGN(shared_, listen_shared(loop_, paths_.shared_socket(), doors_.accept_handlers()));
    return {};
  }

  void stop() override {
    plain_.reset();
    shared_.reset();
  }

 private:
  Doors& doors_;
  EventLoop& loop_;
  const QueueManagerPaths& paths_;
  std::unique_ptr<Acceptor> plain_, shared_;
};

}  // namespace

std::unique_ptr<Service> make_local_door(Doors& doors, EventLoop& loop, const QueueManagerPaths& paths) {
  return std::make_unique<LocalDoor>(doors, loop, paths);
}

}  // namespace tenace
