#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "net/address.h"
#include "net/key_repository.h"

struct ssl_st;

namespace tenace {

// What the end that calls demands.
struct TlsDemands {
  std::string cipher_spec;
  std::string peer_pattern;  // Empty for any certificate that is trusted.
  std::string channel;       // Whose certificate it asks for, if any.
};

// The subject of this end's own certificate, without its serial number. Requires has_own_certificate().
std::string own_subject(const TlsContext& context);

// One TLS connection as a filter of bytes, with no socket. For one thread at a time. A certificate that the
// peer shows must be trusted and current; the answering end asks for one, but does not insist.
class TlsSession {
 public:
  // Fails with 2400 or 2399 for demands that are not valid.
  static Result<TlsSession> call(const TlsContext& context, TlsDemands demands);
  static Result<TlsSession> answer(const TlsContext& context, bool asks_for_certificate = true);

  // Takes bytes from the peer, and appends what they hold to `plain`. A calling end starts with no bytes.
  // Fails with 2393 or 2398 while the ends have not accepted each other, and then with 2009. What it appended
  // before a failure is valid, and take_output() may have an alert for the peer.
  Status receive(std::string_view bytes, std::string& plain);
  // Requires info(). Does nothing after a failure.
  void send(std::string_view plain);
  void send_close();
  std::string take_output();

  // None until the handshake is complete.
  const std::optional<TlsInfo>& info() const { return info_; }

 private:
  static Result<TlsSession> create(const TlsContext& context, TlsDemands demands);
  TlsSession(ssl_st* ssl, TlsDemands demands);
  Status shake_hands();
  Status check_progress(int result);

  std::unique_ptr<ssl_st, void (*)(ssl_st*)> ssl_;
  TlsDemands demands_;
  std::optional<TlsInfo> info_;
  bool heard_data_ = false;
};

}  // namespace tenace
