#include "channel/cluster/senders.h"

#include <algorithm>

#include "channel/records.h"

namespace tenace::mca {
namespace {

// The repository's news comes down this channel, so it never idles out.
void finish_sender(Object& sender, bool to_repository) {
  sender.set(MQCACH_XMIT_Q_NAME, std::string(kClusterTransmissionQueue));
  if (to_repository) sender.set(MQIACH_DISC_INTERVAL, 0);
}

void take_attributes(Object& sender, const Object& receiver) {
  for (const Selector selector : shared_selectors(ObjectType::kChannel)) {
    if (sender.find(selector) != nullptr) sender.set(selector, *receiver.find(selector));
  }
}

// The operator's address is tried first, since the advertised one can be out of date or out of reach.
Object manual_sender(const Engine& engine, const Object& manual, const ClusterRecord* receiver) {
  Object sender = manual;
  if (receiver != nullptr &&
      std::ranges::count(partners_of(engine, manual.name()), receiver->key.owner) > 0) {
    take_attributes(sender, receiver->definition());
    const std::string& typed = manual.text(MQCACH_CONNECTION_NAME);
    if (sender.text(MQCACH_CONNECTION_NAME) != typed)
      sender.set(MQCACH_CONNECTION_NAME, typed + "," + sender.text(MQCACH_CONNECTION_NAME));
    // What the operator has asked for here, no other machine may switch off.
    for (const Selector selector : {MQCACH_SSL_CIPHER_SPEC, MQCACH_SSL_PEER_NAME}) {
      if (!manual.text(selector).empty()) sender.set(selector, manual.text(selector));
    }
  }
  finish_sender(sender, true);
  return sender;
}

}  // namespace

const ClusterRecord* advertised_receiver(const Catalog& catalog, std::string_view channel) {
  ClusterDirectory::Found receivers = catalog.clusters().named(ObjectType::kChannel, channel);
  std::erase_if(receivers,
                [&](const ClusterRecord* receiver) { return catalog.clusters().is_own(*receiver); });
  if (receivers.empty()) return nullptr;
  return std::ranges::max(receivers, {}, [](const ClusterRecord* receiver) {
    return std::tuple(receiver->is_shared(), receiver->is_shared() && receiver->repository,
                      receiver->version);
  });
}

std::vector<std::string> partners_of(const Engine& engine, const std::string& channel) {
  std::vector<std::string> partners;
  for (const SyncRecord& record : sync_records(engine, channel)) {
    if (!record.partner.empty()) partners.push_back(record.partner);
  }
  return partners;
}

std::optional<Object> running_definition(const Engine& engine, const std::string& channel) {
  const Object* defined = engine.catalog().find(ObjectType::kChannel, channel);
  if (defined != nullptr && !is_cluster_sender(*defined)) return *defined;
  const ClusterRecord* receiver = advertised_receiver(engine.catalog(), channel);
  if (defined != nullptr) return manual_sender(engine, *defined, receiver);
  if (receiver == nullptr) return std::nullopt;
  Object sender(ObjectType::kChannel, MQCHT_CLUSSDR, channel);
  take_attributes(sender, receiver->definition());
  sender.set(MQCA_CLUSTER_NAME, receiver->key.cluster);
  sender.set(MQCA_REMOTE_Q_MGR_NAME, receiver->key.owner);
  finish_sender(sender, receiver->is_shared() && receiver->repository);
  return sender;
}

}  // namespace tenace::mca
