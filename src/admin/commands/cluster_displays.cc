// DISPLAY CLUSQMGR, QCLUSTER and TCLUSTER, and the cluster's share of DISPLAY QUEUE, TOPIC and SUB.
#include "admin/commands/cluster_displays.h"

#include <algorithm>

#include "admin/cluster_members.h"
#include "admin/commands/channel_states.h"
#include "auth/rights.h"
#include "engine/engine.h"

namespace tenace::admin {
namespace {

using namespace rows;

constexpr Word kSharedQueueTypes[] = {{"QLOCAL", MQCQT_LOCAL_Q},
                                      {"QALIAS", MQCQT_ALIAS_Q},
                                      {"QREMOTE", MQCQT_REMOTE_Q},
                                      {"QMGR", MQCQT_Q_MGR_ALIAS}};
constexpr Word kClusterQueueType[] = {{"QCLUSTER", MQQT_CLUSTER}};
constexpr Word kClusterTopicType[] = {{"CLUSTER", MQTOPT_CLUSTER}};
constexpr Word kTopicStates[] = {{"ACTIVE", MQCLST_ACTIVE}};
constexpr Word kMemberTypes[] = {{"NORMAL", MQQMT_NORMAL}, {"REPOS", MQQMT_REPOSITORY}};
constexpr Word kMemberDefinitions[] = {{"CLUSSDR", MQQMDT_EXPLICIT_CLUSTER_SENDER},
                                       {"CLUSSDRA", MQQMDT_AUTO_CLUSTER_SENDER},
                                       {"CLUSSDRB", MQQMDT_AUTO_EXP_CLUSTER_SENDER},
                                       {"CLUSRCVR", MQQMDT_CLUSTER_RECEIVER}};

constexpr Row kSharedFields[] = {
    text("CLUSQMGR", MQCA_CLUSTER_Q_MGR_NAME, kAny, MQ_Q_MGR_NAME_LENGTH),
    text("CLUSDATE", MQCA_CLUSTER_DATE, kAny, MQ_DATE_LENGTH),
    text("CLUSTIME", MQCA_CLUSTER_TIME, kAny, MQ_TIME_LENGTH),
    text("QMID", MQCA_Q_MGR_IDENTIFIER, kAny, MQ_Q_MGR_IDENTIFIER_LENGTH),
    choice("CLUSQT", MQIA_CLUSTER_Q_TYPE, kQueues, kSharedQueueTypes),
    choice("CLSTATE", MQIA_CLUSTER_OBJECT_STATE, kTopic, kTopicStates),
    choice("DEFTYPE", MQIACF_Q_MGR_DEFINITION_TYPE, kClusrcvr, kMemberDefinitions),
    choice("QMTYPE", MQIACF_Q_MGR_TYPE, kClusrcvr, kMemberTypes),
    choice("STATUS", MQIACH_CHANNEL_STATUS, kClusrcvr, kChannelStates),
    choice("SUSPEND", MQIACF_SUSPEND, kClusrcvr, kNoYes),
    text("XMITQ", MQCACH_XMIT_Q_NAME, kClusrcvr, MQ_Q_NAME_LENGTH),
};
constexpr Row kSharedQueueType = choice("TYPE", MQIA_Q_TYPE, kAny, kClusterQueueType).is_subtype();
constexpr Row kSharedTopicType = choice("TYPE", MQIA_TOPIC_TYPE, kAny, kClusterTopicType).is_subtype();

constexpr Row kMemberOptions[] = {text("CLUSTER", MQCA_CLUSTER_NAME, kAny, MQ_CLUSTER_NAME_LENGTH),
                                  text("CHANNEL", MQCACH_CHANNEL_NAME, kAny, MQ_CHANNEL_NAME_LENGTH)};

void add_attribute(Record& record, const Object& object, Selector selector, const Value* value = nullptr) {
  if (const Attribute* attribute = find_attribute(object.kind(), selector))
    record.push_back({attribute, value != nullptr ? *value : value_of(object, *attribute)});
}

void add_shared_attributes(Record& record, const Object& object, const std::string& cluster) {
  const Value in_cluster = cluster;
  add_attribute(record, object, MQCA_CLUSTER_NAME, &in_cluster);
  for (const Selector selector : shared_selectors(object.type())) add_attribute(record, object, selector);
}

RecordBuilder origin_of(const std::string& owner, const std::string& id, uint64_t version) {
  RecordBuilder fields(kSharedFields);
  fields.add(MQCA_CLUSTER_Q_MGR_NAME, owner);
  fields.add_time(MQCA_CLUSTER_DATE, MQCA_CLUSTER_TIME,
                  static_cast<int64_t>(std::min<uint64_t>(version, uint64_t{1} << 47)));
  fields.add(MQCA_Q_MGR_IDENTIFIER, id);
  return fields;
}

int32_t shared_queue_type(const Object& queue) {
  if (queue.is_queue(MQQT_LOCAL)) return MQCQT_LOCAL_Q;
  if (queue.is_queue(MQQT_ALIAS)) return MQCQT_ALIAS_Q;
  return queue.text(MQCA_REMOTE_Q_NAME).empty() ? MQCQT_Q_MGR_ALIAS : MQCQT_REMOTE_Q;
}

Record describe_shared(const ClusterRecord& shared) {
  const Object& object = shared.definition();
  const bool is_queue = object.type() == ObjectType::kQueue;
  Record record = {
      {attributes_of(object.kind()).front(), object.name()},
      {is_queue ? &kSharedQueueType : &kSharedTopicType, is_queue ? MQQT_CLUSTER : MQTOPT_CLUSTER}};
  RecordBuilder fields = origin_of(shared.key.owner, shared.owner_id, shared.version);
  fields.add(is_queue ? MQIA_CLUSTER_Q_TYPE : MQIA_CLUSTER_OBJECT_STATE,
             is_queue ? shared_queue_type(object) : MQCLST_ACTIVE);
  std::ranges::move(fields.take(), std::back_inserter(record));
  add_shared_attributes(record, object, shared.key.cluster);
  add_attribute(record, object, MQIA_CLUSTER_PUB_ROUTE);
  return record;
}

Record describe_proxy(const ClusterKey& key) {
  const std::string pattern(proxy_pattern(key.name));
  Object proxy(ObjectType::kSubscription, 0, "SYSTEM.PROXY." + key.owner + " " + key.cluster + " " + pattern);
  proxy.set(MQCA_TOPIC_STRING, pattern);
  proxy.set(MQIACF_WILDCARD_SCHEMA, proxy_schema(key.name));
  proxy.set(MQIACF_SUB_TYPE, MQSUBTYPE_PROXY);
  proxy.set(MQCACF_DESTINATION, std::string(kClusterPublicationQueue));
  proxy.set(MQCACF_DESTINATION_Q_MGR, key.owner);
  Record record;
  for (const Attribute* attribute : attributes_of(proxy.kind()))
    record.push_back({attribute, value_of(proxy, *attribute)});
  return record;
}

std::optional<ObjectType> shared_type_asked_by(const Command& command) {
  const CommandSpec& spec = *command.spec;
  const bool is_asked = spec.noun.ends_with("CLUSTER") || command.number(MQIACF_CLUSTER_INFO) != 0;
  if (spec.kinds == kQueues && (is_asked || command.number(MQIA_Q_TYPE) == MQQT_CLUSTER))
    return ObjectType::kQueue;
  if (spec.kinds == kTopic && (is_asked || command.number(MQIA_TOPIC_TYPE, MQTOPT_LOCAL) != MQTOPT_LOCAL))
    return ObjectType::kTopic;
  const int32_t subscriptions = command.number(MQIACF_SUB_TYPE, MQSUBTYPE_USER);
  if (spec.kinds == kSub && (subscriptions == MQSUBTYPE_PROXY || subscriptions == MQSUBTYPE_ALL))
    return ObjectType::kSubscription;
  return std::nullopt;
}

Result<Scan> display_shared(const Request& request) {
  const bool of_queues = request.command.spec->kinds == kQueues;
  Listing listing(request,
                  {of_queues ? MQCA_Q_NAME : MQCA_TOPIC_NAME, of_queues ? MQIA_Q_TYPE : MQIA_TOPIC_TYPE,
                   MQCA_CLUSTER_NAME, MQCA_CLUSTER_Q_MGR_NAME});
  return fill_listing(
      std::move(listing),
      [shared = SharedObjects(request)](Listing& filled) mutable { return shared.add_next(filled); },
      not_found(request.command));
}

Record describe_member(const ClusterRecord& member, int32_t definition, int32_t state) {
  RecordBuilder fields = origin_of(member.key.owner, member.owner_id, member.version);
  fields.add(MQIACF_Q_MGR_DEFINITION_TYPE, definition);
  fields.add(MQIACF_Q_MGR_TYPE, member.repository ? MQQMT_REPOSITORY : MQQMT_NORMAL);
  fields.add(MQIACH_CHANNEL_STATUS, state);
  fields.add(MQIACF_SUSPEND, member.suspended ? MQSUS_YES : MQSUS_NO);
  fields.add(MQCACH_XMIT_Q_NAME,
             std::string(definition == MQQMDT_CLUSTER_RECEIVER ? "" : kClusterTransmissionQueue));
  Record record = fields.take();
  add_attribute(record, member.definition(), MQCACH_CHANNEL_NAME);
  add_shared_attributes(record, member.definition(), member.key.cluster);
  return record;
}

Result<Reply> display_members(const Request& request) {
  TENACE_TRY(authorize_on_queue_manager(request, kDisplayRight));
  const Catalog& catalog = request.manager.engine.catalog();
  Listing listing(request, {MQCA_CLUSTER_Q_MGR_NAME, MQCACH_CHANNEL_NAME, MQCA_CLUSTER_NAME});
  for (const ClusterMember& member : cluster_members(request.manager)) {
    if (!request.command.covers(member.record.key.owner)) continue;
    int32_t definition = catalog.find(ObjectType::kChannel, member.record.key.name) != nullptr
                             ? MQQMDT_AUTO_EXP_CLUSTER_SENDER
                             : MQQMDT_AUTO_CLUSTER_SENDER;
    if (catalog.clusters().is_own(member.record)) definition = MQQMDT_CLUSTER_RECEIVER;
    if (member.record.version == 0) definition = MQQMDT_EXPLICIT_CLUSTER_SENDER;
    listing.add_if_passes(describe_member(member.record, definition, member.channel_state));
  }
  return listing.finish(not_found(request.command));
}

std::vector<const Attribute*> fields_shared_by(const Kind& kind, std::vector<const Attribute*> fields) {
  std::ranges::copy(cluster_fields(kind.bit), std::back_inserter(fields));
  fields.push_back(attributes_of(kind).front());
  fields.push_back(find_attribute(kind, MQCA_CLUSTER_NAME));
  for (const Selector selector : shared_selectors(kind.type))
    fields.push_back(find_attribute(kind, selector));
  return fields;
}

}  // namespace

std::vector<const Attribute*> cluster_fields(Kinds of) {
  std::vector<const Attribute*> fields = fields_from(kSharedFields);
  std::erase_if(fields, [&](const Attribute* field) { return (field->kinds & of) == 0; });
  return fields;
}

SharedObjects::SharedObjects(const Request& request) : request_(&request) {
  if (const std::optional<ObjectType> type = shared_type_asked_by(request.command))
    last_ = ClusterDirectory::first_key(*type);
}

bool SharedObjects::add_next(Listing& listing) {
  const ClusterDirectory& directory = request_->manager.engine.catalog().clusters();
  const ClusterRecord* shared = last_ ? directory.after(*last_) : nullptr;
  if (!last_ || shared == nullptr || shared->key.type != last_->type) return false;
  const ClusterKey& key = last_.emplace(shared->key);
  if (!directory.counts(*shared) || (key.type == ObjectType::kSubscription && directory.is_own(*shared)))
    return true;
  Record record = key.type == ObjectType::kSubscription ? describe_proxy(key) : describe_shared(*shared);
  if (listing.admits(key.type, std::get<std::string>(record.front().value)))
    listing.add_if_passes(std::move(record));
  return true;
}

void add_cluster_displays(std::vector<CommandSpec>& table) {
  table.push_back({.verb = "DISPLAY",
                   .noun = "CLUSQMGR",
                   .name_rule = NameRule::kGeneric,
                   .options = kMemberOptions,
                   .fields = fields_shared_by(*only_kind(kClusrcvr), {}),
                   .pcf_command = MQCMD_INQUIRE_CLUSTER_Q_MGR,
                   .pcf_name = MQCA_CLUSTER_Q_MGR_NAME,
                   .pcf_requested = MQIACF_CLUSTER_Q_MGR_ATTRS,
                   .success = {"AMQ8441I", "Display Cluster Queue Manager details."},
                   .run = display_members});
  table.push_back({.verb = "DISPLAY",
                   .noun = "QCLUSTER",
                   .name_rule = NameRule::kGeneric,
                   .kinds = kQueues,
                   .options = std::span(kMemberOptions).first(1),
                   .fields = fields_shared_by(*only_kind(kQremote), {&kSharedQueueType}),
                   .success = {"AMQ8409I", "Display Queue details."},
                   .scan = display_shared});
  table.push_back({.verb = "DISPLAY",
                   .noun = "TCLUSTER",
                   .name_rule = NameRule::kGeneric,
                   .kinds = kTopic,
                   .options = std::span(kMemberOptions).first(1),
                   .fields = fields_shared_by(
                       *only_kind(kTopic),
                       {&kSharedTopicType, find_attribute(*only_kind(kTopic), MQIA_CLUSTER_PUB_ROUTE)}),
                   .success = {"AMQ8633I", "Display Topic details."},
                   .scan = display_shared});
}

}  // namespace tenace::admin
