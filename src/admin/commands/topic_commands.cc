#include <algorithm>

#include <fmt/core.h>

#include "admin/commands/topic_survey.h"
#include "admin/handlers.h"
#include "auth/rights.h"
#include "catalog/streaming.h"
#include "catalog/topic_tree.h"
#include "engine/engine.h"

// The status of subscriptions and of topic strings.
namespace tenace::admin {
namespace {

using namespace rows;

constexpr int32_t kLongName = kMaxTopicStringLength;

constexpr Word kClearTypes[] = {{"RETAINED", MQCLRT_RETAINED}};
constexpr Word kClearScopes[] = {{"LOCAL", MQCLRS_LOCAL}};
constexpr Word kTopicStatusTypes[] = {
    {"TOPIC", MQIACF_TOPIC_STATUS}, {"SUB", MQIACF_TOPIC_SUB}, {"PUB", MQIACF_TOPIC_PUB}};
constexpr Word kHierarchyPlaces[] = {
    {"ALL", MQPSST_ALL}, {"LOCAL", MQPSST_LOCAL}, {"PARENT", MQPSST_PARENT}, {"CHILD", MQPSST_CHILD}};
constexpr Word kPubSubStates[] = {
    {"ACTIVE", MQPS_STATUS_ACTIVE}, {"COMPAT", MQPS_STATUS_COMPAT}, {"INACTIVE", MQPS_STATUS_INACTIVE}};
constexpr Row kPubSubOptions[] = {choice("TYPE", MQIACF_PS_STATUS_TYPE, kAny, kHierarchyPlaces)};
constexpr Row kClearOptions[] = {choice("CLTRTYPE", MQIACF_CLEAR_TYPE, kAny, kClearTypes),
                                 choice("SCOPE", MQIACF_CLEAR_SCOPE, kAny, kClearScopes)};
constexpr Row kTopicStatusOptions[] = {choice("TYPE", MQIACF_TOPIC_STATUS_TYPE, kAny, kTopicStatusTypes)};

constexpr Row kSubscriptionStatusFields[] = {
    bytes("ACTCONN", MQBACF_CONNECTION_ID, kAny, MQ_CONNECTION_ID_LENGTH),
    text("LMSGDATE", MQCACF_LAST_MSG_DATE, kAny, MQ_DATE_LENGTH),
    text("LMSGTIME", MQCACF_LAST_MSG_TIME, kAny, MQ_TIME_LENGTH),
    indicator("MCASTREL", MQIACF_MCAST_REL_INDICATOR),
    count("NUMMSGS", MQIACF_MESSAGE_COUNT),
    text("RESMDATE", MQCA_RESUME_DATE, kAny, MQ_DATE_LENGTH),
    text("RESMTIME", MQCA_RESUME_TIME, kAny, MQ_TIME_LENGTH),
};
constexpr Selector kSubscriptionFacts[] = {MQCACF_SUB_NAME, MQBACF_SUB_ID,      MQIACF_DURABLE_SUBSCRIPTION,
                                           MQIACF_SUB_TYPE, MQCACF_SUB_USER_ID, MQCA_TOPIC_STRING};

constexpr Row kTopicStatusFields[] = {
    text("TOPICSTR", MQCA_TOPIC_STRING, kAny, kLongName).variable(),
    object_name("ADMIN", MQCA_ADMIN_TOPIC_NAME, kAny),
    text("LPUBDATE", MQCACF_LAST_PUB_DATE, kAny, MQ_DATE_LENGTH),
    text("LPUBTIME", MQCACF_LAST_PUB_TIME, kAny, MQ_TIME_LENGTH),
    count("NUMPUBS", MQIACF_PUBLISH_COUNT),
    count("PUBCOUNT", MQIA_PUB_COUNT),
    choice("RETAINED", MQIACF_RETAINED_PUBLICATION, kAny, kNoYes),
    count("SUBCOUNT", MQIA_SUB_COUNT),
};
constexpr Selector kInheritedFacts[] = {MQIA_CAP_EXPIRY,
                                        MQIA_CLUSTER_PUB_ROUTE,
                                        MQCA_CLUSTER_NAME,
                                        MQCA_COMM_INFO_NAME,
                                        MQIA_DEF_PUT_RESPONSE_TYPE,
                                        MQIA_DEF_PRIORITY,
                                        MQIA_TOPIC_DEF_PERSISTENCE,
                                        MQIA_DURABLE_SUB,
                                        MQIA_MULTICAST,
                                        MQCA_MODEL_DURABLE_Q,
                                        MQCA_MODEL_NON_DURABLE_Q,
                                        MQIA_NPM_DELIVERY,
                                        MQIA_PM_DELIVERY,
                                        MQIA_INHIBIT_PUB,
                                        MQIA_PUB_SCOPE,
                                        MQIA_INHIBIT_SUB,
                                        MQIA_SUB_SCOPE,
                                        MQIA_USE_DEAD_LETTER_Q};

constexpr Row kPubSubFields[] = {
    object_name("QMNAME", MQCA_Q_MGR_NAME, kAny),
    choice("TYPE", MQIACF_PS_STATUS_TYPE, kAny, kHierarchyPlaces),
    choice("STATUS", MQIACF_PUBSUB_STATUS, kAny, kPubSubStates),
    count("SUBCOUNT", MQIA_SUB_COUNT),
    count("TPCOUNT", MQIA_TOPIC_NODE_COUNT),
};

std::vector<const Attribute*> fields_with(std::span<const Row> own, Kinds of,
                                          std::span<const Selector> borrowed) {
  std::vector<const Attribute*> fields = fields_from(own);
  for (const Selector selector : borrowed) fields.push_back(find_attribute(*only_kind(of), selector));
  return fields;
}

std::vector<const Attribute*> topic_status_fields() {
  std::vector<const Attribute*> fields = fields_with(kTopicStatusFields, kTopic, kInheritedFacts);
  for (const Attribute* field : fields_with(kSubscriptionStatusFields, kSub, kSubscriptionFacts)) {
    if (field->selector != MQCACF_SUB_NAME && field->selector != MQCA_TOPIC_STRING) fields.push_back(field);
  }
  return fields;
}

Record joined(Record first, Record second) {
  std::ranges::move(second, std::back_inserter(first));
  return first;
}

// The fields that a subscriber and a publisher both have.
RecordBuilder describe_user(const Catalog& catalog, ConnectionId connection) {
  RecordBuilder record(kSubscriptionStatusFields);
  record.add(MQBACF_CONNECTION_ID, connection == 0 ? std::string(MQ_CONNECTION_ID_LENGTH, '\0')
                                                   : connection_id(catalog.name(), connection));
  record.add_unavailable({MQIACF_MCAST_REL_INDICATOR});
  return record;
}

Record describe_subscription(const Catalog& catalog, const Object& subscription,
                             const SubscriptionStatus& status) {
  Record record;
  for (const Selector selector : kSubscriptionFacts) {
    const Attribute* attribute = find_attribute(subscription.kind(), selector);
    record.push_back({attribute, value_of(subscription, *attribute)});
  }
  RecordBuilder live = describe_user(catalog, status.active_connection);
  live.add_time(MQCACF_LAST_MSG_DATE, MQCACF_LAST_MSG_TIME, status.publications.last_wall_ms);
  live.add_count(MQIACF_MESSAGE_COUNT, status.publications.count);
  live.add_time(MQCA_RESUME_DATE, MQCA_RESUME_TIME, status.resumed_wall_ms);
  return joined(std::move(record), live.take());
}

Result<Scan> display_subscription_status(const Request& request) {
  const Engine& engine = request.manager.engine;
  const auto add = [&engine](Listing& listing, const Object& subscription) {
    if (const std::optional<SubscriptionStatus> status = engine.subscription_status(subscription.name()))
      listing.add_if_passes(describe_subscription(engine.catalog(), subscription, *status));
  };
  return list_objects(
      Listing(request, {MQCACF_SUB_NAME, MQBACF_SUB_ID}),
      {engine.catalog(), {ObjectType::kSubscription}, request.command.name}, add,
      {MQRC_NO_SUBSCRIPTION, fmt::format("Subscription {} not found.", request.command.name)});
}

Record describe_topic(Engine& engine, const Route& route, const TopicSurvey::Node& node) {
  const Object& governing = route.first();
  RecordBuilder own(kTopicStatusFields);
  own.add(MQCA_TOPIC_STRING, route.topic_string);
  own.add(MQCA_ADMIN_TOPIC_NAME,
          governing.text(MQCA_TOPIC_STRING) == route.topic_string ? governing.name() : "");
  own.add_count(MQIA_PUB_COUNT, node.publishers.size());
  own.add_count(MQIA_SUB_COUNT, node.subscriptions.size());
  own.add(MQIACF_RETAINED_PUBLICATION, engine.has_retained(route.topic_string));
  Record record = own.take();
  for (const Selector selector : kInheritedFacts) {
    // CLROUTE has no value that stands for the parent's.
    const Object& source = selector == MQIA_CLUSTER_PUB_ROUTE ? governing : topic_that_sets(route, selector);
    record.push_back({find_attribute(governing.kind(), selector),
                      selector == MQIA_CAP_EXPIRY ? Value(expiry_cap(route)) : *source.find(selector)});
  }
  return record;
}

// Lists one record, and takes what that tells of from the node. Returns whether the node has more.
bool list_next_of(const Request& request, const Route& route, TopicSurvey::Node& node, Listing& listing) {
  Engine& engine = request.manager.engine;
  const int32_t type = request.command.number(MQIACF_TOPIC_STATUS_TYPE, MQIACF_TOPIC_STATUS);
  if (type == MQIACF_TOPIC_STATUS) listing.add_if_passes(describe_topic(engine, route, node));
  RecordBuilder own(kTopicStatusFields);
  own.add(MQCA_TOPIC_STRING, route.topic_string);
  if (type == MQIACF_TOPIC_PUB && !node.publishers.empty()) {
    const TopicSurvey::Publisher publisher = node.publishers.back();
    node.publishers.pop_back();
    own.add_time(MQCACF_LAST_PUB_DATE, MQCACF_LAST_PUB_TIME, publisher.publications.last_wall_ms);
    own.add_count(MQIACF_PUBLISH_COUNT, publisher.publications.count);
    listing.add_if_passes(joined(own.take(), describe_user(engine.catalog(), publisher.connection).take()));
    return true;
  }
  if (type != MQIACF_TOPIC_SUB || node.subscriptions.empty()) return false;
  const std::string name = std::move(node.subscriptions.back());
  node.subscriptions.pop_back();
  if (const Object* subscription = engine.catalog().find(ObjectType::kSubscription, name)) {
    Record record = describe_subscription(engine.catalog(), *subscription, *engine.subscription_status(name));
    std::erase_if(record, [](const Parameter& field) {
      return field.attribute->selector == MQCACF_SUB_NAME || field.attribute->selector == MQCA_TOPIC_STRING;
    });
    listing.add_if_passes(joined(own.take(), std::move(record)));
  }
  return true;
}

Result<Scan> display_topic_status(const Request& request) {
  const Engine& engine = request.manager.engine;
  auto add_next = [&request, survey = TopicSurvey(engine, request.command.name)](Listing& listing) mutable {
    if (survey.step()) return true;
    const auto next = survey.nodes().begin();
    if (next == survey.nodes().end()) return false;
    const Route route = resolve_topic(request.manager.engine.catalog(), "", next->first);
    if (!route.status.ok() || !listing.may_display(ObjectType::kTopic, route.first().name()) ||
        !list_next_of(request, route, next->second, listing)) {
      survey.nodes().erase(next);
    }
    return true;
  };
  TENACE_TRY(resolve_topic(engine.catalog(), "", request.command.name).status);
  return fill_listing(Listing(request, {MQCA_TOPIC_STRING, MQBACF_SUB_ID}), std::move(add_next),
                      {MQRCCF_TOPIC_STRING_NOT_FOUND, "No topic string has such a status."});
}

// Counts the nodes of the topic tree: its root, and every level of each string.
class TreeCount {
 public:
  void add(const std::string& topic_string) {
    size_t parent = 0;
    for (const std::string_view level : split(topic_string, '/'))
      parent = numbers_.try_emplace({parent, std::string(level)}, numbers_.size() + 1).first->second;
  }
  size_t nodes() const { return numbers_.size() + 1; }

