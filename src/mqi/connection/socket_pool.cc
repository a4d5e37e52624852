#include "mqi/connection/socket_pool.h"

#include <pthread.h>
#include <unistd.h>

#include <chrono>
#include <tuple>
#include <utility>

namespace tenace {
namespace {

constexpr std::chrono::milliseconds kLongestWaitToDial{100};

}  // namespace

struct SocketPool::Table {
  struct Entry {
    std::tuple<ClientChannel, TlsKeys, Endpoint, uid_t> key;
    std::weak_ptr<SocketPool> pool;
  };

  std::mutex mutex;
  std::vector<Entry> entries;
};

// Never destroyed: other threads may connect while the process ends.
SocketPool::Table& SocketPool::table() {
  // Here, and not link by link: one that another thread was just making or ending would keep the socket open.
  const auto forget_parents_sockets = [] {
    for (const Table::Entry& entry : std::exchange(table().entries, {})) {
      const std::shared_ptr<SocketPool> pool = entry.pool.lock();
      if (!pool) continue;
      for (const auto& listed : pool->sockets_) {
        if (const auto socket = listed.lock()) socket->forget();
      }
    }
    table().mutex.unlock();
  };
  static Table* const made = [&] {
    pthread_atfork([] { table().mutex.lock(); }, [] { table().mutex.unlock(); }, forget_parents_sockets);
    return new Table;
  }();
  return *made;
}

std::shared_ptr<SocketPool> SocketPool::of(const ConnectTarget& target, const Endpoint& endpoint) {
  std::vector<Table::Entry>& entries = table().entries;
  const std::tuple key(*target.channel, target.keys, endpoint, geteuid());
  const std::lock_guard lock(table().mutex);
  std::erase_if(entries, [](const Table::Entry& entry) { return entry.pool.expired(); });
  for (const Table::Entry& entry : entries) {
    if (auto pool = entry.key == key ? entry.pool.lock() : nullptr) return pool;
  }
  auto pool = std::make_shared<SocketPool>();
  entries.push_back({key, pool});
  return pool;
}

std::shared_ptr<void> SocketPool::claim_unshared() {
  const std::lock_guard lock(table().mutex);
  std::erase_if(claims_, [](const auto& claim) { return claim.expired(); });
  if (claims_.size() == kUnsharedSockets) return nullptr;
  auto claim = std::make_shared<bool>();
  claims_.push_back(claim);
  return claim;
}

SharedSocket::Seat SocketPool::find_seat() {
  const std::lock_guard lock(table().mutex);
  std::erase_if(sockets_, [](const auto& socket) { return socket.expired(); });
  for (const auto& listed : sockets_) {
    const std::shared_ptr<SharedSocket> socket = listed.lock();
    if (auto seat = socket ? socket->take_seat() : SharedSocket::Seat(); seat.stream) return seat;
  }
  return {};
}

void SocketPool::add(const std::shared_ptr<SharedSocket>& socket) {
  const std::lock_guard lock(table().mutex);
  sockets_.push_back(socket);
}

// By the wall clock, whose waits ThreadSanitizer understands.
std::unique_lock<std::timed_mutex> SocketPool::take_turn() {
  return {dialling_, std::chrono::system_clock::now() + kLongestWaitToDial};
}

}  // namespace tenace
