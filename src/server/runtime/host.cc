#include "server/runtime/host.h"

#include <unistd.h>

#include <algorithm>

#include "net/acceptor.h"
#include "server/door/limits.h"

namespace tenace {

Host::Host(const QueueManagerPaths& paths, Logger& logger, std::optional<size_t> body_cache_bytes) {
  const auto end_process = [&logger](const Error& error) {
    logger.error("TEN5008",
                 "The queue manager stops now, because it can no longer tell what is on the disk: " +
                     error.text + ". Mend the cause and start it again.");
    _exit(kStoreFailureExitCode);
  };
  // The doors report a setting that is wrong.
  const Result<DoorLimits> limits = door_limits(raise_descriptor_limit());
  const size_t open_segments = limits.ok() ? limits->open_segments : 1;
  store_ = open_store(posix_file_system(), paths.store(), executor_, logger,
                      {.cache_bytes = body_cache_bytes.value_or(kDefaultCacheBytes),
                       .on_fatal = end_process,
                       .open_segments = open_segments});
  engine_ = std::make_unique<Engine>(*store_, system_clock(), system_random(), logger);
}

Host::~Host() { halt(); }

void Host::drain() {
  for (const ConnectionStatus& connection : engine_->connections()) engine_->stop_connection(connection.id);
  run_engine_until(loop_, *engine_, [this] { return !engine_->busy(); });
}

Status Host::close() {
  drain();
  return engine_->close();
}

void run_engine_until(EventLoop& loop, Engine& engine, const std::function<bool()>& finished,
                      const std::function<int64_t()>& deadline_ms) {
  bool stopping = false;
  loop.after_each_batch([&] {
    engine.poll();
    if (!stopping && finished()) {
      stopping = true;
      loop.stop();
    }
    return std::min(engine.next_deadline_ms(), deadline_ms ? deadline_ms() : INT64_MAX);
  });
  // The loop runs one more batch as it stops, and that can start more work.
  do {
    stopping = false;
    loop.run();
  } while (!finished());
  loop.after_each_batch({});
}

}  // namespace tenace