 private:
  std::map<std::pair<size_t, std::string>, size_t> numbers_;  // By the parent's number and the level.
};

Record describe_pubsub(const Catalog& catalog, size_t subscriptions, size_t nodes) {
  const int32_t mode = catalog.queue_manager().number(MQIA_PUBSUB_MODE);
  RecordBuilder record(kPubSubFields);
  record.add(MQCA_Q_MGR_NAME, catalog.name());
  record.add(MQIACF_PS_STATUS_TYPE, MQPSST_LOCAL);
  record.add(MQIACF_PUBSUB_STATUS, mode == MQPSM_ENABLED  ? MQPS_STATUS_ACTIVE
                                   : mode == MQPSM_COMPAT ? MQPS_STATUS_COMPAT
                                                          : MQPS_STATUS_INACTIVE);
  record.add_count(MQIA_SUB_COUNT, subscriptions);
  record.add_count(MQIA_TOPIC_NODE_COUNT, nodes);
  return record.take();
}

Result<Scan> display_pubsub(const Request& request) {
  TENACE_TRY(authorize_on_queue_manager(request, kDisplayRight));
  const Engine& engine = request.manager.engine;
  auto add_next = [&engine, survey = TopicSurvey(engine, "#"), tree = TreeCount(),
                   subscriptions = size_t{0}](Listing& listing) mutable {
    if (survey.step()) return true;
    if (survey.nodes().empty()) {
      listing.add_if_passes(describe_pubsub(engine.catalog(), subscriptions, tree.nodes()));
      return false;
    }
    const auto next = survey.nodes().extract(survey.nodes().begin());
    tree.add(next.key());
    subscriptions += next.mapped().subscriptions.size();
    return true;
  };
  return fill_listing(Listing(request, {MQCA_Q_MGR_NAME, MQIACF_PS_STATUS_TYPE}), std::move(add_next),
                      {MQRCCF_NONE_FOUND, "No status matches. Tenace has no publish/subscribe hierarchies."});
}

Result<Reply> clear_topic_string(const Request& request) {
  Engine& engine = request.manager.engine;
  const Route route = resolve_topic(engine.catalog(), "", request.command.name);
  TENACE_TRY(route.status);
  TENACE_TRY(authorize(request, ObjectType::kTopic, route.first().name(), kClearRight));
  if (engine.clear_retained(request.command.name, cause_of(request))) return Reply{};
  return Error{MQRCCF_NO_RETAINED_MSG, "This topic string has no retained publication."};
}

}  // namespace

void add_topic_commands(std::vector<CommandSpec>& table) {
  table.push_back({.verb = "DISPLAY",
                   .noun = "SBSTATUS",
                   .name_rule = NameRule::kOptional,
                   .kinds = kSub,
                   .options = display_options_for(kSub),
                   .fields = fields_with(kSubscriptionStatusFields, kSub, kSubscriptionFacts),
                   .pcf_command = MQCMD_INQUIRE_SUB_STATUS,
                   .pcf_name = MQCACF_SUB_NAME,
                   .pcf_requested = MQIACF_SUB_STATUS_ATTRS,
                   .success = {"AMQ8099I", "Display subscription status details."},
                   .scan = display_subscription_status});
  table.push_back({.verb = "DISPLAY",
                   .noun = "TPSTATUS",
                   .options = kTopicStatusOptions,
                   .fields = topic_status_fields(),
                   .pcf_command = MQCMD_INQUIRE_TOPIC_STATUS,
                   .pcf_name = MQCA_TOPIC_STRING,
                   .pcf_requested = MQIACF_TOPIC_STATUS_ATTRS,
                   .success = {"AMQ8754I", "Display topic status details."},
                   .scan = display_topic_status});
  table.push_back({.verb = "DISPLAY",
                   .noun = "PUBSUB",
                   .name_rule = NameRule::kNone,
                   .options = kPubSubOptions,
                   .fields = fields_from(kPubSubFields),
                   .pcf_command = MQCMD_INQUIRE_PUBSUB_STATUS,
                   .pcf_requested = MQIACF_PUBSUB_STATUS_ATTRS,
                   .success = {"AMQ8723I", "Display pub/sub status details."},
                   .scan = display_pubsub});
  table.push_back({.verb = "CLEAR",
                   .noun = "TOPICSTR",
                   .options = kClearOptions,
                   .pcf_command = MQCMD_CLEAR_TOPIC_STRING,
                   .pcf_name = MQCA_TOPIC_STRING,
                   .success = {"AMQ8736I", "Topic string cleared."},
                   .run = clear_topic_string});
}

}  // namespace tenace::admin
