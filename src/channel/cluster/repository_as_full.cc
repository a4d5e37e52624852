#include <algorithm>

#include <fmt/format.h>

#include "catalog/cluster/membership.h"
#include "channel/cluster/repository.h"

namespace tenace::mca {
namespace {

// Above it, RESET CLUSTER could not outbid the member.
constexpr uint64_t kHighestOwnVersion = uint64_t{1} << 62;

// The subject of the certificate with which a member came, in the engine's channel state. No channel's name
// has a colon.
std::string subject_key(const std::string& member) { return "member:" + member; }

Error refusal_of(std::string text) { return {MQRC_NOT_AUTHORIZED, std::move(text)}; }

bool is_member_anywhere(const ClusterDirectory& directory, const std::string& member) {
  return !directory.receivers_of(member, "").empty();
}

}  // namespace

Status Repository::check_no_namesake(const std::string& name, const std::string& id) const {
  for (const ClusterRecord* known : directory_.receivers_of(name, "")) {
    if (known->owner_id == id) continue;
    return refusal_of(
        fmt::format("another queue manager named {} is a member. If that one is gone, on a full repository: "
                    "RESET CLUSTER('{}') QMID('{}') ACTION(FORCEREMOVE) QUEUES(YES)",
                    name, known->key.cluster, known->owner_id));
  }
  return {};
}

Status Repository::check_guest(const ClusterLink& link, const std::string& cluster) const {
  const ClusterLink::Partner& guest = link.partner();
  const std::string& own_name = catalog_.name();
  if (!directory_.is_repository(cluster)) {
    const std::vector<std::string_view> held = clusters_of(catalog_, catalog_.queue_manager());
    return refusal_of(fmt::format(
        "{} is no full repository of {}. {}", own_name, cluster,
        held.empty()
            ? fmt::format("Point the CLUSSDR at one, or on {}: ALTER QMGR REPOS('{}')", own_name, cluster)
            : fmt::format("It is one of {}, so correct the CLUSTER or the CONNAME of the CLUSSDR",
                          fmt::join(held, ", "))));
  }
  const ClusterRecord* door = directory_.find({ObjectType::kChannel, link.channel(), cluster, own_name});
  if (door == nullptr || !door->is_shared())
    return refusal_of(
        fmt::format("on {}, channel {} is not in cluster {}", own_name, link.channel(), cluster));
  if (guest.name == own_name) return refusal_of("it has the full repository's own name");

  TENACE_TRY(check_no_namesake(guest.name, guest.id));
  const auto subject = engine_.channel_state().find(subject_key(guest.name));
  if (subject != engine_.channel_state().end() && subject->second != guest.subject &&
      is_member_anywhere(directory_, guest.name))
    return refusal_of(
        fmt::format("{0} joined with a certificate of another subject. If that one is gone, on {1}: "
                    "RESET CLUSTER('{2}') QMNAME('{0}') ACTION(FORCEREMOVE) QUEUES(YES)",
                    guest.name, own_name, cluster));
  return {};
}

void Repository::refuse(ClusterLink& link, const std::string& cluster, const Error& why, bool ends_join) {
  const bool is_new = std::exchange(link.refusal, why.text) != why.text;
  if (is_new) {
    services_.logger.error("TEN6101", fmt::format("Cluster {}: {} at {} was refused: {}.", cluster,
                                                  link.partner().name, link.address(), why.text));
  }
  if (is_new || ends_join)
    link.tell({.kind = ClusterNote::kRefusal, .cluster = cluster, .text = why.text, .flag = ends_join});
  if (ends_join) link.feeds().erase(cluster);
}

Status Repository::on_request(ClusterLink& link, ClusterNote note) {
  if (note.kind == ClusterNote::kRefusal || note.kind == ClusterNote::kAnswer)
    return protocol_error("a member gave an answer");
  if (link.backlog_bytes() > kMaxUnsentChannelBytes)
    return protocol_error("a member asks, and reads no answer");
  if (note.kind != ClusterNote::kJoin && link.feed(note.cluster) == nullptr) return {};  // It was refused.
  if (const Status admitted = check_guest(link, note.cluster); !admitted.ok()) {
    refuse(link, note.cluster, admitted.error(), true);
    return {};
  }
  if (note.record) {
    take_advertisement(link, std::move(*note.record));
  } else if (note.kind == ClusterNote::kJoin) {
    link.open_feed(note.cluster, note.flag).hears_from_others = hears_from_repository(note.cluster);
    const std::string key = subject_key(link.partner().name), &subject = link.partner().subject;
    const auto known = engine_.channel_state().find(key);
    if (subject != (known != engine_.channel_state().end() ? known->second : ""))
      engine_.save_channel_state({key, subject.empty() ? std::nullopt : std::optional(subject)},
                                 [](const Outcome&) {});
  } else {
    Feed& feed = *link.feed(note.cluster);
    if (feed.followed.size() + feed.questions.size() >= kMaxFollowedNames)
      return protocol_error(fmt::format("a member follows more than {} names", kMaxFollowedNames));
    feed.questions.emplace_back(std::move(note.text), note.serial);
    link.send_soon();
  }
  return {};
}

// A sender goes by its receiver's name, so a second owner of that name would get the first one's messages.
Status Repository::check_receiver_name(const ClusterRecord& record) const {
  if (record.key.type != ObjectType::kChannel || !record.is_shared()) return {};
  for (const ClusterRecord* other : directory_.named(ObjectType::kChannel, record.key.name)) {
    if (!other->is_shared() || other->key.owner == record.key.owner) continue;
    return refusal_of(
        fmt::format("{} already has a cluster receiver named {}. Give each member's a name of its own",
                    other->key.owner, record.key.name));
  }
  return {};
}

void Repository::take_advertisement(ClusterLink& link, ClusterRecord record) {
  const std::string cluster = record.key.cluster;
  const ClusterLink::Partner& guest = link.partner();
  if (record.key.owner != guest.name || (record.is_shared() && record.owner_id != guest.id) ||
      record.state == RecordState::kRemoved || record.version > kHighestOwnVersion) {
    return refuse(link, cluster, refusal_of("it sent a record that is not its own to issue"), true);
  }
  const ClusterRecord* held = directory_.find(record.key);
  if (held != nullptr && !record.supersedes(*held)) return;
  if (const Status free = check_receiver_name(record); !free.ok())
    return refuse(link, cluster, free.error(), true);
  if (const Status room = check_room_for(record); !room.ok())
    return refuse(link, cluster, room.error(), false);
  store(std::move(record));
}

void Repository::review_feeds_down(ClusterLink& link) {
  std::vector<std::string> clusters;
  for (auto& [cluster, feed] : link.feeds()) {
    feed.hears_from_others = hears_from_repository(cluster);
    clusters.push_back(cluster);
  }
  for (const std::string& cluster : clusters) {
    if (const Status admitted = check_guest(link, cluster); !admitted.ok())
      refuse(link, cluster, admitted.error(), true);
  }
}

Status Repository::force_remove(const std::string& cluster, const std::string& name, const std::string& id,
                                bool with_queues) {
  if (!directory_.is_repository(cluster)) {
    return Error{MQRCCF_COMMAND_FAILED,
                 fmt::format("{} is no full repository of cluster {}. Run the command on one that is.",
                             catalog_.name(), cluster)};
  }
  std::set<std::pair<std::string, std::string>> members;
  for (const ClusterRecord* receiver : directory_.of_type(ObjectType::kChannel)) {
    if (receiver->key.cluster == cluster &&
        (id.empty() ? receiver->key.owner == name : receiver->owner_id == id))
      members.emplace(receiver->key.owner, receiver->owner_id);
  }
  if (members.empty())
    return Error{MQRC_UNKNOWN_OBJECT_NAME,
                 fmt::format("Cluster {} has no member {}.", cluster, id.empty() ? name : id)};
  if (members.begin()->first == catalog_.name()) {
    return Error{MQRCCF_COMMAND_FAILED,
                 "A full repository does not remove itself. To leave, blank the CLUSTER of its CLUSRCVR."};
  }
  std::vector<ClusterRecord> removed;
  for (const auto& [member, member_id] : members) {
    for (const ObjectType type :
         {ObjectType::kChannel, ObjectType::kQueue, ObjectType::kTopic, ObjectType::kSubscription}) {
      if (type == ObjectType::kQueue && !with_queues) continue;
      for (const ClusterRecord* record : directory_.owned_by(member, type)) {
        if (record->key.cluster == cluster && record->is_shared() && record->owner_id == member_id)
          removed.push_back(*record);
      }
    }
  }
  for (ClusterRecord& record : removed) {
    record.state = RecordState::kRemoved;
    record.version = std::max<uint64_t>(record.version + 1, services_.clock.wall_ms());
    store(std::move(record));
  }
  return {};
}

}  // namespace tenace::mca
