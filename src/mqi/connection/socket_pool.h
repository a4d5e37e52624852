#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "mqi/connection/shared_socket.h"
#include "mqi/connection/target.h"

namespace tenace {

// This process's sockets to one address, with the same channel, keys and user. For any thread.
//
// A few connections are quickest with a socket each, so only those beyond the first share.
class SocketPool {
 public:
  static constexpr size_t kUnsharedSockets = 8;
  // Beyond this, each call would pay more for its neighbours than it saves.
  static constexpr int32_t kMostConversations = 32;

  // It lasts while any of its connections holds it. A child process starts without its parent's pools.
  static std::shared_ptr<SocketPool> of(const ConnectTarget& target, const Endpoint& endpoint);

  // The right to an unshared socket, for as long as it is held. Null if all are taken.
  std::shared_ptr<void> claim_unshared();
  // On a socket that has one free, if any has.
  SharedSocket::Seat find_seat();
  void add(const std::shared_ptr<SharedSocket>& socket);
  // Held around find_seat() and the dial that may follow, or threads that start together would each dial.
  // It waits only a moment, since the address may be silent.
  std::unique_lock<std::timed_mutex> take_turn();

 private:
  struct Table;
  static Table& table();

  std::timed_mutex dialling_;
  // One lock guards these in all pools, so that a fork finds them whole.
  std::vector<std::weak_ptr<void>> claims_;
  std::vector<std::weak_ptr<SharedSocket>> sockets_;
};

}  // namespace tenace
