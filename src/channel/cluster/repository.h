#pragma once

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <string>

#include "channel/cluster/advertiser.h"
#include "channel/cluster/link.h"

namespace tenace::mca {

// Of the records, by ClusterDirectory::bytes().
inline constexpr size_t kMaxBytesOfOneMember = size_t{64} << 20;
inline constexpr size_t kMaxDirectoryBytes = size_t{1} << 30;

// This queue manager's part in its clusters: as a member towards the full repositories, and as one of them
// towards the members. A member is believed about itself. A repository is believed about others only on a
// connection that this queue manager has made, to one that an operator's manual senders lead to.
class Repository {
 public:
  // Ends the link when it is dropped.
  using Attached = std::unique_ptr<ClusterLink, std::function<void(ClusterLink*)>>;

  // `on_review` is told that channels_needed() or a sender's definition may have changed. `is_busy` says
  // whether a sender still needs its definition.
  Repository(const ChannelServices& services, std::function<void()> on_review,
             std::function<bool(const std::string& channel)> is_busy);

  void on_definition(ObjectType type, const std::string& name);
  // The senders that lead to full repositories, with their clusters.
  const std::map<std::string, ClusterDirectory::Names>& channels_needed() const { return needed_; }
  // Whether any full repository of the cluster answers it.
  bool hears_from_repository(std::string_view cluster) const;

  // Before a partner's channel starts, since it would take over that member's sequence numbers.
  Status check_no_namesake(const std::string& name, const std::string& id) const;
  Attached attach(Line& line, const Object& channel, ClusterLink::Partner partner);
  // An error is the partner's breach of the protocol.
  Status on_note(ClusterLink& link, const Segment& segment);

  // REFRESH CLUSTER. `cluster` may be "*".
  Status refresh(const std::string& cluster, bool with_repositories);
  // RESET CLUSTER. The member is given by its name or its QMID.
  Status force_remove(const std::string& cluster, const std::string& name, const std::string& id,
                      bool with_queues);

 private:
  void store(ClusterRecord record);
  Status check_room_for(const ClusterRecord& record) const;
  void review_soon(int64_t delay_ms = 0);
  void ask_for_leave(const std::string& cluster);
  void review();
  void start_afresh(const std::string& cluster);
  void forget(std::string_view cluster, bool with_repositories);

  // As a member.
  void find_repositories(const std::string& cluster);
  void review_feeds_up(ClusterLink& link);
  void join(ClusterLink& link, const std::string& cluster);
  void ask(const std::string& name);
  void on_news(ClusterLink& link, Feed& feed, ClusterNote note);
  void on_refusal(ClusterLink& link, const ClusterNote& note);
  void on_answer(const std::string& cluster, Feed& feed, const ClusterNote& note);
  bool is_answered(const std::string& name) const;
  void review_questions();

  // As a full repository.
  Status on_request(ClusterLink& link, ClusterNote note);
  void review_feeds_down(ClusterLink& link);
  Status check_guest(const ClusterLink& link, const std::string& cluster) const;
  Status check_receiver_name(const ClusterRecord& record) const;
  void take_advertisement(ClusterLink& link, ClusterRecord record);
  void refuse(ClusterLink& link, const std::string& cluster, const Error& why, bool ends_join);

  const ChannelServices& services_;
  Engine& engine_;
  const Catalog& catalog_;
  const ClusterDirectory& directory_;
  const std::function<void()> on_review_;
  const std::function<bool(const std::string&)> is_busy_;
  std::list<ClusterLink*> links_up_;
  std::list<ClusterLink*> links_down_;
  std::map<std::string, ClusterDirectory::Names> needed_;
  ClusterDirectory::Names departing_;  // Clusters that it has left, until a repository has heard so.
  std::unique_ptr<Alarm> review_alarm_;
  int64_t review_due_ms_ = INT64_MAX;
  Advertiser advertiser_;
};

}  // namespace tenace::mca
