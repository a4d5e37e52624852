
#include <fmt/core.h>

#include "admin/commands/connection_fields.h"
#include "auth/rights.h"
#include "catalog/topic_tree.h"
#include "engine/engine.h"

// The status of subscriptions and of topic strings.
namespace tenace::admin {
namespace {

using namespace rows;

constexpr int32_t kLongName = kMaxTopicStringLength;

constexpr Word kClearTypes[] = {{"RETAINED", MQCLRT_RETAINED}};
constexpr Word kClearScopes[] = {{"LOCAL", MQCLRS_LOCAL}};
constexpr Word kTopicStatusTypes[] = {{"TOPIC", MQIACF_TOPIC_STATUS}};
constexpr Row kClearOptions[] = {choice("CLTRTYPE", MQIACF_CLEAR_TYPE, kAny, kClearTypes),
                                 choice("SCOPE", MQIACF_CLEAR_SCOPE, kAny, kClearScopes)};
constexpr Row kTopicStatusOptions[] = {choice("TYPE", MQIACF_TOPIC_STATUS_TYPE, kAny, kTopicStatusTypes)};

constexpr Row kSubscriptionStatusFields[] = {
    bytes("ACTCONN", MQBACF_CONNECTION_ID, kAny, MQ_CONNECTION_ID_LENGTH),
    text("LMSGDATE", MQCACF_LAST_MSG_DATE, kAny, MQ_DATE_LENGTH),
    text("LMSGTIME", MQCACF_LAST_MSG_TIME, kAny, MQ_TIME_LENGTH),
    count("NUMMSGS", MQIACF_MESSAGE_COUNT),
};
constexpr Selector kSubscriptionFacts[] = {MQCACF_SUB_NAME, MQBACF_SUB_ID,      MQIACF_DURABLE_SUBSCRIPTION,
                                           MQIACF_SUB_TYPE, MQCACF_SUB_USER_ID, MQCA_TOPIC_STRING};

constexpr Row kTopicStatusFields[] = {
    text("TOPICSTR", MQCA_TOPIC_STRING, kAny, kLongName).variable(),
    object_name("ADMIN", MQCA_ADMIN_TOPIC_NAME, kAny),
    count("SUBCOUNT", MQIA_SUB_COUNT),
};
constexpr Selector kInheritedFacts[] = {MQIA_DEF_PRIORITY,     MQIA_TOPIC_DEF_PERSISTENCE, MQIA_DURABLE_SUB,
                                        MQCA_MODEL_DURABLE_Q,  MQCA_MODEL_NON_DURABLE_Q,   MQIA_NPM_DELIVERY,
                                        MQIA_PM_DELIVERY,      MQIA_INHIBIT_PUB,           MQIA_INHIBIT_SUB,
                                        MQIA_USE_DEAD_LETTER_Q};

std::vector<const Attribute*> fields_with(std::span<const Row> own, Kinds of,
                                          std::span<const Selector> borrowed) {
  std::vector<const Attribute*> fields = fields_from(own);
  for (const Selector selector : borrowed) fields.push_back(find_attribute(*only_kind(of), selector));
  return fields;
}

Record describe_subscription(const Catalog& catalog, const Object& subscription,
                             const SubscriptionStatus& status) {
  Record record;
  for (const Selector selector : kSubscriptionFacts) {
    const Attribute* attribute = find_attribute(subscription.kind(), selector);
    record.push_back({attribute, value_of(subscription, *attribute)});
  }
  RecordBuilder live(kSubscriptionStatusFields);
  live.add(MQBACF_CONNECTION_ID, status.active_connection == 0
                                     ? std::string(MQ_CONNECTION_ID_LENGTH, '\0')
                                     : connection_id(catalog.name(), status.active_connection));
  live.add_time(MQCACF_LAST_MSG_DATE, MQCACF_LAST_MSG_TIME, status.last_publication_wall_ms);
  live.add_count(MQIACF_MESSAGE_COUNT, status.publications);
  for (Parameter& field : live.take()) record.push_back(std::move(field));
  return record;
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

Status list_topic_string(const Catalog& catalog, const std::string& topic_string, int32_t subscribers,
                         Listing& listing) {
  const Route route = resolve_topic(catalog, "", topic_string);
  TENACE_TRY(route.status);
  const Object& governing = route.first();
  if (!listing.may_display(ObjectType::kTopic, governing.name())) return {};
  RecordBuilder own(kTopicStatusFields);
  own.add(MQCA_TOPIC_STRING, topic_string);
  own.add(MQCA_ADMIN_TOPIC_NAME, governing.text(MQCA_TOPIC_STRING) == topic_string ? governing.name() : "");
  own.add(MQIA_SUB_COUNT, subscribers);
  Record record = own.take();
  for (const Selector selector : kInheritedFacts) {
    record.push_back(
        {find_attribute(governing.kind(), selector), *topic_that_sets(route, selector).find(selector)});
  }
  listing.add_if_passes(std::move(record));
  return {};
}

// A name that ends in '#' stands for the strings of the topics and subscriptions that start like it.
bool names_topic_string(std::string_view name, const std::string& topic_string) {
  if (!name.ends_with('#')) return name == topic_string;
  return !topic_string.empty() && (topic_string + "/").starts_with(name.substr(0, name.size() - 1));
}

// First it finds the strings and counts their subscribers, then it lists them.
Result<Scan> display_topic_status(const Request& request) {
  const Catalog& catalog = request.manager.engine.catalog();
  const std::string& name = request.command.name;
  std::map<std::string, int32_t> found;
  if (!name.ends_with('#')) found[name] = 0;
  return Scan([&catalog, &name, found, listing = Listing(request, {MQCA_TOPIC_STRING}),
               walk = CatalogWalk(catalog, {ObjectType::kTopic, ObjectType::kSubscription})]() mutable
                  -> std::optional<Result<Reply>> {
    if (const Object* object = walk.next()) {
      const std::string& topic_string = object->text(MQCA_TOPIC_STRING);
      if (names_topic_string(name, topic_string))
        found[topic_string] += object->type() == ObjectType::kSubscription ? 1 : 0;
      return std::nullopt;
    }
    if (found.empty()) return listing.finish({MQRCCF_TOPIC_STRING_NOT_FOUND, "Topic string not found."});
    const auto next = found.extract(found.begin());
    const Status listed = list_topic_string(catalog, next.key(), next.mapped(), listing);
    return listed.ok() ? std::nullopt : std::optional<Result<Reply>>(listed.error());
  });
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
                   .fields = fields_with(kTopicStatusFields, kTopic, kInheritedFacts),
                   .pcf_command = MQCMD_INQUIRE_TOPIC_STATUS,
                   .pcf_name = MQCA_TOPIC_STRING,
                   .pcf_requested = MQIACF_TOPIC_STATUS_ATTRS,
                   .success = {"AMQ8754I", "Display topic status details."},
                   .scan = display_topic_status});
  table.push_back({.verb = "CLEAR",
                   .noun = "TOPICSTR",
                   .options = kClearOptions,
                   .pcf_command = MQCMD_CLEAR_TOPIC_STRING,
                   .pcf_name = MQCA_TOPIC_STRING,
                   .success = {"AMQ8736I", "Topic string cleared."},
                   .run = clear_topic_string});
}

}  // namespace tenace::admin
