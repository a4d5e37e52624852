// How a link over a channel gets its socket: one of its own, or a seat on one that it shares.
#include <algorithm>

#include "mqi/connection/dial.h"
#include "mqi/connection/link.h"
#include "mqi/connection/socket_pool.h"

namespace tenace {

Result<std::unique_ptr<Link>> Link::connect_to(const ConnectTarget& target, const Endpoint& endpoint,
                                               int64_t reach_ms) {
  const std::shared_ptr<SocketPool> pool = SocketPool::of(target, endpoint);
  const bool may_share = target.channel->conversations > 1 && (target.options & MQCNO_NO_CONV_SHARING) == 0;
  std::shared_ptr<void> claim = may_share ? pool->claim_unshared() : nullptr;
  std::unique_ptr<Link> link;
  if (may_share && !claim) {
    TENACE_ASSIGN(link, share(*pool, target, endpoint, reach_ms));
  }
  if (!link) {
    TENACE_ASSIGN(link, greet(dial_channel(target, endpoint, reach_ms), target, reach_ms));
  }
  link->endpoint_ = endpoint;
  link->pool_ = pool;
  link->unshared_claim_ = std::move(claim);
  return establish(std::move(link), &target);
}

Result<std::unique_ptr<Link>> Link::share(SocketPool& pool, const ConnectTarget& target,
                                          const Endpoint& endpoint, int64_t reach_ms) {
  std::unique_lock turn = pool.take_turn();
  if (SharedSocket::Seat seat = pool.find_seat(); seat.stream) {
    turn = {};
    auto link = std::make_unique<Link>(std::move(seat), reach_ms);
    if (link->start_conversation().ok()) return link;
    // The socket may have ended or been quiesced unnoticed, which says nothing about the address.
  }
  const int32_t conversations = std::min(target.channel->conversations, SocketPool::kMostConversations);
  TENACE_ASSIGN(auto link, greet(dial_channel(target, endpoint, reach_ms), target, reach_ms,
                                 static_cast<uint32_t>(conversations)));
  const InitialData& terms = link->agreed_;
  if (terms.conversations == 0) return link;
  if (!terms.from_tenace() || (terms.capabilities & kSharingCapability) == 0) return std::unique_ptr<Link>();
  const auto socket = std::make_shared<SharedSocket>(std::move(link->stream_), terms);
  SharedSocket::Seat first = socket->take_seat();
  pool.add(socket);
  return std::make_unique<Link>(std::move(first), reach_ms);
}

Link::Link(SharedSocket::Seat seat, int64_t reach_ms) : Link(std::move(seat.stream)) {
  conversation_ = seat.conversation;
  silence_limit_ms_ = reach_ms;
  agree_to(*seat.terms);
}

Status Link::start_conversation() {
  std::string request;
  append_socket_action(request, {.kind = HeaderKind::kSocket, .flags = kWholeFlags},
                       {.conversation = conversation_, .action = SocketAction::kStartConversation});
  TENACE_TRY(send_bytes(request));
  TENACE_ASSIGN(const Segment answer, receive_segment());
  if (answer.header.type == SegmentType::kSocketAction && !told_to_quiesce_) return {};
  return fail(protocol_error("the queue manager did not start the conversation"));
}

}  // namespace tenace
