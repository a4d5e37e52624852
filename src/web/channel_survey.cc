#include "web/channel_survey.h"

#include "web/call.h"

namespace tenace::web {
namespace {

std::string_view channel_state_name(int32_t status) {
  constexpr std::pair<int32_t, std::string_view> kNames[] = {
      {MQCHS_BINDING, "binding"},   {MQCHS_STARTING, "starting"},     {MQCHS_RUNNING, "running"},
      {MQCHS_STOPPING, "stopping"}, {MQCHS_RETRYING, "retrying"},     {MQCHS_STOPPED, "stopped"},
      {MQCHS_PAUSED, "paused"},     {MQCHS_REQUESTING, "requesting"}, {MQCHS_INITIALIZING, "initializing"}};
  for (const auto& [value, name] : kNames) {
    if (value == status) return name;
  }
  return "inactive";
}

}  // namespace

std::map<std::string, std::vector<ChannelStatus>> statuses_by_channel(const admin::QueueManager& manager) {
  std::map<std::string, std::vector<ChannelStatus>> instances;
  for (const ChannelControl* control : std::initializer_list<const ChannelControl*>{
           manager.controls.message_channels, manager.controls.client_channels}) {
    if (control == nullptr) continue;
    for (const ChannelStatus& status : control->statuses()) instances[status.name].push_back(status);
  }
  return instances;
}

ChannelSummary summarise_channel(const Object& definition, const std::vector<ChannelStatus>& instances) {
  ChannelSummary summary{&definition};
  for (const ChannelStatus& status : instances) {
    if (summary.running == 0) {
      summary.state = channel_state_name(status.status);
      summary.cause = status.cause;
      summary.next_try_wall_ms = status.next_try_wall_ms;
    }
    if (status.status == MQCHS_RUNNING) ++summary.running;
    summary.messages += status.messages;
    summary.in_doubt = summary.in_doubt || status.in_doubt;
  }
  return summary;
}

std::vector<ChannelSummary> summarise_channels(const admin::QueueManager& manager,
                                               const Principal& principal) {
  auto instances = statuses_by_channel(manager);
  const Catalog& catalog = manager.engine.catalog();
  std::vector<ChannelSummary> summaries;
  for (const auto& [name, definition] : catalog.all(ObjectType::kChannel)) {
    if (may_see(catalog, principal, ObjectType::kChannel, name))
      summaries.push_back(summarise_channel(definition, instances[name]));
  }
  return summaries;
}

}  // namespace tenace::web
