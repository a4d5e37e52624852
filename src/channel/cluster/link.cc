#include "channel/cluster/link.h"

#include <utility>

namespace tenace::mca {
namespace {

constexpr size_t kLinkStepsPerTurn = 1'000;
constexpr size_t kLinkBytesPerTurn = size_t{64} << 10;
constexpr int64_t kCongestedLinkPauseMs = 20;

}  // namespace

ClusterLink::ClusterLink(const ChannelServices& services, Line& line, std::string channel, Partner partner,
                         bool dialled)
    : engine_(services.engine),
      directory_(services.engine.catalog().clusters()),
      line_(line),
      channel_(std::move(channel)),
      partner_(std::move(partner)),
      dialled_(dialled),
      alarm_(services.host.make_alarm()) {}

Feed* ClusterLink::feed(std::string_view cluster) {
  const auto found = feeds_.find(cluster);
  return found == feeds_.end() ? nullptr : &found->second;
}

Feed& ClusterLink::open_feed(const std::string& cluster, bool everything) {
  if (dialled_) tell({.kind = ClusterNote::kJoin, .cluster = cluster, .flag = everything});
  send_soon();
  return feeds_[cluster] = Feed{.everything = everything};
}

bool ClusterLink::wants(const Feed& feed, const ClusterRecord& record) const {
  const ClusterKey& key = record.key;
  if (dialled_) return directory_.is_own(record) && record.state != RecordState::kRemoved;
  if (feed.everything || key.owner == partner_.name) return true;
  if (key.type == ObjectType::kChannel) return record.repository || feed.followed.contains(key.owner);
  return key.type != ObjectType::kQueue || feed.followed.contains(key.name);
}

void ClusterLink::on_change(const ClusterRecord& record) {
  Feed* its_feed = feed(record.key.cluster);
  if (its_feed == nullptr || !wants(*its_feed, record)) return;
  its_feed->changed.insert(record.key);
  send_soon();
}

void ClusterLink::ask(Feed& feed, const std::string& name) {
  feed.questions.emplace_back(name, ++last_serial_);
  feed.awaited[name] = last_serial_;
  send_soon();
}

void ClusterLink::tell(const ClusterNote& note) {
  append_note(unsent_, note);
  send_soon();
}

void ClusterLink::send_soon() {
  if (!std::exchange(sending_, true)) alarm_->start(0, [this] { send(); });
}

void ClusterLink::send() {
  if (line_.congested()) return alarm_->start(kCongestedLinkPauseMs, [this] { send(); });
  size_t steps = 0;
  for (auto& [cluster, feed] : feeds_) {
    while (steps < kLinkStepsPerTurn && unsent_.size() < kLinkBytesPerTurn && step(cluster, feed)) ++steps;
  }
  sending_ = steps > 0 || !unsent_.empty();
  if (!sending_) return;
  engine_.when_durable([this, alive = std::weak_ptr(alive_), bytes = std::exchange(unsent_, {})]() mutable {
    if (alive.expired()) return;
    if (!bytes.empty()) line_.send(std::move(bytes));
    alarm_->start(0, [this] { send(); });
  });
}

bool ClusterLink::step(const std::string& cluster, Feed& feed) {
  if (feed.scanned_to) {
    const ClusterRecord* record = directory_.after(*feed.scanned_to);
    feed.scanned_to = record != nullptr ? std::optional(record->key) : std::nullopt;
    if (record != nullptr && record->key.cluster == cluster && wants(feed, *record)) add(feed, *record);
  } else if (!feed.changed.empty()) {
    const ClusterRecord* record = directory_.find(feed.changed.extract(feed.changed.begin()).value());
    if (record != nullptr && wants(feed, *record)) add(feed, *record);
  } else if (!feed.questions.empty()) {
    const auto [name, serial] = std::move(feed.questions.front());
    feed.questions.pop_front();
    if (dialled_) {
      append_note(unsent_, {ClusterNote::kQuestion, cluster, name, serial});
    } else {
      answer(cluster, feed, name, serial);
    }
  } else {
    return false;
  }
  return true;
}

void ClusterLink::answer(const std::string& cluster, Feed& feed, const std::string& name, uint64_t serial) {
  feed.followed.insert(name);
  add_named(cluster, feed, directory_.owned_by(name, ObjectType::kChannel));
  add_named(cluster, feed, directory_.named(ObjectType::kQueue, name));
  append_note(unsent_, {ClusterNote::kAnswer, cluster, name, serial, feed.hears_from_others});
}

void ClusterLink::add_named(const std::string& cluster, Feed& feed, const ClusterDirectory::Found& records) {
  for (const ClusterRecord* record : records) {
    if (record->key.cluster == cluster) add(feed, *record);
  }
}

// Whatever a member hears of, it must also know the way to its owner, and hear when that changes.
void ClusterLink::add(Feed& feed, const ClusterRecord& record) {
  const ClusterKey& key = record.key;
  if (!dialled_ && !feed.everything && record.is_shared() && feed.followed.insert(key.owner).second)
    add_named(key.cluster, feed, directory_.owned_by(key.owner, ObjectType::kChannel));
  append_note(unsent_, {.kind = ClusterNote::kRecord, .cluster = key.cluster, .record = record});
}

}  // namespace tenace::mca
