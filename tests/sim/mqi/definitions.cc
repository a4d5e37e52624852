#include "sim/mqi/definitions.h"

#include "catalog/catalog.h"

namespace tenace::sim::mqi {
namespace {

// Those that a run uses. All the others would make each start several times slower.
const std::vector<Object>& system_objects(int node) {
  const auto choose = [](int node) {
    constexpr std::string_view kUsed[] = {"SYSTEM.DEFAULT.LOCAL.QUEUE",
                                          "SYSTEM.DURABLE.MODEL.QUEUE",
                                          "SYSTEM.NDURABLE.MODEL.QUEUE",
                                          "SYSTEM.RETAINED.PUB.QUEUE",
                                          "SYSTEM.BASE.TOPIC",
                                          "SYSTEM.DEFAULT.SUB",
                                          kWaitingQueue};
    std::vector<Object> objects = default_objects(node_name(node));
    std::erase_if(objects, [&](const Object& object) {
      return object.type() != ObjectType::kQueueManager && std::ranges::count(kUsed, object.name()) == 0;
    });
    objects.front().set(MQCA_DEAD_LETTER_Q_NAME, "DEAD");
    objects.front().set(MQCA_CONN_AUTH, "");
    return objects;
  };
  static const std::array<std::vector<Object>, 2> objects = {choose(0), choose(1)};
  return objects.at(node);
}

Object local_queue(const Queue& queue) {
  const Settings& settings = queue.versions.front();
  Object object(ObjectType::kQueue, MQQT_LOCAL, queue.name);
  object.set(MQIA_DEF_PERSISTENCE, queue.default_persistent ? MQPER_PERSISTENT : MQPER_NOT_PERSISTENT);
  object.set(MQIA_MSG_DELIVERY_SEQUENCE, queue.fifo ? MQMDS_FIFO : MQMDS_PRIORITY);
  object.set(MQIA_INHIBIT_PUT, settings.put_inhibited ? MQQA_PUT_INHIBITED : MQQA_PUT_ALLOWED);
  object.set(MQIA_INHIBIT_GET, settings.get_inhibited ? MQQA_GET_INHIBITED : MQQA_GET_ALLOWED);
  object.set(MQIA_MAX_Q_DEPTH, settings.max_depth);
  object.set(MQIA_MAX_MSG_LENGTH, settings.max_length);
  object.set(MQIA_CAP_EXPIRY, settings.expiry_cap);
  if (settings.streams) object.set(MQCA_STREAM_QUEUE_NAME, name_at(queue.node, *queue.stream_target));
  if (settings.must_duplicate) object.set(MQIA_STREAM_QUEUE_QOS, MQST_MUST_DUP);
  if (queue.trigger_type != MQTT_NONE) {
    object.set(MQIA_TRIGGER_CONTROL, MQTC_ON);
    object.set(MQIA_TRIGGER_TYPE, queue.trigger_type);
    object.set(MQIA_TRIGGER_DEPTH, 2);
    object.set(MQCA_INITIATION_Q_NAME, kInitiationQueue);
    object.set(MQCA_PROCESS_NAME, "PROGRAM");
  }
  return object;
}

void add_channels(World& world, Book& book, int node, std::vector<Object>& objects) {
  const int other = 1 - node;
  for (int place = 0; place < static_cast<int>(Place::kDeadLetters); ++place) {
    const Queue& target = book.queue(other, static_cast<Place>(place));
    Object& remote = objects.emplace_back(ObjectType::kQueue, MQQT_REMOTE, name_at(node, target));
    remote.set(MQCA_REMOTE_Q_NAME, target.name);
    remote.set(MQCA_REMOTE_Q_MGR_NAME, node_name(other));
    remote.set(MQIA_DEF_PERSISTENCE, default_persistence_through_definition(target) ? 1 : 0);
  }
  Object& transmission = objects.emplace_back(ObjectType::kQueue, MQQT_LOCAL, transmission_queue_at(node));
  transmission.set(MQIA_USAGE, MQUS_TRANSMISSION);
  transmission.set(MQIA_MAX_Q_DEPTH, kAmpleDepth);
  transmission.set(MQIA_DEF_PERSISTENCE, MQPER_PERSISTENT);
  transmission.set(MQIA_TRIGGER_CONTROL, MQTC_ON);
  transmission.set(MQCA_TRIGGER_DATA, channel_from(node));
  transmission.set(MQCA_INITIATION_Q_NAME, "SYSTEM.CHANNEL.INITQ");

  Object& sender = objects.emplace_back(ObjectType::kChannel, MQCHT_SENDER, channel_from(node));
  sender.set(MQCACH_XMIT_Q_NAME, transmission_queue_at(node));
  sender.set(MQCACH_CONNECTION_NAME, node_name(other));
  sender.set(MQIACH_SHORT_TIMER, 1);
  sender.set(MQIACH_SHORT_RETRY, 100'000);
  sender.set(MQIACH_HB_INTERVAL, 2);
  sender.set(MQIACH_DISC_INTERVAL, world.one_of({3, 6000}));
  sender.set(MQIACH_BATCH_SIZE, world.one_of({1, 3, 50}));
  sender.set(MQIACH_BATCH_INTERVAL, world.one_of({0, 0, 50}));
  sender.set(MQIACH_NPM_SPEED, world.one_of<int32_t>({MQNPMS_FAST, MQNPMS_NORMAL}));
  Object& receiver = objects.emplace_back(ObjectType::kChannel, MQCHT_RECEIVER, channel_from(other));
  receiver.set(MQIACH_HB_INTERVAL, 2);
  receiver.set(MQIACH_MR_COUNT, world.one_of({0, 0, 2}));
  receiver.set(MQIACH_MR_INTERVAL, 100);
}

// Nobody reads these queues, so they fill up.
void switch_on_events(std::vector<Object>& objects) {
  for (const Selector setting :
       {MQIA_AUTHORITY_EVENT, MQIA_INHIBIT_EVENT, MQIA_LOCAL_EVENT, MQIA_REMOTE_EVENT, MQIA_CHANNEL_EVENT,
        MQIA_COMMAND_EVENT, MQIA_PERFORMANCE_EVENT, MQIA_STATISTICS_MQI, MQIA_STATISTICS_Q}) {
    objects.front().set(setting, 1);
  }
  objects.front().set(MQIA_AUTHOREV_SCOPE, MQAUSC_ALLCHECKS);
  objects.front().set(MQIA_STATISTICS_CHANNEL, MQMON_HIGH);
  objects.front().set(MQIA_STATISTICS_INTERVAL, 7);
  for (const auto& [name, persistent] : kEventQueues) {
    Object& queue = objects.emplace_back(ObjectType::kQueue, MQQT_LOCAL, name);
    queue.set(MQIA_DEF_PERSISTENCE, persistent ? MQPER_PERSISTENT : MQPER_NOT_PERSISTENT);
    queue.set(MQIA_MAX_Q_DEPTH, 12);
  }
}

}  // namespace

Settings vary(World& world, const Queue& queue, Settings settings) {
  const Place place = queue.place;
  const bool may_refuse = place != Place::kTriggered;
  const bool takes_puts = place == Place::kPlain || place == Place::kStreaming;
  const bool may_cap = place == Place::kStreaming || place == Place::kTriggered || place == Place::kCopies;
  switch (world.below(7)) {
    case 0:
      if (world.has(Feature::kInhibits) && may_refuse) settings.put_inhibited = !settings.put_inhibited;
      break;
    case 1:
      if (world.has(Feature::kInhibits) && may_refuse) settings.get_inhibited = !settings.get_inhibited;
      break;
    case 2:
      if (world.has(Feature::kLimits) && may_refuse)
        settings.max_depth = world.one_of({1, 3, 8, kAmpleDepth});
      break;
    case 3:
    case 4:
      if (world.has(Feature::kLimits) && takes_puts)
        settings.max_length = world.one_of({1024, 1024, kAmpleLength});
      break;
    case 5:
      if (world.has(Feature::kExpiryCaps) && may_cap)
        settings.expiry_cap = world.one_of({5, 40, MQEI_UNLIMITED});
      break;
    default:
      if (queue.stream_target == nullptr) break;
      settings.streams = world.chance(70);
      settings.must_duplicate = world.chance(50);
  }
  return settings;
}

std::string attributes_in_mqsc(const Queue& queue, const Settings& settings) {
  const auto allowed = [](bool inhibited) { return inhibited ? "DISABLED" : "ENABLED"; };
  return fmt::format(
      "DEFPSIST({}) MSGDLVSQ({}) PUT({}) GET({}) MAXDEPTH({}) MAXMSGL({}) CAPEXPRY({}) STREAMQ('{}') "
      "STRMQOS({})",
      queue.default_persistent ? "YES" : "NO", queue.fifo ? "FIFO" : "PRIORITY",
      allowed(settings.put_inhibited), allowed(settings.get_inhibited), settings.max_depth,
      settings.max_length, settings.expiry_cap < 0 ? "NOLIMIT" : std::to_string(settings.expiry_cap),
      settings.streams ? name_at(queue.node, *queue.stream_target) : " ",
      settings.must_duplicate ? "MUSTDUP" : "BESTEF");
}

void choose_definitions(World& world, Book& book) {
  for (Queue& queue : book.queues()) {
    queue.fifo = queue.place != Place::kDeadLetters && world.chance(25);
    queue.default_persistent = world.chance(50);
    Settings& settings = queue.versions.front();
    if (queue.place == Place::kTriggered && world.has(Feature::kTriggers))
      queue.trigger_type =
          world.one_of<int32_t>({MQTT_FIRST, MQTT_FIRST, MQTT_EVERY, MQTT_EVERY, MQTT_DEPTH});
    if (queue.place == Place::kStreaming && world.has(Feature::kStreams)) {
      queue.stream_target = &book.queue(world.below(world.plan.nodes()), Place::kCopies);
      settings.streams = true;
      settings.must_duplicate = world.chance(50);
    }
    if (world.chance(queue.place <= Place::kStreaming ? 90 : 30)) settings = vary(world, queue, settings);
    if (settings.put_inhibited || settings.get_inhibited)
      settings.put_inhibited = settings.get_inhibited = false;
    if (world.has(Feature::kHeldReports) &&
        (queue.place == Place::kReplies || queue.place == Place::kDeadLetters))
      settings.max_depth = 1;
    SIM_TRACE(world, "{} has {}{}", queue.describe(), attributes_in_mqsc(queue, settings),
              queue.trigger_type == MQTT_NONE ? "" : fmt::format(" TRIGTYPE({})", queue.trigger_type));
  }
}

std::vector<Object> objects_of(World& world, Book& book, int node) {
  std::vector<Object> objects = system_objects(node);
  if (world.plan.seed % 4 == 3) switch_on_events(objects);
  for (int place = 0; place < kNamedPlaces; ++place)
    objects.push_back(local_queue(book.queue(node, static_cast<Place>(place))));
  const Queue& plain = book.queue(node, Place::kPlain);
  Object& alias = objects.emplace_back(ObjectType::kQueue, MQQT_ALIAS, kAliasOfPlain);
  alias.set(MQCA_BASE_OBJECT_NAME, plain.name);
  alias.set(MQIA_DEF_PERSISTENCE, default_persistence_through_definition(plain) ? 1 : 0);
  if (world.has(Feature::kTriggers)) {
    objects.emplace_back(ObjectType::kQueue, MQQT_LOCAL, kInitiationQueue);
    objects.emplace_back(ObjectType::kProcess, 0, "PROGRAM");
  }
  if (world.has(Feature::kChannels)) add_channels(world, book, node, objects);
  return objects;
}

}  // namespace tenace::sim::mqi
