#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "catalog/walk.h"
#include "engine/engine.h"

namespace tenace::admin {

// Finds the topic strings that have a topic object, a subscription, a publisher or a retained publication.
class TopicSurvey {
 public:
  struct Publisher {
    ConnectionId connection = 0;
    Publications publications;
  };
  struct Node {
    std::vector<std::string> subscriptions;
    std::vector<Publisher> publishers;
  };
  using Nodes = std::map<std::string, Node>;

  // In `pattern`, a level '+' stands for any one level, and '#' for any number of them.
  TopicSurvey(const Engine& engine, std::string pattern);

  // Looks at one object, connection or retained publication. Returns whether there was one.
  bool step();
  Nodes& nodes() { return nodes_; }

 private:
  // Null unless the pattern covers the string.
  Node* node_for(const std::string& topic_string);

  const Engine* engine_;
  std::string pattern_;
  CatalogWalk walk_;
  std::vector<ConnectionStatus> connections_;
  std::optional<std::string> last_retained_ = "";  // None once they are over.
  Nodes nodes_;
};

}  // namespace tenace::admin
