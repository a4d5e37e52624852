#pragma once

#include <memory>

#include "base/home.h"
#include "catalog/object.h"
#include "net/key_loader.h"
#include "net/tls_stream.h"

namespace tenace {

class Engine;

// The queue manager's side of TLS, for channels of every type. Its key repository is SSLKEYR, or else ssl/key
// in its folder. A changed file counts from the next connection.
class ChannelTls {
 public:
  ChannelTls(const Engine& engine, const QueueManagerPaths& paths, Executor& executor)
      : engine_(engine), paths_(paths), loader_(executor) {}

  // Lets a TCP peer open with a TLS handshake.
  std::unique_ptr<Stream> offer(std::unique_ptr<Stream> stream);
  static bool is_asked_for(const Object& channel);
  // For a call by a channel that asks for TLS. `done` runs once, perhaps at once.
  void make_session_for_call(const Object& channel, SessionMade done);

 private:
  void load(KeyLoader::Loaded done);

  const Engine& engine_;
  const QueueManagerPaths& paths_;
  KeyLoader loader_;
};

}  // namespace tenace
