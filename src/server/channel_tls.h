#pragma once

#include <map>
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
      : engine_(engine), paths_(paths), executor_(executor) {}

  // Lets a TCP peer open with a TLS handshake.
  std::unique_ptr<Stream> offer(std::unique_ptr<Stream> stream);
  static bool is_asked_for(const Object& channel);
  // For a call by a channel that asks for TLS. `done` runs once, perhaps at once.
  void make_session_for_call(const Object& channel, SessionMade done);

 private:
  std::string label_asked_for(std::string_view hello) const;
  // An empty `label` means the queue manager's CERTLABL.
  void load(const std::string& label, KeyLoader::Loaded done);

  const Engine& engine_;
  const QueueManagerPaths& paths_;
  Executor& executor_;
  std::map<std::string, KeyLoader> loaders_;  // By a channel's CERTLABL.
};

}  // namespace tenace
