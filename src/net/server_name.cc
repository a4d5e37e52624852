#include "net/server_name.h"

#include <memory>
#include <optional>

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "base/text.h"

namespace tenace {
namespace {

constexpr std::string_view kChannelDomain = ".chl.mq.ibm.com";

// Ends the handshake before any key is made.
int note_server_name(SSL* ssl, int* /*alert*/, void* /*unused*/) {
  if (const char* given = SSL_get_servername(ssl, TLSEXT_NAMETYPE_host_name))
    *static_cast<std::string*>(SSL_get_app_data(ssl)) = given;
  return SSL_TLSEXT_ERR_ALERT_FATAL;
}

}  // namespace

std::string server_name_of(std::string_view channel) {
  std::string name;
  for (const char& c : channel) {
    const bool is_plain = (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
    name += is_plain ? std::string(1, c) : to_hex({&c, 1}) + "-";
  }
  return to_lower(name).append(kChannelDomain);
}

std::string channel_of_server_name(std::string_view name) {
  if (!name.ends_with(kChannelDomain)) return "";
  name.remove_suffix(kChannelDomain.size());
  std::string channel;
  while (!name.empty()) {
    const auto escaped = name.size() >= 3 && name[2] == '-' ? from_hex(name.substr(0, 2)) : std::nullopt;
    channel += escaped.value_or(to_upper(name.substr(0, 1)));
    name.remove_prefix(escaped ? 3 : 1);
  }
  return channel;
}

std::string server_name_in(std::string_view hello) {
  static SSL_CTX* const context = [] {
    SSL_CTX* made = SSL_CTX_new(TLS_server_method());
    if (made != nullptr) SSL_CTX_set_tlsext_servername_callback(made, note_server_name);
    return made;
  }();
  std::string name;
  if (const std::unique_ptr<SSL, void (*)(SSL*)> ssl{SSL_new(context), SSL_free}) {
    SSL_set_app_data(ssl.get(), &name);
    SSL_set_bio(ssl.get(), BIO_new_mem_buf(hello.data(), static_cast<int>(hello.size())),
                BIO_new(BIO_s_null()));
    SSL_accept(ssl.get());
  }
  ERR_clear_error();
  return name;
}

}  // namespace tenace
