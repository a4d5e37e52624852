#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "catalog/catalog.h"
#include "catalog/cluster/workload.h"

// What definitions and records say together.
namespace tenace {

// From the object's CLUSTER or CLUSNL, or the queue manager's REPOS or REPOSNL.
std::vector<std::string_view> clusters_of(const Catalog& catalog, const Object& object);
std::vector<std::string> suspended_clusters(const Catalog& catalog);

// Other members' instances of a cluster queue, or with `aliases` those of a queue-manager alias.
std::vector<Candidate> find_instances(const Catalog& catalog, std::string_view name, bool aliases);
// The local queue as a candidate. None unless it is shared in a cluster that this queue manager is in.
std::optional<Candidate> local_instance(const Catalog& catalog, const Object& queue);
// By CLWLUSEQ.
bool uses_local_first(const Catalog& catalog, const Object& queue);
// The channels to another member.
std::vector<Candidate> find_channels(const Catalog& catalog, std::string_view member);

// A topic object of this queue manager, or else of one of its clusters. Null if there is none.
const Object* find_topic(const Catalog& catalog, std::string_view name);
// Of several members' objects for one name or string, the lowest holds: one that says DEFPSIST(YES) if any
// does.
using TopicRank = std::tuple<bool, std::string_view, std::string_view>;
TopicRank rank_of_shared_topic(const Object& topic, std::string_view owner);
const Object* cluster_topic_at(const Catalog& catalog, std::string_view topic_string);
// Whether it has PSCLUS(ENABLED), and knows of a cluster topic.
bool uses_cluster_topics(const Catalog& catalog);

// Refuses what Tenace's clusters cannot do.
Status check_cluster_attributes(const Catalog& catalog, const Object& object);

}  // namespace tenace
