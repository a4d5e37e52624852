#include "server/node/status_socket.h"

#include "net/blocking_stream.h"

namespace tenace {
namespace {

constexpr int64_t kGroupStatusPatienceMs = 3000;
constexpr size_t kMaxGroupStatusBytes = size_t{64} << 10;

}  // namespace

Result<std::unique_ptr<Acceptor>> serve_group_status(EventLoop& loop, const QueueManagerPaths& paths,
                                                     std::function<GroupStatus()> status) {
  const auto tell = [status = std::move(status)](std::unique_ptr<Stream> stream) {
    stream->write(group_to_json(status()).dump() + "\n");
    stream->finish();
  };
  return listen_local(loop, paths.group_socket(), {tell, [](const Error&) { return std::string(); }});
}

Result<GroupStatus> fetch_group_status(const QueueManagerPaths& paths) {
  TENACE_ASSIGN(const auto stream, connect_local(paths.group_socket(), kGroupStatusPatienceMs));
  std::string text;
  while (!text.ends_with('\n') && text.size() < kMaxGroupStatusBytes) {
    char buffer[4096];
    TENACE_ASSIGN(const size_t count, stream->receive(buffer, sizeof buffer, kGroupStatusPatienceMs));
    if (count == 0)
      return Error{MQRC_CONNECTION_BROKEN, "This instance of " + paths.name + " does not answer"};
    text.append(buffer, count);
  }
  TENACE_ASSIGN(const Json json, Json::parse(text));
  return group_from_json(json);
}

}  // namespace tenace
