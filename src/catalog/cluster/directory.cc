#include "catalog/cluster/directory.h"

#include <algorithm>

namespace tenace {
namespace {

// Roughly what it takes in memory, with its places in the indexes.
size_t weight_of(const ClusterRecord& record) { return 512 + encode_cluster_record(record).size(); }

bool can_be_surplus(const ClusterRecord& record) {
  return !record.is_shared() && record.key.type != ObjectType::kChannel;
}

bool is_shared_topic(const ClusterRecord& record) {
  return record.is_shared() && record.key.type == ObjectType::kTopic;
}

}  // namespace

ClusterDirectory& ClusterDirectory::operator=(const ClusterDirectory& other) {
  if (this == &other) return *this;
  *this = ClusterDirectory();
  own_name_ = other.own_name_;
  for (const ClusterRecord& record : other.records_) put(record);
  inquiries_ = other.inquiries_;
  in_touch_ = other.in_touch_;
  return *this;
}

const ClusterRecord* ClusterDirectory::find(const ClusterKey& key) const {
  const auto found = records_.find(key.view());
  return found == records_.end() ? nullptr : &*found;
}

ClusterDirectory::Found ClusterDirectory::named(ObjectType type, std::string_view name) const {
  Found found;
  for (auto next = records_.lower_bound(ClusterKey::View{type, name, "", ""});
       next != records_.end() && next->key.type == type && next->key.name == name; ++next) {
    found.push_back(&*next);
  }
  return found;
}

ClusterDirectory::Found ClusterDirectory::owned_by(std::string_view owner, ObjectType type) const {
  Found found;
  const auto holdings = by_owner_.find(owner);
  if (holdings == by_owner_.end()) return found;
  const Index& records = holdings->second.records;
  for (auto next = records.lower_bound(ClusterKey::View{type, "", "", ""});
       next != records.end() && (*next)->key.type == type; ++next) {
    found.push_back(*next);
  }
  return found;
}

ClusterDirectory::Found ClusterDirectory::of_type(ObjectType type) const {
  Found found;
  for (auto next = records_.lower_bound(ClusterKey::View{type, "", "", ""});
       next != records_.end() && next->key.type == type; ++next) {
    found.push_back(&*next);
  }
  return found;
}

const ClusterRecord* ClusterDirectory::after(const ClusterKey& key) const {
  const auto found = records_.upper_bound(key.view());
  return found == records_.end() ? nullptr : &*found;
}

ClusterDirectory::Found ClusterDirectory::topics_at(std::string_view topic_string) const {
  Found found;
  if (const auto topics = topics_.find(topic_string); topics != topics_.end()) {
    std::ranges::copy_if(topics->second, std::back_inserter(found),
                         [&](const ClusterRecord* topic) { return counts(*topic); });
  }
  return found;
}

ClusterDirectory::Found ClusterDirectory::receivers_of(std::string_view member,
                                                       std::string_view cluster) const {
  Found found = owned_by(member, ObjectType::kChannel);
  std::erase_if(found, [&](const ClusterRecord* receiver) {
    return !counts(*receiver) || (!cluster.empty() && receiver->key.cluster != cluster);
  });
  return found;
}

bool ClusterDirectory::knows(std::string_view name) const {
  return !receivers_of(name, "").empty() ||
         std::ranges::any_of(named(ObjectType::kQueue, name),
                             [&](const auto* queue) { return counts(*queue); });
}

size_t ClusterDirectory::bytes_of(std::string_view owner) const {
  const auto holdings = by_owner_.find(owner);
  return holdings == by_owner_.end() ? 0 : holdings->second.bytes;
}

const ClusterRecord* ClusterDirectory::surplus_of(std::string_view owner, size_t most) const {
  const auto holdings = by_owner_.find(owner);
  if (holdings == by_owner_.end() || holdings->second.unshared.size() <= most) return nullptr;
  return holdings->second.unshared.begin()->second;
}

Inquiry ClusterDirectory::inquiry(std::string_view name) const {
  if (repository_of_.size() == clusters_.size()) return Inquiry::kAnswered;
  const auto found = inquiries_.find(name);
  return found == inquiries_.end() ? Inquiry::kUnasked : found->second;
}

void ClusterDirectory::set_own_name(const std::string& name) {
  own_name_ = name;
  derive_membership();
}

const ClusterRecord& ClusterDirectory::put(ClusterRecord record) {
  auto held = records_.find(record.key.view());
  if (held == records_.end()) {
    held = records_.insert(std::move(record)).first;
  } else {
    unindex(*held);
    auto node = records_.extract(held);
    node.value() = std::move(record);
    held = records_.insert(std::move(node)).position;
  }
  index(*held);
  if (is_own(*held) && held->key.type == ObjectType::kChannel) derive_membership();
  return *held;
}

void ClusterDirectory::erase(const ClusterKey& key) {
  const auto held = records_.find(key.view());
  if (held == records_.end()) return;
  const bool was_own = is_own(*held);
  unindex(*held);
  records_.erase(held);
  if (was_own) derive_membership();
}

void ClusterDirectory::set_inquiry(const std::string& name, Inquiry inquiry) { inquiries_[name] = inquiry; }

void ClusterDirectory::forget_inquiries() {
  std::erase_if(inquiries_, [](const auto& entry) { return entry.second != Inquiry::kAsked; });
}

void ClusterDirectory::index(const ClusterRecord& record) {
  Holdings& holdings = by_owner_[record.key.owner];
  holdings.records.insert(&record);
  const size_t weight = weight_of(record);
  holdings.bytes += weight;
  bytes_ += weight;
  if (can_be_surplus(record)) holdings.unshared[{record.version, record.key.view()}] = &record;
  if (is_shared_topic(record)) topics_[record.definition().text(MQCA_TOPIC_STRING)].insert(&record);
}

void ClusterDirectory::unindex(const ClusterRecord& record) {
  Holdings& holdings = by_owner_.at(record.key.owner);
  holdings.records.erase(&record);
  const size_t weight = weight_of(record);
  holdings.bytes -= weight;
  bytes_ -= weight;
  holdings.unshared.erase({record.version, record.key.view()});
  if (holdings.records.empty()) by_owner_.erase(record.key.owner);
  if (!is_shared_topic(record)) return;
  const auto topics = topics_.find(record.definition().text(MQCA_TOPIC_STRING));
  topics->second.erase(&record);
  if (topics->second.empty()) topics_.erase(topics);
}

void ClusterDirectory::derive_membership() {
  clusters_.clear();
  repository_of_.clear();
  for (const ClusterRecord* receiver : owned_by(own_name_, ObjectType::kChannel)) {
    if (!receiver->is_shared()) continue;
    clusters_.insert(receiver->key.cluster);
    if (receiver->repository) repository_of_.insert(receiver->key.cluster);
  }
}

}  // namespace tenace
