#pragma once

#include <deque>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "audit/site.h"

namespace tenace::audit {

// A definition, and the queue manager that has it.
struct Held {
  const Site* site = nullptr;
  const Object* object = nullptr;
};

// What a bridge does with the messages of one queue.
struct Bridged {
  std::string lane;
  std::string queue_manager;  // Where they go.
  std::string target;         // Empty if their transmission headers say.
};

// Several queue managers, indexed by what joins them: channel names and clusters.
class Estate {
 public:
  using Index = std::map<std::string_view, std::vector<Held>>;

  explicit Estate(std::vector<Site> sites);
  Estate(Estate&&) = default;

  const std::vector<Site>& sites() const { return sites_; }
  const Site* find(std::string_view name) const;

  // The SDR and SVR channels that read a transmission queue.
  std::span<const Object* const> senders(const Object& transmission_queue) const;
  // Null if no bridge reads the queue.
  const Bridged* bridge_from(const Object& queue) const;
  // The RCVR and RQSTR channels of this name.
  std::span<const Held> receivers(std::string_view channel) const;

  // Queue definitions that are shared in some cluster, by name.
  const Index& cluster_queues() const { return cluster_queues_; }
  const std::vector<Held>& cluster_topics() const { return cluster_topics_; }
  bool is_member(const Site& site, std::string_view cluster) const;
  // The queues of this name that `site` can reach at other queue managers.
  std::vector<Held> cluster_instances(const Site& site, std::string_view name) const;
  bool in_a_cluster(const Site& site) const { return !memberships_.at(&site).empty(); }
  // Whether any of its definitions names one. The files may be only a part of what it has.
  bool shows_a_cluster(const Site& site) const { return clustered_.contains(&site); }
  bool share_a_cluster(const Site& one, const Site& other) const;
  // The channel by which `to` receives from a cluster that `from` is in; null if there is none.
  const Object* cluster_receiver(const Site& from, const Site& to) const;

 private:
  struct Membership {
    std::string_view cluster;
    const Object* receiver;  // Null if the membership is known another way.
  };
  void index_channels(const Site& site);
  void index_bridges(const Site& site);
  void index_clusters(const Site& site);
  void lend_topic(const Site& home, const Object& topic, Site& site) const;

  std::vector<Site> sites_;
  std::deque<Site> learnt_;
  std::unordered_map<const Object*, std::vector<const Object*>> senders_;
  std::unordered_map<const Object*, Bridged> bridges_;
  Index receivers_;
  Index cluster_queues_;
  std::vector<Held> cluster_topics_;
  std::set<const Site*> clustered_;
  std::unordered_map<const Site*, std::vector<Membership>> memberships_;
};

}  // namespace tenace::audit
