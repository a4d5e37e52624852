#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/home.h"
#include "catalog/object.h"
#include "net/tls_stream.h"

namespace tenace {

class Engine;

// The queue manager's side of TLS, for channels of every type. Its key repository is SSLKEYR, or else ssl/key
// in its folder. A changed file counts from the next connection.
class ChannelTls {
 public:
  ChannelTls(const Engine& engine, const QueueManagerPaths& paths) : engine_(engine), paths_(paths) {}

  // Lets a TCP peer open with a TLS handshake.
  std::unique_ptr<Stream> offer(std::unique_ptr<Stream> stream);
  // For a call by this channel. None if it has no SSLCIPH.
  Result<std::optional<TlsSession>> session_for_call(const Object& channel);

 private:
  Result<TlsContext> load();

  const Engine& engine_;
  const QueueManagerPaths& paths_;
  KeyRepository repository_;
};

}  // namespace tenace
