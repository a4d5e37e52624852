#include "base/clock.h"
#include "catalog/attribute_rows.h"
#include "catalog/catalog.h"
#include "catalog/channel_rule.h"

namespace tenace {
namespace {

// How a SYSTEM queue differs from the default of its type.
enum Trait : uint16_t {
  kModelQueue = 1 << 0,
  kSingleReader = 1 << 1,
  kManyReaders = 1 << 2,
  kPersistentByDefault = 1 << 3,
  kInArrivalOrder = 1 << 4,
  kNeverTriggers = 1 << 5,
  kTransmits = 1 << 6,
  kMakesPermanent = 1 << 7,
  kEventQueue = kSingleReader | kNeverTriggers,
};

struct SystemQueue {
  std::string_view name;  // After "SYSTEM.".
  int32_t max_depth = 5000;
  int traits = 0;
  int32_t max_length = rows::kDefaultMessageLength;
};

constexpr int32_t kDeepest = rows::kNineNines;

constexpr SystemQueue kSystemQueues[] = {
    {"ADMIN.ACCOUNTING.QUEUE", 3000, kNeverTriggers},
    {"ADMIN.ACTIVITY.QUEUE"},
    {"ADMIN.CHANNEL.EVENT", 3000, kEventQueue, 9000},
    {"ADMIN.COMMAND.EVENT", 5000, kEventQueue},
    {"ADMIN.COMMAND.QUEUE", 3000, kEventQueue, 32762},
    {"ADMIN.CONFIG.EVENT", 5000, kEventQueue},
    {"ADMIN.LOGGER.EVENT", 3000, kEventQueue, 9000},
    {"ADMIN.PERFM.EVENT", 3000, kEventQueue, 9000},
    {"ADMIN.PUBSUB.EVENT"},
    {"ADMIN.QMGR.EVENT", 3000, kEventQueue, 32762},
    {"ADMIN.STATISTICS.QUEUE", 3000, kNeverTriggers},
    {"ADMIN.TRACE.ACTIVITY.QUEUE", 3000, kNeverTriggers},
    {"ADMIN.TRACE.ROUTE.QUEUE"},
    {"AMQP.COMMAND.QUEUE", 3000, kEventQueue, 32762},
    {"AUTH.DATA.QUEUE", kDeepest},
    {"BROKER.ADMIN.STREAM", 5000, kPersistentByDefault | kInArrivalOrder},
    {"BROKER.CONTROL.QUEUE", 5000, kPersistentByDefault | kInArrivalOrder},
    {"BROKER.DEFAULT.STREAM", 5000, kPersistentByDefault | kInArrivalOrder},
    {"BROKER.INTER.BROKER.COMMUNICATIONS", kDeepest, kPersistentByDefault | kInArrivalOrder,
     rows::kLongestMessage},
    {"CHANNEL.INITQ", 1000, kEventQueue, 2000},
    {"CHANNEL.SYNCQ", 20000, kPersistentByDefault | kNeverTriggers, 20000},
    {"CHLAUTH.DATA.QUEUE", kDeepest, 0, rows::kLongestMessage},
    {"CICS.INITIATION.QUEUE", 1000, kNeverTriggers, 1000},
    {"CLUSTER.COMMAND.QUEUE", kDeepest},
    {"CLUSTER.HISTORY.QUEUE", kDeepest},
    {"CLUSTER.REPOSITORY.QUEUE", kDeepest},
    {"CLUSTER.TRANSMIT.MODEL.QUEUE", kDeepest, kModelQueue | kManyReaders | kMakesPermanent | kTransmits},
    {"CLUSTER.TRANSMIT.QUEUE", kDeepest, kTransmits},
    {"DDELAY.LOCAL.QUEUE", kDeepest, kSingleReader | kInArrivalOrder},
    {"DEAD.LETTER.QUEUE", kDeepest, kNeverTriggers},
    {"DEFAULT.INITIATION.QUEUE", 1000, kNeverTriggers, 1000},
    {"DOTNET.XARECOVERY.QUEUE", kDeepest, kPersistentByDefault},
    {"DURABLE.MODEL.QUEUE", kDeepest, kModelQueue | kManyReaders | kMakesPermanent},
    {"DURABLE.SUBSCRIBER.QUEUE", kDeepest, 0, rows::kLongestMessage},
    {"HIERARCHY.STATE", kDeepest, kPersistentByDefault},
    {"INTER.QMGR.CONTROL", kDeepest, kPersistentByDefault},
    {"INTER.QMGR.FANREQ", kDeepest, kPersistentByDefault},
    {"INTER.QMGR.PUBS", kDeepest, kPersistentByDefault},
    {"INTERNAL.REPLY.QUEUE", kDeepest, 0, 32762},
    {"INTERNAL.REQUEST.QUEUE", kDeepest, 0, 32762},
    {"JMS.TEMPQ.MODEL", 5000, kModelQueue | kManyReaders, rows::kLongestMessage},
    {"MQEXPLORER.REPLY.MODEL", 5000, kModelQueue},
    {"MQSC.REPLY.QUEUE", kDeepest, kModelQueue | kNeverTriggers, 32762},
    {"NDURABLE.MODEL.QUEUE", kDeepest, kModelQueue | kManyReaders},
    {"PENDING.DATA.QUEUE", kDeepest, kSingleReader | kInArrivalOrder},
    {"PROTECTION.ERROR.QUEUE", kDeepest, kPersistentByDefault},
    {"PROTECTION.POLICY.QUEUE", kDeepest, kPersistentByDefault},
    {"REST.REPLY.QUEUE", kDeepest},
    {"RETAINED.PUB.QUEUE", kDeepest, kInArrivalOrder, rows::kLongestMessage},
    {"SELECTION.EVALUATION.QUEUE", kDeepest, 0, rows::kLongestMessage},
    {"SELECTION.VALIDATION.QUEUE", kDeepest},
};

Object make_system_queue(const SystemQueue& row) {
  const auto has = [&](Trait trait) { return (row.traits & trait) != 0; };
  Object queue(ObjectType::kQueue, has(kModelQueue) ? MQQT_MODEL : MQQT_LOCAL,
               "SYSTEM." + std::string(row.name));
  queue.set(MQIA_MAX_Q_DEPTH, row.max_depth);
  queue.set(MQIA_MAX_MSG_LENGTH, row.max_length);
  if (has(kSingleReader) || has(kManyReaders)) {
    queue.set(MQIA_SHAREABILITY, has(kManyReaders) ? MQQA_SHAREABLE : MQQA_NOT_SHAREABLE);
    queue.set(MQIA_DEF_INPUT_OPEN_OPTION, has(kManyReaders) ? MQOO_INPUT_SHARED : MQOO_INPUT_EXCLUSIVE);
  }
  // The test suite of IBM's Python binding looks for a description that starts like this.
  if (queue.name() == kCommandQueue) queue.set(MQCA_Q_DESC, "IBM MQ compatible command queue");
  if (has(kPersistentByDefault)) queue.set(MQIA_DEF_PERSISTENCE, MQPER_PERSISTENT);
  if (has(kInArrivalOrder)) queue.set(MQIA_MSG_DELIVERY_SEQUENCE, MQMDS_FIFO);
  if (has(kNeverTriggers)) queue.set(MQIA_TRIGGER_TYPE, MQTT_NONE);
  if (has(kTransmits)) queue.set(MQIA_USAGE, MQUS_TRANSMISSION);
  if (has(kMakesPermanent)) queue.set(MQIA_DEFINITION_TYPE, MQQDT_PERMANENT_DYNAMIC);
  return queue;
}

// A topic that leaves nothing to a parent.
Object make_root_topic(std::string name, int32_t scope) {
  Object topic(ObjectType::kTopic, 0, std::move(name));
  topic.set(MQIA_CAP_EXPIRY, MQCEX_NOLIMIT);
  topic.set(MQIA_DURABLE_SUB, MQSUB_DURABLE_ALLOWED);
  topic.set(MQIA_INHIBIT_PUB, MQTA_PUB_ALLOWED);
  topic.set(MQIA_INHIBIT_SUB, MQTA_SUB_ALLOWED);
  topic.set(MQIA_TOPIC_DEF_PERSISTENCE, MQPER_NOT_PERSISTENT);
  topic.set(MQIA_DEF_PRIORITY, 0);
  topic.set(MQIA_DEF_PUT_RESPONSE_TYPE, MQPRT_SYNC_RESPONSE);
  topic.set(MQIA_PM_DELIVERY, MQDLV_ALL_DUR);
  topic.set(MQIA_NPM_DELIVERY, MQDLV_ALL_AVAIL);
  topic.set(MQIA_PUB_SCOPE, scope);
  topic.set(MQIA_SUB_SCOPE, scope);
  topic.set(MQCA_MODEL_DURABLE_Q, "SYSTEM.DURABLE.MODEL.QUEUE");
  topic.set(MQCA_MODEL_NON_DURABLE_Q, "SYSTEM.NDURABLE.MODEL.QUEUE");
  topic.set(MQIA_MULTICAST, MQMC_DISABLED);
  topic.set(MQIA_USE_DEAD_LETTER_Q, MQUSEDLQ_YES);
  return topic;
}

void add_system_topics(std::vector<Object>& objects) {
  objects.push_back(make_root_topic("SYSTEM.BASE.TOPIC", MQSCOPE_ALL));
  objects.back().set(MQCA_COMM_INFO_NAME, "SYSTEM.DEFAULT.COMMINFO.MULTICAST");
  const auto add_blocking = [&](Object topic, const std::string& topic_string) {
    topic.set(MQCA_TOPIC_STRING, topic_string);
    topic.set(MQIA_WILDCARD_OPERATION, MQTA_BLOCK);
    topic.set(MQIA_MULTICAST, MQMC_DISABLED);
    objects.push_back(std::move(topic));
  };
  add_blocking(make_root_topic("SYSTEM.ADMIN.TOPIC", MQSCOPE_QMGR), "$SYS/MQ");
  add_blocking({ObjectType::kTopic, 0, "SYSTEM.BROKER.ADMIN.STREAM"}, "SYSTEM.BROKER.ADMIN.STREAM");
  add_blocking({ObjectType::kTopic, 0, "SYSTEM.BROKER.DEFAULT.STREAM"}, "");
  add_blocking({ObjectType::kTopic, 0, "SYSTEM.BROKER.DEFAULT.SUBPOINT"}, "");
}

Object make_namelist(std::string name, std::vector<std::string> names) {
  Object namelist(ObjectType::kNamelist, 0, std::move(name));
  namelist.set(MQIA_NAME_COUNT, static_cast<int32_t>(names.size()));
  namelist.set(MQCA_NAMES, std::move(names));
  return namelist;
}

}  // namespace

std::vector<Object> default_objects(std::string_view queue_manager_name, int64_t created_wall_ms) {
  std::vector<Object> objects;
  objects.emplace_back(ObjectType::kQueueManager, 0, std::string(queue_manager_name));
  const std::string created = format_utc(created_wall_ms, "_%Y-%m-%d_%H.%M.%S");
  objects.back().set(
      MQCA_Q_MGR_IDENTIFIER,
      std::string(queue_manager_name.substr(0, MQ_Q_MGR_IDENTIFIER_LENGTH - created.size())) + created);

  for (const Kind& kind : all_kinds()) {
    if (!kind.default_object.empty())
      objects.emplace_back(kind.type, kind.subtype, std::string(kind.default_object));
  }
  for (const SystemQueue& row : kSystemQueues) objects.push_back(make_system_queue(row));
  add_system_topics(objects);
  objects.push_back(make_namelist("SYSTEM.QPUBSUB.QUEUE.NAMELIST",
                                  {"SYSTEM.BROKER.DEFAULT.STREAM", "SYSTEM.BROKER.ADMIN.STREAM"}));
  objects.push_back(make_namelist("SYSTEM.QPUBSUB.SUBPOINT.NAMELIST", {"SYSTEM.BROKER.DEFAULT.SUBPOINT"}));
  objects.emplace_back(ObjectType::kChannel, MQCHT_RECEIVER, "SYSTEM.AUTO.RECEIVER");
  objects.emplace_back(ObjectType::kChannel, MQCHT_SVRCONN, "SYSTEM.AUTO.SVRCONN");
  objects.emplace_back(ObjectType::kService, 0, "SYSTEM.AMQP.SERVICE");
  for (Object& rule : default_channel_rules()) objects.push_back(std::move(rule));

  if (created_wall_ms != 0) {
    for (Object& object : objects) stamp_object(object, created_wall_ms);
  }
  return objects;
}

}  // namespace tenace
