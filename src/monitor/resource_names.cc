#include "monitor/resource_names.h"

#include <algorithm>

#include <fmt/core.h>

namespace tenace::monitor {
namespace {

// A name's own slash would be a level of the topic.
std::string with_replaced(std::string_view name, char from, char to) {
  std::string changed(name);
  std::ranges::replace(changed, from, to);
  return changed;
}

Event& add_whole_text(Event& event, Selector selector, std::string_view text) {
  return event.text(selector, text, text.size());
}

}  // namespace

ResourceNames::ResourceNames(const std::string& queue_manager)
    : queue_manager_(queue_manager),
      root_(fmt::format("{}INFO/QMGR/{}/Monitor/", kSystemTopics, queue_manager)) {}

std::string ResourceNames::data_topic(const ResourceClass& of, const ResourceType& type,
                                      std::string_view object) const {
  return fmt::format("{}{}/{}{}", root_, of.name,
                     of.is_by_object() ? with_replaced(object, '/', '&') + "/" : "", type.name);
}

std::string ResourceNames::queue_behind(std::string_view pattern) const {
  const std::string start = root_ + "STATQ/";
  const size_t wildcard = pattern.find_first_of("#+*?");
  const std::string_view fixed = pattern.substr(0, wildcard);
  if (!fixed.starts_with(start)) return wildcard != pattern.npos && start.starts_with(fixed) ? "*" : "";
  const size_t end = fixed.find('/', start.size());
  if (end == fixed.npos) return wildcard != pattern.npos ? "*" : "";
  return with_replaced(fixed.substr(start.size(), end - start.size()), '&', '/');
}

ResourceNames::Description ResourceNames::describe_elements(const ResourceClass& of,
                                                            const ResourceType& type) const {
  Description described{fmt::format("{}METADATA/{}/{}", root_, of.name, type.name), Event(MQCMD_NONE)};
  Event& metadata = described.metadata;
  metadata.text(MQCA_Q_MGR_NAME, queue_manager_, MQ_Q_MGR_NAME_LENGTH)
      .count(MQIAMO_MONITOR_CLASS, &of - resource_classes().data())
      .count(MQIAMO_MONITOR_TYPE, &type - of.types.data());
  add_whole_text(metadata, MQCA_TOPIC_STRING, data_topic(of, type, "%s"));
  for (const Element& element : type.elements) {
    metadata.group(MQGACF_MONITOR_ELEMENT)
        .count(MQIAMO_MONITOR_ELEMENT, &element - type.elements.data())
        .integer(MQIAMO_MONITOR_DATATYPE, element.unit);
    add_whole_text(metadata, MQCAMO_MONITOR_DESC, element.label);
  }
  return described;
}

std::vector<ResourceNames::Description> ResourceNames::describe(bool in_group) const {
  std::vector<Description> all;
  Description classes{root_ + "METADATA/CLASSES", Event(MQCMD_NONE)};
  classes.metadata.text(MQCA_Q_MGR_NAME, queue_manager_, MQ_Q_MGR_NAME_LENGTH);
  for (const ResourceClass& of : resource_classes()) {
    if (of.source() == ResourceType::kInstance && !in_group) continue;
    const size_t number = &of - resource_classes().data();
    Description types{fmt::format("{}METADATA/{}/TYPES", root_, of.name), Event(MQCMD_NONE)};
    types.metadata.text(MQCA_Q_MGR_NAME, queue_manager_, MQ_Q_MGR_NAME_LENGTH)
        .count(MQIAMO_MONITOR_CLASS, number);
    for (const ResourceType& type : of.types) {
      all.push_back(describe_elements(of, type));
      types.metadata.group(MQGACF_MONITOR_TYPE).count(MQIAMO_MONITOR_TYPE, &type - of.types.data());
      add_whole_text(types.metadata, MQCAMO_MONITOR_TYPE, type.name);
      add_whole_text(types.metadata, MQCAMO_MONITOR_DESC, type.description);
      add_whole_text(types.metadata, MQCA_TOPIC_STRING, all.back().topic);
    }
    classes.metadata.group(MQGACF_MONITOR_CLASS)
        .count(MQIAMO_MONITOR_CLASS, number)
        .integer(MQIAMO_MONITOR_FLAGS,
                 of.is_by_object() ? MQIAMO_MONITOR_FLAGS_OBJNAME : MQIAMO_MONITOR_FLAGS_NONE);
    add_whole_text(classes.metadata, MQCAMO_MONITOR_CLASS, of.name);
    add_whole_text(classes.metadata, MQCAMO_MONITOR_DESC, of.description);
    add_whole_text(classes.metadata, MQCA_TOPIC_STRING, types.topic);
    all.push_back(std::move(types));
  }
  all.push_back(std::move(classes));
  return all;
}

}  // namespace tenace::monitor
