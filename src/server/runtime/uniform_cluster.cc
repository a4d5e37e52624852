#include "server/runtime/uniform_cluster.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "catalog/cluster/membership.h"

namespace tenace {
namespace {

constexpr char kUniformOrigin[] = "AutoCluster";

bool names_cluster(const Catalog& catalog, const Object& object, const std::string& cluster) {
  return std::ranges::count(clusters_of(catalog, object), cluster) > 0;
}

const Object* own_receiver(const Catalog& catalog, const std::string& cluster) {
  for (const auto& [name, channel] : catalog.all(ObjectType::kChannel)) {
    if (channel.subtype() == MQCHT_CLUSRCVR && names_cluster(catalog, channel, cluster) &&
        name.find(catalog.name()) != std::string::npos)
      return &channel;
  }
  return nullptr;
}

}  // namespace

StartScript repository_script(const UniformCluster& cluster, const Catalog& catalog) {
  const bool is_named =
      std::ranges::count(cluster.repositories, catalog.name(), &UniformCluster::Repository::name) > 0;
  if (!is_named || names_cluster(catalog, catalog.queue_manager(), cluster.name)) return {};
  const std::string& other = catalog.queue_manager().text(MQCA_REPOSITORY_NAME);
  // With both it fails and says why, instead of ending the other cluster's repository.
  return {kUniformOrigin, fmt::format("ALTER QMGR REPOS({}){}", quote_mqsc(cluster.name),
                                      other.empty() ? "" : " REPOSNL(" + quote_mqsc(other) + ")")};
}

Result<StartScript> senders_script(const UniformCluster& cluster, const Catalog& catalog) {
  StartScript script{kUniformOrigin};
  if (cluster.repositories.empty()) return script;
  const Object* receiver = own_receiver(catalog, cluster.name);
  if (receiver == nullptr) {
    return Error{
        MQRC_UNKNOWN_CHANNEL_NAME,
        fmt::format(
            "AutoCluster needs a cluster receiver with {} in its name. Add to the script: DEFINE "
            "CHANNEL('+AUTOCL+_+QMNAME+') CHLTYPE(CLUSRCVR) CLUSTER('+AUTOCL+') CONNAME('+CONNAME+') REPLACE",
            catalog.name())};
  }
  for (const auto& [name, connection_name] : cluster.repositories) {
    if (name == catalog.name()) continue;
    std::string sender = receiver->name();
    sender.replace(sender.rfind(catalog.name()), catalog.name().size(), name);
    script.text += fmt::format(
        "DEFINE CHANNEL({}) CHLTYPE(CLUSSDR) CLUSTER({}) CONNAME({}) SSLCIPH({}) SSLPEER({}) SEQWRAP({}) "
        "REPLACE\n",
        quote_mqsc(sender), quote_mqsc(cluster.name), quote_mqsc(connection_name),
        quote_mqsc(receiver->text(MQCACH_SSL_CIPHER_SPEC)), quote_mqsc(receiver->text(MQCACH_SSL_PEER_NAME)),
        receiver->number(MQIACH_SEQUENCE_NUMBER_WRAP));
  }
  return script;
}

}  // namespace tenace
