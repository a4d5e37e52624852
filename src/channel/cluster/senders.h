#pragma once

#include <optional>
#include <string>
#include <vector>

#include "engine/engine.h"

// Cluster senders are made from the receivers that members advertise.
namespace tenace::mca {

inline bool is_cluster_sender(const Object& channel) { return channel.subtype() == MQCHT_CLUSSDR; }
inline bool is_cluster_receiver(const Object& channel) { return channel.subtype() == MQCHT_CLUSRCVR; }

// Another member's receiver of that name: one that is shared, or else the last that was. Null if there is
// none.
const ClusterRecord* advertised_receiver(const Catalog& catalog, std::string_view channel);
// Those that have answered at the address of a manual sender.
std::vector<std::string> partners_of(const Engine& engine, const std::string& channel);

// The definition by which a message channel runs. A cluster sender's has an XMITQ, and if it is automatic the
// RQMNAME that must answer.
std::optional<Object> running_definition(const Engine& engine, const std::string& channel);

}  // namespace tenace::mca
