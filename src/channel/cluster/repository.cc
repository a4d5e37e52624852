#include "channel/cluster/repository.h"

#include <algorithm>

#include <fmt/core.h>

#include "channel/cluster/senders.h"

namespace tenace::mca {

Repository::Repository(const ChannelServices& services, std::function<void()> on_review,
                       std::function<bool(const std::string&)> is_busy)
    : services_(services),
      engine_(services.engine),
      catalog_(services.engine.catalog()),
      directory_(catalog_.clusters()),
      on_review_(std::move(on_review)),
      is_busy_(std::move(is_busy)),
      review_alarm_(services.host.make_alarm()),
      advertiser_(services, [this](ClusterRecord record) { store(std::move(record)); }) {
  engine_.on_cluster_question([this](const std::string& name) { ask(name); });
  for (const ClusterRecord* own : directory_.owned_by(catalog_.name(), ObjectType::kChannel)) {
    if (!directory_.clusters().contains(own->key.cluster)) departing_.insert(own->key.cluster);
  }
  advertiser_.review_all();
  if (directory_.size() > 0) review_soon();
}

void Repository::on_definition(ObjectType type, const std::string& name) {
  advertiser_.on_definition(type, name);
  if (directory_.size() > 0 && (type == ObjectType::kChannel || type == ObjectType::kNamelist)) review_soon();
}

void Repository::store(ClusterRecord record) {
  const ClusterKey key = record.key;
  engine_.save_cluster_record(std::move(record));
  const ClusterRecord* stored = directory_.find(key);
  if (stored == nullptr) return;  // It was the oldest of too many that are withdrawn.
  const bool is_own = directory_.is_own(*stored);
  for (ClusterLink* link : links_down_) link->on_change(*stored);
  for (ClusterLink* link : links_up_) link->on_change(*stored);
  if (key.type == ObjectType::kTopic) advertiser_.on_cluster_topic();
  // So that it knows the other instances before it needs them.
  if (key.type == ObjectType::kQueue && is_own && stored->is_shared()) ask(key.name);
  if (key.type == ObjectType::kChannel) review_soon();
  if (!is_own) return;
  if (directory_.clusters().contains(key.cluster)) {
    departing_.erase(key.cluster);
  } else if (key.type == ObjectType::kChannel || departing_.contains(key.cluster)) {
    departing_.insert(key.cluster);
    ask_for_leave(key.cluster);
  }
}

// The answer comes after the repository has every withdrawal so far on its disk.
void Repository::ask_for_leave(const std::string& cluster) {
  for (ClusterLink* link : links_up_) {
    Feed* feed = link->feed(cluster);
    if (feed != nullptr && feed->questions.empty()) link->ask(*feed, catalog_.name());
  }
}

Status Repository::check_room_for(const ClusterRecord& record) const {
  if (directory_.find(record.key) != nullptr && !record.is_shared()) return {};
  if (directory_.bytes_of(record.key.owner) < kMaxBytesOfOneMember && directory_.bytes() < kMaxDirectoryBytes)
    return {};
  return Error{
      MQRC_CLUSTER_RESOURCE_ERROR,
      fmt::format("{} keeps no more records of {}: the limits are {} MiB for a member and {} MiB for all. "
                  "Share fewer queues, or subscribe with fewer topic strings",
                  catalog_.name(), record.key.owner, kMaxBytesOfOneMember >> 20, kMaxDirectoryBytes >> 20)};
}

Repository::Attached Repository::attach(Line& line, const Object& channel, ClusterLink::Partner partner) {
  const bool dialled = is_cluster_sender(channel);
  std::list<ClusterLink*>& links = dialled ? links_up_ : links_down_;
  auto link = std::make_unique<ClusterLink>(services_, line, channel.name(), std::move(partner), dialled);
  const auto place = links.insert(links.end(), link.get());
  if (dialled) {
    advertiser_.review_membership();  // It may vouch for one more.
    review_soon();
  }
  return {link.release(), [this, &links, place](ClusterLink* ended) {
            const bool had_feeds_up = ended->dialled() && !ended->feeds().empty();
            links.erase(place);
            std::default_delete<ClusterLink>()(ended);
            if (had_feeds_up) review_soon();
          }};
}

Status Repository::on_note(ClusterLink& link, const Segment& segment) {
  TENACE_ASSIGN(ClusterNote note, read_note(segment.body));
  if (!link.dialled()) return on_request(link, std::move(note));
  if (note.kind == ClusterNote::kJoin || note.kind == ClusterNote::kQuestion)
    return protocol_error("a full repository asked a question");
  if (Feed* feed = link.feed(note.cluster)) on_news(link, *feed, std::move(note));
  return {};
}

void Repository::review_soon(int64_t delay_ms) {
  const int64_t due_ms = services_.clock.steady_ms() + delay_ms;
  if (due_ms >= review_due_ms_) return;
  review_due_ms_ = due_ms;
  review_alarm_->start(delay_ms, [this] { review(); });
}

void Repository::review() {
  review_due_ms_ = INT64_MAX;
  needed_.clear();
  for (const std::string& cluster : directory_.clusters()) find_repositories(cluster);
  for (const std::string& cluster : departing_) find_repositories(cluster);
  for (ClusterLink* link : links_up_) review_feeds_up(*link);
  for (ClusterLink* link : links_down_) review_feeds_down(*link);
  review_questions();
  on_review_();
}

void Repository::forget(std::string_view cluster, bool with_repositories) {
  // Without topics and proxies, publications would silently miss members, or take another DEFPSIST.
  ClusterDirectory::Names subscribers;
  for (const ClusterRecord* proxy : directory_.of_type(ObjectType::kSubscription)) {
    if (proxy->is_shared()) subscribers.insert(proxy->key.owner);
  }
  const auto is_kept = [&](const ClusterRecord& record) {
    const ClusterKey& key = record.key;
    if (key.type != ObjectType::kChannel) return key.type != ObjectType::kQueue && !with_repositories;
    if (!with_repositories && (record.repository || subscribers.contains(key.owner))) return true;
    return catalog_.find(ObjectType::kChannel, key.name) == nullptr && is_busy_(key.name);
  };
  ClusterKey last = ClusterDirectory::first_key();
  while (const ClusterRecord* record = directory_.after(last)) {
    last = record->key;
    if (last.cluster == cluster && !directory_.is_own(*record) && !is_kept(*record))
      engine_.forget_cluster_record(last);
  }
  advertiser_.on_cluster_topic();
  review_soon();
}

// A repository does not repeat on a feed what it has said.
void Repository::start_afresh(const std::string& cluster) {
  engine_.forget_cluster_answers();
  for (ClusterLink* link : links_up_) {
    link->feeds().erase(cluster);
    link->paused_until_ms = 0;
  }
}

Status Repository::refresh(const std::string& pattern, bool with_repositories) {
  ClusterDirectory::Names clusters;
  for (const ClusterRecord* record : directory_.of_type(ObjectType::kChannel)) {
    if (pattern == "*" || pattern == record->key.cluster) clusters.insert(record->key.cluster);
  }
  if (clusters.empty()) {
    return Error{MQRC_UNKNOWN_OBJECT_NAME,
                 fmt::format("{} knows no cluster {}. DISPLAY CLUSQMGR(*) shows those that it does.",
                             catalog_.name(), pattern)};
  }
  for (const std::string& cluster : clusters) {
    if (!with_repositories || !directory_.is_repository(cluster)) continue;
    return Error{MQRCCF_REPOS_VALUE_ERROR,
                 fmt::format("{} is a full repository of {}, so REPOS(YES) is not allowed. Leave it out.",
                             catalog_.name(), cluster)};
  }
  for (const std::string& cluster : clusters) {
    // A full repository's word is taken as final, so it cannot afford to forget what an absent member told
    // it.
    if (!directory_.is_repository(cluster)) forget(cluster, with_repositories);
    advertiser_.rejoin(cluster);
    start_afresh(cluster);
    services_.logger.info("AMQ9875", fmt::format("Cluster {} is being refreshed.", cluster));
  }
  review_soon();
  return {};
}

}  // namespace tenace::mca
