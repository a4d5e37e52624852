#include "audit/site.h"

#include <algorithm>

#include <fmt/core.h>

#include "audit/layout.h"
#include "base/text.h"
#include "catalog/kinds.h"
#include "catalog/resolve.h"

namespace tenace::audit {

std::string Place::text() const { return file.empty() ? "" : file + ":" + std::to_string(line); }

std::string Places::key(const Object& object) { return static_cast<char>(object.type()) + object.name(); }

void Places::defined(const Object& object, size_t line) {
  marks_[key(object)] = {{0, static_cast<uint32_t>(files_.size() - 1), line}};
}

void Places::altered(const Object& object, Selector selector, size_t line) {
  std::vector<Mark>& marks = marks_[key(object)];
  std::erase_if(marks, [&](const Mark& mark) { return mark.selector == selector; });
  marks.push_back({selector, static_cast<uint32_t>(files_.size() - 1), line});
}

Place Places::of(const Object& object, Selector selector) const {
  const auto found = marks_.find(key(object));
  if (found == marks_.end()) return {};
  const auto changed = std::ranges::find(found->second, selector, &Mark::selector);
  const Mark& mark = changed != found->second.end() ? *changed : found->second.front();
  return {files_[mark.file], mark.line};
}

const admin::QueueDoubt* Site::doubt_on(const Object& object) const {
  if (!live || !object.is_queue(MQQT_LOCAL)) return nullptr;
  const auto found = live->doubts.find(object.name());
  return found == live->doubts.end() ? nullptr : &found->second;
}

bool Site::answers_to(std::string_view other) const {
  return other == name() || (named_after_file && to_upper(other) == to_upper(name()));
}

bool plays_a_part(ObjectType type) { return std::ranges::count(kTypesThatPlayAPart, type) > 0; }

bool plays_a_part(Selector selector) {
  static constexpr Selector kSelectors[] = {
      // Persistence.
      MQIA_DEF_PERSISTENCE, MQIA_TOPIC_DEF_PERSISTENCE, kRequiredPersistence, kResetPersistence,
      MQIA_NPM_CLASS, MQIACH_NPM_SPEED, MQIA_DEFINITION_TYPE,
      // Routes.
      MQCA_BASE_OBJECT_NAME, MQIA_BASE_TYPE, MQCA_REMOTE_Q_NAME, MQCA_REMOTE_Q_MGR_NAME, MQCA_XMIT_Q_NAME,
      MQIA_USAGE, MQCA_DEF_XMIT_Q_NAME, MQCACH_XMIT_Q_NAME, MQIA_INHIBIT_PUT,
      // Stream copies and expiry.
      MQCA_STREAM_QUEUE_NAME, MQIA_STREAM_QUEUE_QOS, MQIA_CAP_EXPIRY, MQCA_CUSTOM,
      // Clusters.
      MQCA_CLUSTER_NAME, MQCA_CLUSTER_NAMELIST, MQCA_NAMES, MQCA_CLUS_CHL_NAME, MQCA_REPOSITORY_NAME,
      MQCA_REPOSITORY_NAMELIST, MQIA_CLWL_USEQ, MQIA_PUB_SCOPE, MQIA_PUBSUB_CLUSTER,
      // Topics and subscriptions.
      MQCA_TOPIC_STRING, MQCA_TOPIC_NAME, MQCACF_DESTINATION, MQCACF_DESTINATION_Q_MGR,
      MQIACF_WILDCARD_SCHEMA, MQIACF_SUB_LEVEL,
      // Messages that cannot be delivered.
      MQIA_MAX_MSG_LENGTH, MQIACH_MAX_MSG_LENGTH, MQIA_MAX_Q_DEPTH, MQCA_DEAD_LETTER_Q_NAME,
      MQIA_USE_DEAD_LETTER_Q, MQIA_BACKOUT_THRESHOLD, MQCA_BACKOUT_REQ_Q_NAME};
  return std::ranges::find(kSelectors, selector) != std::end(kSelectors);
}

bool is_system(const Object& object) { return object.name().starts_with("SYSTEM."); }

bool is_transmission_queue(const Object& object) {
  return object.is_queue(MQQT_LOCAL) && object.number(MQIA_USAGE) == MQUS_TRANSMISSION;
}

bool is_temporary(const Object& object) {
  return object.number(MQIA_DEFINITION_TYPE) == MQQDT_TEMPORARY_DYNAMIC;
}

bool says_yes(const Object& object) { return default_persistence(object) == MQPER_PERSISTENT; }

std::string last_persistence_change(const Site& site, const Object& object) {
  if (!site.live) return "";
  const auto found = site.live->persistence_changes.find({object.type(), object.name()});
  if (found == site.live->persistence_changes.end()) return "";
  return "The DEFPSIST of " + label(object) + " was last " + printable(found->second) + ".";
}

Selector persistence_selector(const Object& object) {
  return object.type() == ObjectType::kTopic ? MQIA_TOPIC_DEF_PERSISTENCE : MQIA_DEF_PERSISTENCE;
}

std::string_view persistence_word(const Object& object) {
  if (default_persistence(object) == MQPER_PERSISTENCE_AS_PARENT) return "ASPARENT";
  return says_yes(object) ? "YES" : "NO";
}

std::string_view keyword(const Object& object) { return object.kind().noun; }

std::string label(const Object& object) { return label(keyword(object), object.name()); }

std::string label(std::string_view noun, const std::string& name) {
  const bool bare = is_object_name(name) && to_upper(name) == name;
  return std::string(noun) + "(" + (bare ? name : quote_mqsc(name)) + ")";
}

std::string alter(const Object& object) {
  if (object.type() == ObjectType::kQueueManager) return "ALTER QMGR";
  std::string command = "ALTER " + label(object);
  if (object.type() != ObjectType::kChannel) return command;
  return command + " CHLTYPE(" + std::string(object.kind().subtype_word) + ")";
}

std::string describe_doubt(const std::string& queue_label, const admin::QueueDoubt& doubt) {
  std::string text = fmt::format("{} has {} in doubt, held by {} for up to {} s.", queue_label,
                                 admin::describe_held(doubt.puts, doubt.gets),
                                 counted(doubt.transactions, "XA transaction"), doubt.oldest_seconds);
  if (doubt.non_persistent > 0)
    text += fmt::format(" A restart would lose {} of these messages.", doubt.non_persistent);
  return text;
}

}  // namespace tenace::audit
