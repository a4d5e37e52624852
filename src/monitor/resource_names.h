#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/event.h"
#include "monitor/resource_classes.h"

// The topic strings under $SYS/MQ, and the metadata that tells monitors about them.
namespace tenace::monitor {

inline constexpr std::string_view kSystemTopics = "$SYS/MQ/";

class ResourceNames {
 public:
  explicit ResourceNames(const std::string& queue_manager);

  // `object` is a queue or an instance, for a class that is by object.
  std::string data_topic(const ResourceClass& of, const ResourceType& type, std::string_view object) const;
  // The one queue that a subscription's topic string can be about. Empty if it is about none, and "*" if a
  // wildcard lets it be about any.
  std::string queue_behind(std::string_view pattern) const;

  struct Description {
    std::string topic;
    Event metadata;
  };
  std::vector<Description> describe(bool in_group) const;

 private:
  Description describe_elements(const ResourceClass& of, const ResourceType& type) const;

  std::string queue_manager_;
  std::string root_;
};

}  // namespace tenace::monitor
