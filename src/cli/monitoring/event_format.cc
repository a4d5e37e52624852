#include "cli/monitoring/event_format.h"

#include <algorithm>
#include <ctime>
#include <span>

#include <fmt/core.h>

#include "base/byte_io.h"
#include "base/constant_names.h"
#include "base/reason.h"
#include "base/text.h"
#include "cli/messages/message_support.h"
#include "message/route_trace.h"
#include "monitor/resource_classes.h"

namespace tenace {
namespace {

constexpr size_t kEventLabelWidth = 32;

// Groups do not nest in events. One that does is shown beside its parent's members.
std::span<const PcfParameter> members_of(std::span<const PcfParameter> rest) {
  if (rest.front().type != MQCFT_GROUP) return {};
  return rest.subspan(1, std::min<size_t>(rest.front().numbers.front(), rest.size() - 1));
}

// A resource topic numbers its figures from 0. Empty for any other message.
std::span<const monitor::Element> elements_of(const PcfMessage& pcf) {
  const auto classes = monitor::resource_classes();
  const auto of = static_cast<size_t>(pcf_number(pcf.parameters, MQIAMO_MONITOR_CLASS, -1));
  const auto type = static_cast<size_t>(pcf_number(pcf.parameters, MQIAMO_MONITOR_TYPE, -1));
  if (of >= classes.size() || type >= classes[of].types.size()) return {};
  return classes[of].types[type].elements;
}

class EventNames {
 public:
  EventNames(const PcfMessage& pcf, bool as_constants)
      : elements_(elements_of(pcf)), as_constants_(as_constants) {}

  // MQCA_Q_MGR_NAME becomes "Queue Mgr Name".
  std::string of(std::string_view constant, int64_t number) const {
    if (constant.empty()) return std::to_string(number);
    if (as_constants_) return std::string(constant);
    std::string name;
    for (const std::string_view word : split(constant.substr(constant.find('_') + 1), '_')) {
      name += name.empty() ? "" : " ";
      name += word == "Q" ? "Queue"
                          : std::string(word.substr(0, 1)) + to_lower(word.substr(word.empty() ? 0 : 1));
    }
    return name;
  }

  std::string label(const PcfParameter& parameter) const {
    if (is_figure(parameter)) return std::string(elements_[parameter.selector].label);
    return of(selector_constant(parameter.selector), parameter.selector);
  }

  std::string key(const PcfParameter& parameter) const {
    std::string name = label(parameter);
    std::erase(name, ' ');
    return as_constants_ || is_figure(parameter) ? name : to_lower(name.substr(0, 1)) + name.substr(1);
  }

  Json value(const PcfParameter& parameter) const {
    if (is_figure(parameter)) return parameter.numbers.front();
    Json items = Json::array();
    for (const int64_t number : parameter.numbers) {
      const std::string_view constant = value_constant(parameter.selector, static_cast<int32_t>(number));
      items.push(constant.empty() ? Json(number) : Json(of(constant, number)));
    }
    for (const std::string& text : parameter.strings)
      items.push(parameter.type == MQCFT_BYTE_STRING ? to_upper(to_hex(text)) : std::string(unpadded(text)));
    const bool is_list = parameter.type == MQCFT_INTEGER_LIST || parameter.type == MQCFT_STRING_LIST ||
                         parameter.type == MQCFT_INTEGER64_LIST;
    return is_list || items.items().empty() ? items : items.items().front();
  }

 private:
  bool is_figure(const PcfParameter& parameter) const {
    return parameter.type == MQCFT_INTEGER64 && static_cast<size_t>(parameter.selector) < elements_.size();
  }

