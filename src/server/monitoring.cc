// Resource topics, configuration events, start and stop events, and the verb behind `tenace history`.
#include <unistd.h>

#include <climits>

#include "admin/config_events.h"
#include "engine/engine.h"
#include "monitor/history_report.h"
#include "monitor/resource_topics.h"
#include "server/runtime/spawn.h"
#include "server/services.h"

namespace tenace {
namespace {

// The kernel has these figures at hand, so this waits for no disk.
HostStatus host_status(const QueueManagerPaths& paths, const StoreStats& store) {
  char host[HOST_NAME_MAX + 1] = {};
  gethostname(host, HOST_NAME_MAX);
  HostStatus status{.host_name = host,
                    .installation_path = installation_folder(),
                    .data_path = paths.folder + "/",
                    .log_path = paths.store() + "/",
                    .live_bytes = store.live_bytes,
                    .segment_bytes = store.segment_bytes,
                    .checkpoints = store.checkpoints};
  if (monitor::FileSystemUse use; monitor::read_use(paths.store(), use) && use.bytes > 0) {
    status.file_system_megabytes = static_cast<int32_t>(std::min<uint64_t>(use.bytes >> 20, INT32_MAX));
    status.file_system_percent_used = static_cast<int32_t>(use.used_bytes * 100 / use.bytes);
  }
  return status;
}

class Monitoring final : public Service {
 public:
  Monitoring(const admin::QueueManager& manager, const QueueManagerPaths& paths, const DiskStore& store,
             Executor& executor, ControlVerbs& verbs)
      : manager_(manager), topics_(manager, paths, store, executor) {
    Engine& engine = manager.engine;
    engine.on_recorded([&engine](const HistoryEntry& change) { admin::raise_config_events(engine, change); });
    verbs.add(monitor::kHistoryVerb, [&manager](const ControlRequest& request, const ControlDone& done) {
      monitor::HistoryReader reader(manager.engine, request.principal,
                                    monitor::HistoryFilter::from_words(request.args));
      manager.slices.run([&manager, reader, done]() mutable {
        if (reader.step()) return true;
        manager.engine.when_durable([done, entries = reader.take()] { done({.values = entries}); });
        return false;
      });
    });
  }

  Status start() override {
    topics_.start();
    return {};
  }

  void ready() override {
    Event active(MQCMD_Q_MGR_EVENT, MQRC_Q_MGR_ACTIVE);
    if (manager_.controls.group != nullptr) active.integer(MQIACF_REASON_QUALIFIER, MQRQ_REPLICA_ACTIVATED);
    manager_.engine.raise({active});
  }

  void quiesce() override { announce_end(MQRQ_Q_MGR_QUIESCING); }

  void stop() override {
    announce_end(MQRQ_Q_MGR_STOPPING);
    topics_.stop();
    manager_.engine.end_statistics_interval();
  }

 private:
  void announce_end(int32_t qualifier) {
    if (std::exchange(announced_end_, true)) return;
    manager_.engine.raise(
        {Event(MQCMD_Q_MGR_EVENT, MQRC_Q_MGR_NOT_ACTIVE).integer(MQIACF_REASON_QUALIFIER, qualifier)});
  }

  const admin::QueueManager& manager_;
  monitor::ResourceTopics topics_;
  bool announced_end_ = false;
};

}  // namespace

std::unique_ptr<Service> make_monitoring(const admin::QueueManager& manager, const QueueManagerPaths& paths,
                                         const DiskStore& store, Executor& executor, ControlVerbs& verbs,
                                         Controls& controls) {
  controls.host_status = [&paths, &store] { return host_status(paths, store.stats()); };
  return std::make_unique<Monitoring>(manager, paths, store, executor, verbs);
}

}  // namespace tenace
