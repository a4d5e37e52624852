#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "admin/group_status.h"
#include "engine/activity.h"
#include "engine/status.h"
#include "monitor/host_figures.h"
#include "store/open_store.h"

// What the resource topics publish. Monitors name their metrics after the labels, so those are IBM's. Only
// what Tenace measures is here.
namespace tenace::monitor {

// The figures of one publication. Each type fills in the part that its elements read.
struct Reading {
  int64_t interval_us = 0;
  Tally tally;  // Its rise in the interval.
  QueueStatus queue;
  Gauge::Range connections;
  std::array<Gauge::Range, 2> subscriptions;  // Not durable, then durable.
  HostFigures host, host_before;
  StoreStats store, store_before;
  InstanceStatus instance;
};

struct Element {
  std::string_view label;
  int32_t unit;  // MQIAMO_MONITOR_*.
  int64_t (*read)(const Reading&);
};

struct ResourceType {
  enum Source : uint8_t { kHost, kCalls, kConnections, kSubscriptions, kQueue, kInstance };

  std::string_view name;
  std::string_view description;
  Source source;
  std::span<const Element> elements;
};

struct ResourceClass {
  std::string_view name;
  std::string_view description;
  std::span<const ResourceType> types;

  ResourceType::Source source() const { return types.front().source; }
  bool is_by_object() const {
    return source() == ResourceType::kQueue || source() == ResourceType::kInstance;
  }
};

// A class's number is its place here, and likewise for types and elements.
std::span<const ResourceClass> resource_classes();

}  // namespace tenace::monitor
