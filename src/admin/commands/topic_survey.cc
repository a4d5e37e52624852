#include "admin/commands/topic_survey.h"

#include <algorithm>

#include "base/text.h"

namespace tenace::admin {
namespace {

bool covers_levels(const std::vector<std::string_view>& pattern,
                   const std::vector<std::string_view>& levels) {
  size_t at = 0;
  std::optional<std::pair<size_t, size_t>> retry;  // Behind the last '#', and the levels that it has left.
  for (size_t level = 0; level < levels.size();) {
    if (at < pattern.size() && pattern[at] == "#") {
      retry = {++at, level};
    } else if (at < pattern.size() && (pattern[at] == "+" || pattern[at] == levels[level])) {
      ++at;
      ++level;
    } else if (retry) {
      at = retry->first;
      level = ++retry->second;
    } else {
      return false;
    }
  }
  while (at < pattern.size() && pattern[at] == "#") ++at;
  return at == pattern.size();
}

}  // namespace

TopicSurvey::TopicSurvey(const Engine& engine, std::string pattern)
    : engine_(&engine),
      pattern_(std::move(pattern)),
      walk_(engine.catalog(), {ObjectType::kTopic, ObjectType::kSubscription}),
      connections_(engine.connections()) {
  // A string that is named outright has a status even if nothing uses it.
  if (std::ranges::none_of(split(pattern_, '/'),
                           [](std::string_view level) { return level == "#" || level == "+"; }))
    nodes_[pattern_];
}

TopicSurvey::Node* TopicSurvey::node_for(const std::string& topic_string) {
  const bool covered = !topic_string.empty() && covers_levels(split(pattern_, '/'), split(topic_string, '/'));
  return covered ? &nodes_[topic_string] : nullptr;
}

bool TopicSurvey::step() {
  if (const Object* object = walk_.next()) {
    Node* node = node_for(object->text(MQCA_TOPIC_STRING));
    if (node != nullptr && object->type() == ObjectType::kSubscription)
      node->subscriptions.push_back(object->name());
    return true;
  }
  if (!connections_.empty()) {
    for (const HandleStatus& handle : connections_.back().handles) {
      if (Node* node = (handle.options & MQOO_OUTPUT) != 0 ? node_for(handle.topic_string) : nullptr)
        node->publishers.push_back({connections_.back().id, handle.publications});
    }
    connections_.pop_back();
    return true;
  }
  if (last_retained_) last_retained_ = engine_->retained_topic_after(*last_retained_);
  if (last_retained_) node_for(*last_retained_);
  return last_retained_.has_value();
}

}  // namespace tenace::admin
