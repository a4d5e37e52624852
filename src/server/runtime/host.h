#pragma once

#include <functional>
#include <memory>
#include <optional>

#include "base/home.h"
#include "engine/engine.h"
#include "net/event_loop.h"
#include "server/runtime/thread_executor.h"
#include "store/open_store.h"

namespace tenace {

// What a process exits with when a write or sync of the log fails.
inline constexpr int kStoreFailureExitCode = 71;

// An engine on real files, threads and time, with no doors. The caller holds the InstanceLock, and calls
// Engine::recover() first. If a write or sync of the log fails, the process ends at once.
class Host {
 public:
  Host(const QueueManagerPaths& paths, Logger& logger, std::optional<size_t> body_cache_bytes = {});
  ~Host();

  EventLoop& loop() { return loop_; }
  Engine& engine() { return *engine_; }
  DiskStore& store() { return *store_; }
  Executor& executor() { return executor_; }

  // Ends the connections that are left, and waits for all work.
  void drain();
  // A clean stop.
  Status close();
  // Ends the worker threads, so that what their work uses can be destroyed.
  void halt() { executor_.halt(); }

 private:
  EventLoop loop_;
  ThreadExecutor executor_{loop_};
  std::unique_ptr<DiskStore> store_;
  std::unique_ptr<Engine> engine_;
};

// Runs the loop and the engine. `finished` is asked after each batch of events, and no later than
// `deadline_ms` says. Not from inside the loop.
void run_engine_until(EventLoop& loop, Engine& engine, const std::function<bool()>& finished,
                      const std::function<int64_t()>& deadline_ms = {});

}  // namespace tenace
