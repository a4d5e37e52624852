#pragma once

#include <map>
#include <string>
#include <vector>

#include "engine/definitions/cluster_records.h"
#include "engine/pubsub/subscriptions.h"

namespace tenace::core {

// What the other members of its clusters subscribe to.
class Proxies final : public ClusterObserver {
 public:
  Proxies(const Catalog& catalog, Budget& budget) : catalog_(catalog), tree_(budget) {}

  // The members that should have a publication, each once, by name. `topic` is from resolve_topic().
  std::vector<std::string> members_for(const Route& topic);
  // Stands for a member when its copy is made.
  static Object subscription_of(const std::string& member);

  void on_record_leaving(const ClusterRecord& record) override;
  void on_record(const ClusterRecord& record) override;

 private:
  struct Proxy : Subscription {
    const ClusterRecord* record = nullptr;
  };

  const Catalog& catalog_;
  SubscriptionTree tree_;
  std::map<const ClusterRecord*, Proxy> proxies_;
};

// The topic string of a publication that another member has sent. Fails unless a cluster shares it.
Result<std::string> forwarded_topic(const Catalog& catalog, const MQMD& md, const SharedBytes& body);

}  // namespace tenace::core
