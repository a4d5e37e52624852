#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "catalog/walk.h"
#include "channel/host.h"

namespace tenace::mca {

// Keeps this queue manager's own cluster records in step with its definitions and subscriptions. It compares
// the two, so it also mends what a crash, a restore or an earlier queue manager of its name has left behind.
class Advertiser {
 public:
  // `issue` must put the record in the directory.
  Advertiser(const ChannelServices& services, std::function<void(ClusterRecord)> issue);

  // Compares everything: the membership at once, and the rest in slices.
  void review_all();
  bool is_walking() const { return definitions_.has_value(); }
  void review_membership();
  void on_definition(ObjectType type, const std::string& name);
  // The directory has taken a record from outside that bears this queue manager's name.
  void on_own_record(const ClusterKey& key);
  void on_cluster_topic() { start_walk(); }

  // Whether RESET CLUSTER has put it out, and the way back.
  bool is_removed(std::string_view cluster) const;
  void rejoin(std::string_view cluster);

  // Its CLUSSDR definitions in that cluster.
  std::vector<std::string> manual_senders(std::string_view cluster) const;

 private:
  using Records = std::vector<ClusterRecord>;

  ClusterRecord new_record(ObjectType type, std::string name, std::string_view cluster) const;
  uint64_t next_version(const ClusterKey& key) const;
  ClusterRecord receiver_record(const Object& channel, std::string_view cluster) const;
  std::vector<std::string> vouched_in(std::string_view cluster) const;
  Records wanted_object(ObjectType type, const std::string& name) const;
  Records wanted_proxy(const std::string& name) const;
  void review(ObjectType type, const std::string& name);
  void review_subscription(const std::string& name);
  void bring_about(Records wanted, const ClusterDirectory::Found& held);
  void note_channel(const std::string& name);
  void start_walk();
  void walk_slice();
  bool walk_step();

  const ChannelServices& services_;
  const Catalog& catalog_;
  const std::function<void(ClusterRecord)> issue_;
  ClusterDirectory::Names cluster_channels_;
  std::map<std::string, std::string> proxy_of_;  // By subscription.
  std::map<std::string, size_t> subscribers_;    // By proxy.

  // A walk takes the definitions, and then the records.
  std::optional<CatalogWalk> definitions_;
  ClusterKey last_record_;
  bool walks_again_ = false;
  std::unique_ptr<Alarm> alarm_;
};

}  // namespace tenace::mca
