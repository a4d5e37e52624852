// Resource topics, configuration events, start and stop events, and the verb behind `tenace history`.
#include "admin/config_events.h"
#include "engine/engine.h"
#include "monitor/history_report.h"
#include "monitor/resource_topics.h"
#include "server/services.h"

namespace tenace {
namespace {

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

  void quiesce() override {
    manager_.engine.raise({Event(MQCMD_Q_MGR_EVENT, MQRC_Q_MGR_NOT_ACTIVE)
                               .integer(MQIACF_REASON_QUALIFIER, MQRQ_Q_MGR_QUIESCING)});
  }

  void stop() override {
    topics_.stop();
    manager_.engine.end_statistics_interval();
  }

 private:
  const admin::QueueManager& manager_;
  monitor::ResourceTopics topics_;
};

}  // namespace

std::unique_ptr<Service> make_monitoring(const admin::QueueManager& manager, const QueueManagerPaths& paths,
                                         const DiskStore& store, Executor& executor, ControlVerbs& verbs) {
  return std::make_unique<Monitoring>(manager, paths, store, executor, verbs);
}

}  // namespace tenace
