#include "admin/group_status.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/clock.h"

namespace tenace {
namespace {

// By their MQNHAROLE_* and MQNHASTATUS_* values.
constexpr std::string_view kInstanceRoleNames[] = {"Unknown", "Active", "Replica"};
constexpr std::string_view kInstanceStateNames[] = {"Unknown",  "Normal",    "Checking",    "Synchronizing",
                                                    "Rebasing", "Disk full", "Disconnected"};

int32_t value_named(const auto& names, const Json& name) {
  const auto found = std::ranges::find(names, name.text());
  return found == std::end(names) ? 0 : static_cast<int32_t>(found - std::begin(names));
}

}  // namespace

std::string InstanceStatus::in_sync_time() const {
  return in_sync_wall_ms == 0 ? "" : format_utc(in_sync_wall_ms, "%Y-%m-%dT%H:%M:%SZ");
}

InstanceStatus GroupStatus::own() const {
  const auto found = std::ranges::find(instances, instance, &InstanceStatus::name);
  return found == instances.end() ? InstanceStatus{instance} : *found;
}

std::string GroupStatus::active() const {
  const auto found = std::ranges::find(instances, MQNHAROLE_ACTIVE, &InstanceStatus::role);
  return found == instances.end() ? "" : found->name;
}

size_t GroupStatus::in_sync_count() const {
  return std::ranges::count_if(instances, &InstanceStatus::in_sync);
}

std::string_view role_name(int32_t role) { return kInstanceRoleNames[role]; }
std::string_view instance_state_name(int32_t state) { return kInstanceStateNames[state]; }

std::string format_log_position(uint64_t index) {
  return fmt::format("<{}:{}:{}:{}>", index >> 48, index >> 32 & 0xFFFF, index >> 16 & 0xFFFF,
                     index & 0xFFFF);
}

Json group_to_json(const GroupStatus& group) {
  Json instances = Json::array();
  for (const InstanceStatus& one : group.instances) {
    instances.push(Json::object({{"name", one.name},
                                 {"address", one.address},
                                 {"role", role_name(one.role)},
                                 {"state", instance_state_name(one.state)},
                                 {"in_sync", one.in_sync},
                                 {"linked_to_active", one.linked_to_active},
                                 {"linked", one.linked},
                                 {"backlog_bytes", one.backlog_bytes < 0 ? Json() : Json(one.backlog_bytes)},
                                 {"acknowledged", one.acknowledged},
                                 {"in_sync_time_ms", one.in_sync_wall_ms},
                                 {"time_ms", one.updated_wall_ms}}));
  }
  return Json::object({{"instance", group.instance},
                       {"role", role_name(group.own().role)},
                       {"active", group.active().empty() ? Json() : Json(group.active())},
                       {"in_sync", group.in_sync_count()},
                       {"majority", group.majority()},
                       {"term", group.term},
                       {"committed", group.committed},
                       {"elections", group.elections},
                       {"waiting_for", group.waiting_for},
                       {"instances", std::move(instances)}});
}

GroupStatus group_from_json(const Json& json) {
  constexpr int64_t kLargest = int64_t{1} << 52;
  const auto number = [&](const Json& value) { return std::clamp<int64_t>(value.integer(), 0, kLargest); };
  GroupStatus group{json["instance"].text()};
  group.term = number(json["term"]);
  group.committed = number(json["committed"]);
  group.elections = number(json["elections"]);
  group.waiting_for = json["waiting_for"].text();
  for (const Json& one : json["instances"].items()) {
    group.instances.push_back(
        {.name = one["name"].text(),
         .address = one["address"].text(),
         .role = value_named(kInstanceRoleNames, one["role"]),
         .state = value_named(kInstanceStateNames, one["state"]),
         .in_sync = one["in_sync"].boolean(),
         .linked_to_active = one["linked_to_active"].boolean(),
         .linked = one["linked"].boolean(),
         .backlog_bytes = one["backlog_bytes"].is_null() ? -1 : number(one["backlog_bytes"]),
         .acknowledged = static_cast<uint64_t>(number(one["acknowledged"])),
         .in_sync_wall_ms = number(one["in_sync_time_ms"]),
         .updated_wall_ms = number(one["time_ms"])});
  }
  return group;
}

}  // namespace tenace
