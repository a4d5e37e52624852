#pragma once

#include <functional>
#include <map>
#include <memory>

#include "web/http/connection.h"

namespace tenace::web {

// The HTTP connections of a queue manager, and their limits. It knows nothing of routes, sockets or TLS.
class HttpServer {
 public:
  HttpServer(EventLoop& loop, const Clock& clock,
             std::function<void(const std::shared_ptr<Exchange>&)> handler);

  // When it is full, the connection that has been without a request the longest makes room.
  void add(std::unique_ptr<Stream> stream);
  // Each connection ends once its request is answered.
  void close_all();

  size_t connection_count() const { return connections_.size(); }
  const std::map<int, uint64_t>& responses_by_status() const { return hub_.responses_by_status; }

 private:
  bool make_room();
  void tick();
  // A copy, because a connection may close while it is visited.
  std::vector<std::shared_ptr<HttpConnection>> all() const;

  HttpHub hub_;
  std::map<HttpConnection*, std::shared_ptr<HttpConnection>> connections_;
  Timer timer_;
};

}  // namespace tenace::web
