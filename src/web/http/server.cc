#include "web/http/server.h"

#include <algorithm>

#include "web/http/failure.h"
#include "web/limits.h"

namespace tenace::web {
namespace {

constexpr int64_t kTickMs = 1000;

void turn_away(Stream& stream) {
  HttpResponse response = failure_response({kOverloaded, "All " + std::to_string(kMaxHttpConnections) +
                                                             " HTTP connections have a request under way."});
  response.with("Content-Length", std::to_string(response.body.size())).with("Connection", "close");
  stream.write(encode_head(response) + response.body);
  stream.finish();
}

}  // namespace

HttpServer::HttpServer(EventLoop& loop, const Clock& clock,
                       std::function<void(const std::shared_ptr<Exchange>&)> handler)
    : hub_{loop, clock, std::move(handler), [this](HttpConnection& closed) { connections_.erase(&closed); }},
      timer_(loop) {}

void HttpServer::add(std::unique_ptr<Stream> stream) {
  if (connections_.size() >= kMaxHttpConnections && !make_room()) return turn_away(*stream);
  if (connections_.empty()) timer_.start(kTickMs, [this] { tick(); });
  const auto connection = std::make_shared<HttpConnection>(hub_, std::move(stream));
  connections_.emplace(connection.get(), connection);
  connection->start();
}

bool HttpServer::make_room() {
  HttpConnection* idlest = std::ranges::max_element(connections_, {}, [](const auto& entry) {
                             return entry.first->seconds_without_request().value_or(-1);
                           })->first;
  if (!idlest->seconds_without_request()) return false;
  idlest->close_soon();
  return true;
}

void HttpServer::tick() {
  for (const auto& connection : all()) connection->tick();
  if (!connections_.empty()) timer_.start(kTickMs, [this] { tick(); });
}

void HttpServer::close_all() {
  for (const auto& connection : all()) connection->close_soon();
}

std::vector<std::shared_ptr<HttpConnection>> HttpServer::all() const {
  std::vector<std::shared_ptr<HttpConnection>> copy;
  for (const auto& entry : connections_) copy.push_back(entry.second);
  return copy;
}

}  // namespace tenace::web
