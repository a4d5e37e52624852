#pragma once

#include <list>
#include <map>
#include <string>
#include <vector>

#include "engine/common/budget.h"

namespace tenace::core {

struct Subscription;

// Finds the subscriptions whose topic string matches a publication's, at a cost that does not grow with those
// that do not.
class SubscriptionTree {
  struct Node;
  struct Member {
    Subscription* subscription;
    std::string pattern;  // Only with MQWS_CHAR.
  };

 public:
  struct Place {
    Node* node = nullptr;  // Null with MQWS_CHAR.
    std::list<Member>::iterator member;
  };

  explicit SubscriptionTree(Budget& budget) : budget_(budget), root_(&nodes_.emplace_back()) {}

  // `schema` is as for topic_matches().
  Place add(std::string_view pattern, int schema, Subscription& subscription);
  void remove(const Place& place);
  std::vector<Subscription*> match(std::string_view topic);

 private:
  // One level of a pattern. '+' and '#' are levels like any other.
  struct Node {
    Node* parent = nullptr;
    std::string level;
    std::map<std::string_view, Node*> children;
    std::list<Member> members;
    std::list<Node>::iterator self;
    uint64_t reached_in_step = 0;
  };

  void reach(Node* node, std::vector<Node*>& reached);
  void match_characters(std::string_view topic, std::vector<Subscription*>& matches);

  Budget& budget_;
  std::list<Node> nodes_;  // Not nested, since a pattern can have thousands of levels.
  Node* root_;
  uint64_t step_ = 0;
  // Wildcards for characters ignore levels, so those patterns are found by what precedes their first.
  std::map<std::string, std::list<Member>, std::less<>> by_prefix_;
  std::map<size_t, size_t> prefix_lengths_;  // How many prefixes have each.
};

}  // namespace tenace::core
