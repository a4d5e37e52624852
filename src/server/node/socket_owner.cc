#include "server/node/socket_owner.h"

#include <arpa/inet.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <cerrno>

#include "net/socket.h"

namespace tenace {

Result<uint32_t> loopback_peer_user(const Peer& peer) {
  const auto unknown = [](int number) {
    return socket_error(MQRC_NOT_AUTHORIZED, "cannot tell which user is at the other end", number);
  };
  struct {
    nlmsghdr head;
    inet_diag_req_v2 body;
  } request{};
  request.head.nlmsg_len = sizeof request;
  request.head.nlmsg_type = SOCK_DIAG_BY_FAMILY;
  request.head.nlmsg_flags = NLM_F_REQUEST;
  request.body.sdiag_family = peer.remote.host.find(':') == std::string::npos ? AF_INET : AF_INET6;
  request.body.sdiag_protocol = IPPROTO_TCP;
  inet_diag_sockid& id = request.body.id;
  id.idiag_sport = htons(peer.remote.port);
  id.idiag_dport = htons(peer.own.port);
  id.idiag_cookie[0] = id.idiag_cookie[1] = INET_DIAG_NOCOOKIE;
  if (inet_pton(request.body.sdiag_family, peer.remote.host.c_str(), id.idiag_src) != 1 ||
      inet_pton(request.body.sdiag_family, peer.own.host.c_str(), id.idiag_dst) != 1) {
    return unknown(EAFNOSUPPORT);
  }

  struct {
    nlmsghdr head;
    union {
      inet_diag_msg found;
      nlmsgerr failure;
    };
  } reply{};
  // The kernel has queued its reply when send() returns.
  const SocketHandle kernel(socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG));
  if (!kernel.valid() || send(kernel.get(), &request, sizeof request, 0) < 0 ||
      recv(kernel.get(), &reply, sizeof reply, MSG_DONTWAIT) < 0) {
    return unknown(errno);
  }
  if (reply.head.nlmsg_type != SOCK_DIAG_BY_FAMILY) return unknown(-reply.failure.error);
  // A socket that no process holds appears as root's, and one that is gone as a listener on its port.
  if (reply.found.idiag_inode == 0 || reply.found.idiag_state != TCP_ESTABLISHED) return unknown(ENOTCONN);
  return reply.found.idiag_uid;
}

}  // namespace tenace