  std::span<const monitor::Element> elements_;
  bool as_constants_;
};

std::string plain(const Json& value) {
  if (value.kind() != Json::Kind::kArray)
    return value.kind() == Json::Kind::kText ? printable(value.text()) : value.dump();
  std::string text;
  for (const Json& item : value.items()) text += (text.empty() ? "" : ", ") + plain(item);
  return text;
}

std::string event_line(size_t indent, std::string_view label, std::string_view value) {
  return fmt::format("{:{}}{:{}} : {}\n", "", indent, label, kEventLabelWidth - indent, value);
}

bool repeats(int32_t group) {
  return group == MQGACF_Q_STATISTICS_DATA || group == MQGACF_CHL_STATISTICS_DATA;
}

Json event_data(const PcfMessage& pcf, const EventNames& names) {
  Json data = Json::object();
  for (std::span<const PcfParameter> rest = pcf.parameters; !rest.empty();
       rest = rest.subspan(1 + members_of(rest).size())) {
    const PcfParameter& parameter = rest.front();
    const std::string key = names.key(parameter);
    if (parameter.type != MQCFT_GROUP) {
      data.set(key, names.value(parameter));
      continue;
    }
    Json group = Json::object();
    for (const PcfParameter& member : members_of(rest)) group.set(names.key(member), names.value(member));
    if (!repeats(parameter.selector) && data[key].is_null()) {
      data.set(key, std::move(group));
      continue;
    }
    Json all = data[key].kind() == Json::Kind::kArray ? data[key] : Json::array();
    if (data[key].kind() == Json::Kind::kObject) all.push(data[key]);
    data.set(key, all.push(std::move(group)));
  }
  return data;
}

}  // namespace

std::string event_text(const ReadEvent& event, size_t number, bool as_constants) {
  const EventNames names(event.pcf, as_constants);
  const PcfMessage& pcf = event.pcf;
  std::string text = fmt::format("**** Message #{} ({} Bytes) on {} {} ****\n", number, event.bytes,
                                 event.from_topic ? "Topic" : "Queue", printable(event.source));
  text +=
      event_line(0, "Event Type",
                 fmt::format("{} [{}]", names.of(command_constant(pcf.command), pcf.command), pcf.command));
  text += event_line(0, "Reason",
                     fmt::format("{} [{}]", names.of(reason_name(pcf.reason), pcf.reason), pcf.reason));
  text += event_line(0, "Event created", printable(put_time_of(event.md)));
  if (pcf.reason == MQRC_CONFIG_CHANGE_OBJECT)
    text += event_line(0, "Object state", pcf.control == MQCFC_LAST ? "After Change" : "Before Change");
  if (!all_zero(bytes_of(event.md.CorrelId)))
    text += event_line(0, "Correlation Id", to_upper(to_hex(bytes_of(event.md.CorrelId))));
  for (std::span<const PcfParameter> rest = pcf.parameters; !rest.empty();
       rest = rest.subspan(1 + members_of(rest).size())) {
    const PcfParameter& parameter = rest.front();
    text += parameter.type == MQCFT_GROUP
                ? "  " + to_upper(names.label(parameter)) + "\n"
                : event_line(2, names.label(parameter), plain(names.value(parameter)));
    for (const PcfParameter& member : members_of(rest))
      text += event_line(4, names.label(member), plain(names.value(member)));
  }
  return text;
}

Json event_json(const ReadEvent& event, bool as_constants) {
  const EventNames names(event.pcf, as_constants);
  const PcfMessage& pcf = event.pcf;
  tm parts{};
  const std::string created = put_time_of(event.md);
  const bool has_time = strptime(created.c_str(), "%Y-%m-%dT%H:%M:%S", &parts) != nullptr;
  Json json = Json::object(
      {{"eventSource", Json::object({{"objectName", event.source},
                                     {"objectType", event.from_topic ? "Topic" : "Queue"},
                                     {"queueMgr", event.queue_manager}})},
       {"eventType", Json::object({{"name", names.of(command_constant(pcf.command), pcf.command)},
                                   {"value", pcf.command}})},
       {"eventReason",
        Json::object({{"name", names.of(reason_name(pcf.reason), pcf.reason)}, {"value", pcf.reason}})},
       {"eventCreation",
        Json::object({{"timeStamp", created}, {"epoch", has_time ? Json(timegm(&parts)) : Json()}})}});
  if (pcf.reason == MQRC_CONFIG_CHANGE_OBJECT)
    json.set("objectState", pcf.control == MQCFC_LAST ? "After Change" : "Before Change");
  if (!all_zero(bytes_of(event.md.CorrelId)))
    json.set("correlationID", to_upper(to_hex(bytes_of(event.md.CorrelId))));
  return json.set("eventData", event_data(pcf, names));
}

}  // namespace tenace
