#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

#include "admin/command.h"
#include "monitor/resource_names.h"

namespace tenace::monitor {

inline constexpr int64_t kResourceIntervalMs = 10'000;

// Publishes the resource topics. A topic is measured from the moment that someone subscribes to it, and no
// timer runs while nobody does. It must outlive the engine's last poll().
class ResourceTopics {
 public:
  ResourceTopics(const admin::QueueManager& manager, const QueueManagerPaths& paths, const DiskStore& store,
                 Executor& executor);

  void start();
  void stop();

 private:
  // One data topic that has a subscriber.
  struct Feed {
    const ResourceClass* of;
    const ResourceType* type;
    std::string object;
    int64_t last_ms = 0;
    Tally tally;
  };

  void on_subscription(const std::string& name);
  void add_feeds_for(const std::string& pattern);
  void add_queue_feeds(const std::string& queue);
  void add_feed(const ResourceClass& of, const ResourceType& type, const std::string& object);
  void plan();
  void measure_host(std::function<void()> then);
  void publish_all();
  // None if its object is gone, or cannot be measured now.
  std::optional<Reading> read(Feed& feed);
  void publish(const std::string& topic, const Feed& feed, const Reading& reading);

  const admin::QueueManager& manager_;
  Engine& engine_;
  const QueueManagerPaths& paths_;
  const DiskStore& store_;
  Executor& executor_;
  const ResourceNames names_;
  const std::unique_ptr<Alarm> alarm_;
  bool running_ = false;
  bool planned_ = false;                 // The alarm runs, or a round is under way.
  std::set<std::string> subscriptions_;  // Those under $SYS/MQ.
  std::map<std::string, Feed> feeds_;    // By topic string.
  std::optional<HostFigures> host_, host_before_;
  StoreStats store_now_, store_before_;
};

}  // namespace tenace::monitor
