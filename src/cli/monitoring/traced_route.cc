#include "cli/monitoring/traced_route.h"

#include <fmt/core.h>

#include "base/constant_names.h"
#include "base/reason.h"
#include "base/text.h"

namespace tenace {
namespace {

std::vector<PcfSpan> operations_of(PcfSpan activity) {
  return pcf_groups(activity.subspan(1), MQGACF_OPERATION);
}

PcfSpan last_operation(PcfSpan activity) {
  const std::vector<PcfSpan> operations = operations_of(activity);
  return operations.empty() ? PcfSpan() : operations.back();
}

// Why it was discarded or dead-lettered. The descriptor's own Feedback comes before that.
int32_t feedback_of(PcfSpan operation) {
  const std::vector<PcfSpan> message =
      operation.empty() ? std::vector<PcfSpan>() : pcf_groups(operation.subspan(1), MQGACF_MESSAGE);
  const PcfSpan behind = message.empty() ? operation : PcfSpan(message.front().end(), operation.end());
  return pcf_number(behind, MQIACF_FEEDBACK);
}

bool is_last(PcfSpan operation) {
  const int32_t type = pcf_number(operation, MQIACF_OPERATION_TYPE);
  return type == MQOPER_DISCARD ||
         (type == MQOPER_PUT && pcf_string(operation, MQCA_REMOTE_Q_MGR_NAME).empty());
}

struct Hop {
  std::string queue;
  std::string queue_manager;
  int32_t persistence = MQPER_PERSISTENCE_AS_Q_DEF;
  std::string sequel;

  std::string line() const {
    const char* word = persistence == MQPER_PERSISTENT       ? "Persistent"
                       : persistence == MQPER_NOT_PERSISTENT ? "Not persistent"
                                                             : "Persistence not known";
    return printable(fmt::format("AMQ8666I: Queue '{}' on queue manager '{}'. {}{}.", queue, queue_manager,
                                 word, sequel)) +
           "\n";
  }
};

std::string describe_end(PcfSpan operation) {
  const int32_t feedback = feedback_of(operation);
  if (feedback == MQFB_NONE || feedback == MQFB_NOT_DELIVERED) return "";
  return fmt::format(
      "; {} because of {}",
      pcf_number(operation, MQIACF_OPERATION_TYPE) == MQOPER_DISCARD ? "discarded" : "dead-lettered",
      feedback == MQFB_MAX_ACTIVITIES ? "its limit of activities" : describe_reason(feedback));
}

void add_hop(std::vector<Hop>& hops, PcfSpan operation) {
  const int32_t type = pcf_number(operation, MQIACF_OPERATION_TYPE);
  if (type == MQOPER_SEND && !hops.empty())
    hops.back().sequel = "; sent on channel " + pcf_string(operation, MQCACH_CHANNEL_NAME);
  if (type != MQOPER_PUT && type != MQOPER_GET && type != MQOPER_DISCARD) return;
  const std::string resolved = pcf_string(operation, MQCACF_RESOLVED_Q_NAME);
  Hop hop{resolved.empty() ? pcf_string(operation, MQCA_Q_NAME) : resolved,
          pcf_string(operation, MQCA_Q_MGR_NAME),
          pcf_number(operation, MQIACF_PERSISTENCE, MQPER_PERSISTENCE_AS_Q_DEF), describe_end(operation)};
  const bool is_known = type == MQOPER_GET && !hops.empty() && hops.back().queue == hop.queue &&
                        hops.back().queue_manager == hop.queue_manager;
  (is_known ? hops.back() : hops.emplace_back()) = std::move(hop);
}

std::string shown_value(const PcfParameter& parameter) {
  std::string text;
  for (const int64_t number : parameter.numbers) {
    const std::string_view constant = value_constant(parameter.selector, static_cast<int32_t>(number));
    text += " " + (constant.empty() ? std::to_string(number) : std::string(constant));
  }
  for (const std::string& each : parameter.strings)
    text += parameter.type == MQCFT_BYTE_STRING ? " X'" + to_upper(to_hex(each)) + "'"
                                                : " '" + printable(unpadded(each)) + "'";
  return text;
}

}  // namespace

void TracedRoute::add(PcfSpan parameters) {
  for (const PcfSpan activity : pcf_groups(parameters, MQGACF_ACTIVITY)) {
    const int64_t number = int64_t{pcf_number(activity, MQIACF_RECORDED_ACTIVITIES,
                                              static_cast<int32_t>(activities_.size()) + 1)} +
                           pcf_number(activity, MQIACF_UNRECORDED_ACTIVITIES);
    activities_[number] = {activity.begin(), activity.end()};
  }
}

bool TracedRoute::is_complete() const {
  if (empty()) return false;
  const PcfItems& last = activities_.rbegin()->second;
  return is_last(last_operation(last)) &&
         pcf_number(last, MQIACF_RECORDED_ACTIVITIES) <= std::ssize(activities_);
}

bool TracedRoute::has_arrived() const {
  return is_complete() && describe_end(last_operation(activities_.rbegin()->second)).empty();
}

std::string TracedRoute::summary() const {
  std::vector<Hop> hops;
  for (const auto& [number, activity] : activities_) {
    for (const PcfSpan operation : operations_of(activity)) add_hop(hops, operation);
  }
  std::string text;
  for (const Hop& hop : hops) text += hop.line();
  return text;
}

std::string TracedRoute::details(bool all) const {
  std::string text;
  for (const auto& [number, activity] : activities_) {
    std::vector<std::pair<int32_t, int64_t>> open;  // Each group, and how many of its members are to come.
    for (const PcfParameter& parameter : activity) {
      while (!open.empty() && open.back().second <= 0) open.pop_back();
      const bool is_detail =
          !open.empty() && open.back().first == MQGACF_MQMD && parameter.selector != MQIACF_PERSISTENCE;
      const std::string_view name = selector_constant(parameter.selector);
      if (all || !is_detail) {
        text += fmt::format("{:{}}{}:{}\n", "", open.size() * 2 + 1,
                            name.empty() ? std::to_string(parameter.selector) : std::string(name),
                            parameter.type == MQCFT_GROUP ? "" : shown_value(parameter));
      }
      if (!open.empty()) --open.back().second;
      if (parameter.type == MQCFT_GROUP) open.emplace_back(parameter.selector, parameter.numbers.front());
    }
  }
  return text;
}

}  // namespace tenace
