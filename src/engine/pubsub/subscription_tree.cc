#include "engine/pubsub/subscription_tree.h"

#include <utility>

#include <cmqc.h>
#include <cmqcfc.h>

#include "base/check.h"
#include "base/text.h"
#include "engine/pubsub/topic_match.h"

namespace tenace::core {
namespace {

std::string_view literal_prefix(std::string_view pattern) {
  return pattern.substr(0, pattern.find_first_of("*?%"));
}

}  // namespace

SubscriptionTree::Place SubscriptionTree::add(std::string_view pattern, int schema,
                                              Subscription& subscription) {
  if (schema == MQWS_CHAR) {
    const auto [entry, is_new] = by_prefix_.try_emplace(std::string(literal_prefix(pattern)));
    if (is_new) ++prefix_lengths_[entry->first.size()];
    return {nullptr, entry->second.insert(entry->second.end(), {&subscription, std::string(pattern)})};
  }
  Node* node = root_;
  for (const std::string_view level : split(pattern, '/')) {
    auto child = node->children.find(level);
    if (child == node->children.end()) {
      const auto made = nodes_.insert(nodes_.end(), {node, std::string(level)});
      made->self = made;
      child = node->children.emplace(made->level, &*made).first;
    }
    node = child->second;
  }
  return {node, node->members.insert(node->members.end(), {&subscription})};
}

void SubscriptionTree::remove(const Place& place) {
  if (place.node == nullptr) {
    const auto entry = by_prefix_.find(literal_prefix(place.member->pattern));
    TENACE_CHECK(entry != by_prefix_.end());
    entry->second.erase(place.member);
    if (!entry->second.empty()) return;
    if (--prefix_lengths_[entry->first.size()] == 0) prefix_lengths_.erase(entry->first.size());
    by_prefix_.erase(entry);
    return;
  }
  place.node->members.erase(place.member);
  for (Node* node = place.node; node != root_ && node->members.empty() && node->children.empty();) {
    Node* const parent = node->parent;
    parent->children.erase(node->level);
    nodes_.erase(node->self);
    node = parent;
  }
}

// A '#' can stand for no level at all, so reaching a node reaches those too.
void SubscriptionTree::reach(Node* node, std::vector<Node*>& reached) {
  while (node != nullptr && std::exchange(node->reached_in_step, step_) != step_) {
    budget_.spend_on_look();
    reached.push_back(node);
    const auto any = node->children.find("#");
    node = any == node->children.end() ? nullptr : any->second;
  }
}

std::vector<Subscription*> SubscriptionTree::match(std::string_view topic) {
  std::vector<Node*> reached;
  ++step_;
  reach(root_, reached);
  for (const std::string_view level : split(topic, '/')) {
    ++step_;
    for (Node* node : std::exchange(reached, {})) {
      if (node->level == "#") reach(node, reached);
      for (const std::string_view name : {level, std::string_view("+")}) {
        if (const auto child = node->children.find(name); child != node->children.end())
          reach(child->second, reached);
      }
    }
  }
  std::vector<Subscription*> matches;
  for (const Node* node : reached) {
    for (const Member& member : node->members) matches.push_back(member.subscription);
  }
  match_characters(topic, matches);
  return matches;
}

void SubscriptionTree::match_characters(std::string_view topic, std::vector<Subscription*>& matches) {
  for (const auto& [length, count] : prefix_lengths_) {
    if (length > topic.size()) return;
    const auto entry = by_prefix_.find(topic.substr(0, length));
    if (entry == by_prefix_.end()) continue;
    for (const auto& [subscription, pattern] : entry->second) {
      budget_.spend_on_look();
      if (pattern == topic || topic_matches(pattern, MQWS_CHAR, topic)) matches.push_back(subscription);
    }
  }
}

}  // namespace tenace::core
