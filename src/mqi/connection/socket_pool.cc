#include "mqi/connection/socket_pool.h"

#include <pthread.h>
#include <unistd.h>

#include <chrono>
#include <tuple>

namespace tenace {
namespace {

constexpr std::chrono::milliseconds kLongestWaitToDial{100};

struct PoolTable {
  struct Entry {
    std::tuple<ClientChannel, TlsKeys, Endpoint, uid_t> key;
    std::weak_ptr<SocketPool> pool;
  };

  std::mutex mutex;
  std::vector<Entry> entries;
};

// Never destroyed: other threads may connect while the process ends.
PoolTable& pool_table() {
  static PoolTable* const table = [] {
    pthread_atfork([] { pool_table().mutex.lock(); }, [] { pool_table().mutex.unlock(); },
                   [] {
                     pool_table().entries.clear();
                     pool_table().mutex.unlock();
                   });
    return new PoolTable;
  }();
  return *table;
}

}  // namespace

std::shared_ptr<SocketPool> SocketPool::of(const ConnectTarget& target, const Endpoint& endpoint) {
  PoolTable& table = pool_table();
  const std::tuple key(*target.channel, target.keys, endpoint, geteuid());
  const std::lock_guard lock(table.mutex);
  std::erase_if(table.entries, [](const PoolTable::Entry& entry) { return entry.pool.expired(); });
  for (const PoolTable::Entry& entry : table.entries) {
    if (auto pool = entry.key == key ? entry.pool.lock() : nullptr) return pool;
  }
  auto pool = std::make_shared<SocketPool>();
  table.entries.push_back({key, pool});
  return pool;
}

std::shared_ptr<void> SocketPool::claim_unshared() {
  const std::lock_guard lock(mutex_);
  std::erase_if(claims_, [](const auto& claim) { return claim.expired(); });
  if (claims_.size() == kUnsharedSockets) return nullptr;
  auto claim = std::make_shared<bool>();
  claims_.push_back(claim);
  return claim;
}

SharedSocket::Seat SocketPool::find_seat() {
  const std::lock_guard lock(mutex_);
  std::erase_if(sockets_, [](const auto& socket) { return socket.expired(); });
  for (const auto& listed : sockets_) {
    const std::shared_ptr<SharedSocket> socket = listed.lock();
    if (auto seat = socket ? socket->take_seat() : SharedSocket::Seat(); seat.stream) return seat;
  }
  return {};
}

void SocketPool::add(const std::shared_ptr<SharedSocket>& socket) {
  const std::lock_guard lock(mutex_);
  sockets_.push_back(socket);
}

// By the wall clock, whose waits ThreadSanitizer understands.
std::unique_lock<std::timed_mutex> SocketPool::take_turn() {
  return {dialling_, std::chrono::system_clock::now() + kLongestWaitToDial};
}

}  // namespace tenace
