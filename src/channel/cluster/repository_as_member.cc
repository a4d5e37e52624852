#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "channel/cluster/repository.h"
#include "channel/cluster/senders.h"

namespace tenace::mca {
namespace {

constexpr int64_t kFirstJoinPauseMs = 100;
constexpr int64_t kLongestJoinPauseMs = 10'000;

}  // namespace

// Anyone can say REPOS, so only those count that a chain of manual senders leads to.
void Repository::find_repositories(const std::string& cluster) {
  std::vector<std::string> trusted = {catalog_.name()};
  for (const std::string& sender : advertiser_.manual_senders(cluster)) needed_[sender].insert(cluster);
  for (size_t next = 0; next < trusted.size(); ++next) {
    for (const ClusterRecord* receiver :
         directory_.owned_by(std::string(trusted[next]), ObjectType::kChannel)) {
      const bool is_own = directory_.is_own(*receiver);
      if (receiver->key.cluster != cluster || !(is_own || (receiver->is_shared() && receiver->repository)))
        continue;
      if (!is_own) needed_[receiver->key.name].insert(cluster);
      for (const std::string& name : receiver->vouched) {
        if (std::ranges::count(trusted, name) == 0) trusted.push_back(name);
      }
    }
  }
}

void Repository::review_feeds_up(ClusterLink& link) {
  const auto needed = needed_.find(link.channel());
  std::erase_if(link.feeds(), [&](const auto& entry) {
    return needed == needed_.end() || !needed->second.contains(entry.first);
  });
  if (needed == needed_.end()) return;
  if (const int64_t left_ms = link.paused_until_ms - services_.clock.steady_ms(); left_ms > 0)
    return review_soon(left_ms);
  for (const std::string& cluster : needed->second) {
    const Feed* feed = link.feed(cluster);
    if (feed == nullptr || feed->everything != directory_.is_repository(cluster)) join(link, cluster);
  }
}

// A repository remembers nothing of an earlier connection, so all that it should follow is asked again.
void Repository::join(ClusterLink& link, const std::string& cluster) {
  Feed& feed = link.open_feed(cluster, directory_.is_repository(cluster));
  ClusterDirectory::Names names = {catalog_.name()};
  if (!feed.everything) {
    for (const auto& [name, inquiry] : directory_.inquiries()) names.insert(name);
    for (const ClusterRecord* queue : directory_.of_type(ObjectType::kQueue)) {
      if (queue->is_shared()) names.insert(queue->key.name);
    }
    for (const ClusterRecord* receiver : directory_.of_type(ObjectType::kChannel))
      names.insert(receiver->key.owner);
  }
  for (const std::string& name : names) link.ask(feed, name);
}

void Repository::ask(const std::string& name) {
  for (ClusterLink* link : links_up_) {
    for (auto& [cluster, feed] : link->feeds()) {
      if (!feed.everything) link->ask(feed, name);
    }
  }
}

bool Repository::hears_from_repository(std::string_view cluster) const {
  return std::ranges::any_of(links_up_, [&](ClusterLink* link) {
    const Feed* feed = link->feed(cluster);
    return feed != nullptr && feed->accepted;
  });
}

void Repository::on_news(ClusterLink& link, Feed& feed, ClusterNote note) {
  if (note.kind == ClusterNote::kRefusal) return on_refusal(link, note);
  if (note.kind == ClusterNote::kAnswer) {
    if (!feed.accepted) {
      link.pause_ms = 0;
      link.refusal.clear();
      services_.logger.info("TEN6100", fmt::format("Cluster {}: in touch with the full repository {}.",
                                                   note.cluster, link.partner().name));
    }
    return on_answer(note.cluster, feed, note);
  }
  TENACE_CHECK(note.record.has_value());
  const ClusterKey key = note.record->key;
  const ClusterRecord* held = directory_.find(key);
  if (held != nullptr && !note.record->supersedes(*held)) return;
  if (const Status room = check_room_for(*note.record); !room.ok()) {
    if (std::exchange(link.refusal, room.error().text) != room.error().text)
      services_.logger.error("TEN6103", room.error().text + ".");
    return;
  }
  const bool was_removed = advertiser_.is_removed(key.cluster);
  store(std::move(*note.record));
  if (key.owner != catalog_.name()) return;
  if (!was_removed && advertiser_.is_removed(key.cluster)) {
    services_.logger.error("TEN6104",
                           fmt::format("RESET CLUSTER at a full repository has removed {0} from cluster {1}. "
                                       "To join again: REFRESH CLUSTER('{1}')",
                                       catalog_.name(), key.cluster));
    advertiser_.review_all();
  }
  advertiser_.on_own_record(key);
}

void Repository::on_refusal(ClusterLink& link, const ClusterNote& note) {
  const std::string text =
      fmt::format("Cluster {}: {}, on channel '{}', refused {}: {}.", note.cluster, link.partner().name,
                  link.channel(), note.flag ? "this member" : "a record", printable(note.text));
  if (std::exchange(link.refusal, text) != text) services_.logger.error("TEN6101", text);
  if (!note.flag) return;
  link.feeds().erase(note.cluster);
  link.pause_ms = std::clamp(2 * link.pause_ms, kFirstJoinPauseMs, kLongestJoinPauseMs);
  link.paused_until_ms = services_.clock.steady_ms() + link.pause_ms;
  review_soon();
}

void Repository::on_answer(const std::string& cluster, Feed& feed, const ClusterNote& note) {
  const auto awaited = feed.awaited.find(note.text);
  if (awaited == feed.awaited.end() || awaited->second != note.serial) return;
  feed.awaited.erase(awaited);
  if (!std::exchange(feed.accepted, true)) review_soon();
  feed.sure = note.flag;
  engine_.set_cluster_in_touch(true);
  if (is_answered(note.text)) engine_.note_cluster_answer(note.text);
  if (!feed.awaited.empty() || !departing_.contains(cluster)) return;
  if (advertiser_.is_walking() || !feed.is_drained()) return ask_for_leave(cluster);
  departing_.erase(cluster);
  services_.logger.info("TEN6102", fmt::format("{} has left cluster {}.", catalog_.name(), cluster));
  forget(cluster, true);
  start_afresh(cluster);
}

// A repository that is cut off from the others may be behind, so its "no" waits for theirs.
bool Repository::is_answered(const std::string& name) const {
  return std::ranges::all_of(directory_.clusters(), [&](const std::string& cluster) {
    bool answered = false, sure = false, awaited = false;
    for (ClusterLink* link : links_up_) {
      const Feed* feed = link->feed(cluster);
      if (feed == nullptr) continue;
      const bool has_answered = feed->accepted && !feed->awaited.contains(name);
      answered |= has_answered;
      sure |= has_answered && feed->sure;
      awaited |= !has_answered;
    }
    return directory_.is_repository(cluster) || (answered && (sure || !awaited || directory_.knows(name)));
  });
}

void Repository::review_questions() {
  const auto hears = [this](const std::string& cluster) { return hears_from_repository(cluster); };
  if (std::ranges::none_of(directory_.clusters(), hears)) engine_.set_cluster_in_touch(false);
  for (const auto& [name, inquiry] : directory_.inquiries()) {
    if (inquiry != Inquiry::kAnswered && is_answered(name)) engine_.note_cluster_answer(name);
  }
}

}  // namespace tenace::mca
