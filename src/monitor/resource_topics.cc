#include "monitor/resource_topics.h"

#include <algorithm>

#include "catalog/walk.h"
#include "engine/engine.h"

namespace tenace::monitor {

ResourceTopics::ResourceTopics(const admin::QueueManager& manager, const QueueManagerPaths& paths,
                               const DiskStore& store, Executor& executor)
    : manager_(manager),
      engine_(manager.engine),
      paths_(paths),
      store_(store),
      executor_(executor),
      names_(engine_.catalog().name()),
      alarm_(manager.alarms.make_alarm()) {}

void ResourceTopics::start() {
  running_ = true;
  engine_.on_catalog_change([this](ObjectType type, const std::string& name) {
    if (running_ && type == ObjectType::kSubscription) on_subscription(name);
    if (running_ && type == ObjectType::kQueue && !subscriptions_.empty()) add_queue_feeds(name);
  });
  // Durable ones have had their metadata.
  for (const auto& [name, subscription] : engine_.catalog().all(ObjectType::kSubscription)) {
    if (!subscription.text(MQCA_TOPIC_STRING).starts_with(kSystemTopics)) continue;
    subscriptions_.insert(name);
    add_feeds_for(subscription.text(MQCA_TOPIC_STRING));
  }
}

void ResourceTopics::stop() {
  running_ = false;
  alarm_->cancel();
  feeds_.clear();
}

void ResourceTopics::on_subscription(const std::string& name) {
  const Object* subscription = engine_.catalog().find(ObjectType::kSubscription, name);
  if (subscription == nullptr) {
    subscriptions_.erase(name);
    return;
  }
  const std::string pattern = subscription->text(MQCA_TOPIC_STRING);
  if (!pattern.starts_with(kSystemTopics) || !subscriptions_.insert(name).second) return;
  // Monitors subscribe to thousands of queues, one by one.
  if (const std::string queue = names_.queue_behind(pattern); queue.empty() || queue == "*") {
    for (const auto& [topic, metadata] : names_.describe(manager_.controls.group != nullptr))
      engine_.publish_own(topic, metadata, name);
  }
  add_feeds_for(pattern);
}

void ResourceTopics::add_feeds_for(const std::string& pattern) {
  const std::string queue = names_.queue_behind(pattern);
  if (!queue.empty() && queue != "*") return add_queue_feeds(queue);
  const GroupControl* group = manager_.controls.group;
  for (const ResourceClass& of : resource_classes()) {
    for (const ResourceType& type : of.types) {
      if (!of.is_by_object()) add_feed(of, type, "");
      if (type.source != ResourceType::kInstance || group == nullptr) continue;
      for (const InstanceStatus& instance : group->status().instances) {
        if (instance.role != MQNHAROLE_ACTIVE) add_feed(of, type, instance.name);
      }
    }
  }
  if (queue.empty()) return;
  manager_.slices.run([this, walk = CatalogWalk(engine_.catalog(), {ObjectType::kQueue})]() mutable {
    const Object* next = running_ ? walk.next() : nullptr;
    if (next != nullptr) add_queue_feeds(next->name());
    return next != nullptr;
  });
}

void ResourceTopics::add_queue_feeds(const std::string& queue) {
  const ResourceClass& of =
      *std::ranges::find(resource_classes(), ResourceType::kQueue, &ResourceClass::source);
  for (const ResourceType& type : of.types) {
    // A queue that comes back under the same name counts from nothing.
    if (engine_.queue_tally(queue) == nullptr) {
      feeds_.erase(names_.data_topic(of, type, queue));
    } else {
      add_feed(of, type, queue);
    }
  }
}

void ResourceTopics::add_feed(const ResourceClass& of, const ResourceType& type, const std::string& object) {
  std::string topic = names_.data_topic(of, type, object);
  if (feeds_.contains(topic) || !engine_.has_subscriber(topic)) return;
  Feed& feed = feeds_.emplace(std::move(topic), Feed{&of, &type, object}).first->second;
  read(feed);  // Its first interval starts now.
  if (type.source == ResourceType::kHost && !host_) measure_host([] {});
  plan();
}

void ResourceTopics::plan() {
  if (std::exchange(planned_, true)) return;
  alarm_->start(kResourceIntervalMs, [this] {
    const auto is_of_host = [](const auto& entry) {
      return entry.second.type->source == ResourceType::kHost;
    };
    if (std::ranges::any_of(feeds_, is_of_host)) return measure_host([this] { publish_all(); });
    host_.reset();
    publish_all();
  });
}

void ResourceTopics::measure_host(std::function<void()> then) {
  const auto figures = std::make_shared<std::optional<HostFigures>>();
  executor_.run(
      Lane::kReports, [figures, paths = paths_] { *figures = read_host_figures(paths); },
      [this, figures, then = std::move(then)] {
        host_before_ = std::exchange(host_, *figures);
        store_before_ = std::exchange(store_now_, store_.stats());
        then();
      });
}

void ResourceTopics::publish_all() {
  manager_.slices.run([this, last = std::string()]() mutable {
    const auto next = feeds_.upper_bound(last);
    if (next == feeds_.end()) {
      planned_ = false;
      if (!feeds_.empty()) plan();
      return false;
    }
    last = next->first;
    if (!engine_.has_subscriber(last)) {
      feeds_.erase(next);
    } else if (const std::optional<Reading> reading = read(next->second)) {
      publish(last, next->second, *reading);
    }
    return true;
  });
}

std::optional<Reading> ResourceTopics::read(Feed& feed) {
  const int64_t now_ms = manager_.clock.steady_ms();
  Reading reading{.interval_us = (now_ms - std::exchange(feed.last_ms, now_ms)) * 1000};
  Activity& activity = engine_.activity();
  switch (feed.type->source) {
    case ResourceType::kHost:
      if (!host_ || !host_before_) return std::nullopt;
      std::tie(reading.host, reading.host_before) = std::pair(*host_, *host_before_);
      std::tie(reading.store, reading.store_before) = std::pair(store_now_, store_before_);
      return reading;
    case ResourceType::kQueue: {
      const Tally* tally = engine_.queue_tally(feed.object);
      if (tally == nullptr) return std::nullopt;
      reading.tally = tally->take_since(feed.tally);
      reading.queue = *engine_.queue_status(feed.object);
      return reading;
    }
    case ResourceType::kInstance: {
      const GroupStatus group = manager_.controls.group->status();
      const auto found = std::ranges::find(group.instances, feed.object, &InstanceStatus::name);
      if (found == group.instances.end() || found->backlog_bytes < 0) return std::nullopt;
      reading.instance = *found;
      return reading;
    }
    case ResourceType::kConnections:
      reading.connections = activity.connections.take(Gauge::kResourceTopics);
      break;
    case ResourceType::kSubscriptions:
      for (const bool durable : {false, true})
        reading.subscriptions[durable] = activity.subscriptions[durable][0].take(Gauge::kResourceTopics);
      break;
    case ResourceType::kCalls:
      break;
  }
  reading.tally = activity.tally.take_since(feed.tally);
  return reading;
}

void ResourceTopics::publish(const std::string& topic, const Feed& feed, const Reading& reading) {
  Event figures(MQCMD_NONE);
  figures.text(MQCA_Q_MGR_NAME, engine_.catalog().name(), MQ_Q_MGR_NAME_LENGTH)
      .count(MQIAMO_MONITOR_CLASS, feed.of - resource_classes().data())
      .count(MQIAMO_MONITOR_TYPE, feed.type - feed.of->types.data())
      .add({MQCFT_INTEGER64, MQIAMO64_MONITOR_INTERVAL, {reading.interval_us}});
  if (feed.type->source == ResourceType::kQueue)
    figures.text(MQCA_Q_NAME, feed.object, MQ_Q_NAME_LENGTH).integer(MQIACF_OBJECT_TYPE, MQOT_Q);
  if (feed.type->source == ResourceType::kInstance)
    figures.text(MQCACF_NHA_INSTANCE_NAME, feed.object, MQ_NHA_INSTANCE_NAME_LENGTH);
  int32_t number = 0;
  for (const Element& element : feed.type->elements)
    figures.add({MQCFT_INTEGER64, number++, {element.read(reading)}});
  engine_.publish_own(topic, figures);
}

}  // namespace tenace::monitor
