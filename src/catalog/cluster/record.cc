#include "catalog/cluster/record.h"

#include <algorithm>

#include "base/byte_io.h"
#include "base/text.h"
#include "catalog/attributes.h"
#include "catalog/streaming.h"

namespace tenace {
namespace {

constexpr uint8_t kClusterRecordFormat = 1;
constexpr uint8_t kRepositoryBit = 1;
constexpr uint8_t kSuspendedBit = 2;

constexpr Selector kSharedOfChannels[] = {
    // For the choice of a member.
    MQIACH_CLWL_CHANNEL_PRIORITY, MQIACH_CLWL_CHANNEL_RANK, MQIACH_CLWL_CHANNEL_WEIGHT,
    MQIACH_NETWORK_PRIORITY,
    // For the sender that is made from it.
    MQCACH_CONNECTION_NAME, MQCACH_DESC, MQIACH_BATCH_SIZE, MQIACH_BATCH_INTERVAL, MQIACH_BATCH_DATA_LIMIT,
    MQIACH_MSG_COMPRESSION, MQIACH_DATA_CONVERSION, MQIACH_DISC_INTERVAL, MQIACH_HB_INTERVAL,
    MQIACH_LONG_RETRY, MQIACH_LONG_TIMER, MQIACH_SHORT_RETRY, MQIACH_SHORT_TIMER, MQIACH_MAX_MSG_LENGTH,
    MQIACH_NPM_SPEED, MQIA_PROPERTY_CONTROL, MQIACH_SEQUENCE_NUMBER_WRAP, MQCACH_SSL_CIPHER_SPEC,
    MQCACH_SSL_PEER_NAME, MQIA_USE_DEAD_LETTER_Q, MQIA_STATISTICS_CHANNEL};
constexpr Selector kSharedOfQueues[] = {
    // For the choice of an instance. A blank RNAME marks a queue-manager alias.
    MQIA_INHIBIT_PUT, MQIA_DEF_BIND, MQIA_CLWL_Q_RANK, MQIA_CLWL_Q_PRIORITY, MQCA_REMOTE_Q_NAME,
    // For the put.
    MQIA_DEF_PERSISTENCE, kRequiredPersistence, MQIA_DEF_PRIORITY, MQIA_DEF_PUT_RESPONSE_TYPE,
    MQIA_CAP_EXPIRY, MQCA_Q_DESC};
constexpr Selector kSharedOfTopics[] = {
    MQCA_TOPIC_STRING, MQCA_TOPIC_DESC, MQIA_PUB_SCOPE, MQIA_SUB_SCOPE, MQIA_PROXY_SUB,
    // For the publication.
    MQIA_TOPIC_DEF_PERSISTENCE, MQIA_DEF_PRIORITY, MQIA_DEF_PUT_RESPONSE_TYPE, MQIA_CAP_EXPIRY,
    MQIA_INHIBIT_PUB, MQIA_PM_DELIVERY, MQIA_NPM_DELIVERY, MQIA_USE_DEAD_LETTER_Q,
    // For the subscription.
    MQIA_INHIBIT_SUB, MQIA_DURABLE_SUB, MQIA_WILDCARD_OPERATION};

Error bad_record(const std::string& fault) {
  return {MQRC_CLUSTER_RESOURCE_ERROR, "a cluster record " + fault};
}

Result<Object> decode_shared_object(const ClusterKey& key, std::string_view bytes) {
  const Result<Object> sent = Object::decode(bytes);
  constexpr Kinds kShareable =
      kinds::kClusrcvr | kinds::kQlocal | kinds::kQalias | kinds::kQremote | kinds::kTopic;
  if (!sent.ok() || sent->type() != key.type || sent->name() != key.name ||
      (sent->kind().bit & kShareable) == 0 || !attributes_of(sent->kind()).front()->check(key.name).ok()) {
    return bad_record("holds no channel, queue or topic of its name");
  }
  Object object = shared_part(*sent);
  for (const auto& [selector, value] : object.changed_values()) {
    if (const Status valid = find_attribute(object.kind(), selector)->check(value); !valid.ok())
      return bad_record("has a bad value: " + valid.error().text);
  }
  if (key.type == ObjectType::kTopic && !is_shareable_topic(object))
    return bad_record("has a topic that cannot be shared");
  return object;
}

bool is_proxy_name(std::string_view name) {
  return name.size() > 1 && name.size() <= MQ_TOPIC_STR_LENGTH + 1 && (name[0] == '#' || name[0] == '*');
}

}  // namespace

const Object& ClusterRecord::definition() const {
  TENACE_CHECK(object.has_value());
  return *object;
}

bool ClusterRecord::supersedes(const ClusterRecord& other) const {
  if (version != other.version) return version > other.version;
  return *this != other && encode_cluster_record(*this) > encode_cluster_record(other);
}

std::string encode_cluster_key(const ClusterKey& key) {
  std::string bytes;
  ByteWriter out(bytes);
  out.u8(static_cast<uint8_t>(key.type));
  out.counted(key.name);
  out.counted(key.cluster);
  out.counted(key.owner);
  return bytes;
}

std::string encode_cluster_record(const ClusterRecord& record) {
  std::string bytes;
  ByteWriter out(bytes);
  out.u8(kClusterRecordFormat);
  out.bytes(encode_cluster_key(record.key));
  out.counted(record.owner_id);
  out.u64(record.version);
  out.u8(static_cast<uint8_t>(record.state));
  out.u8((record.repository ? kRepositoryBit : 0) | (record.suspended ? kSuspendedBit : 0));
  out.u8(static_cast<uint8_t>(record.vouched.size()));
  for (const std::string& name : record.vouched) out.counted(name);
  out.counted(record.object ? record.object->encode() : "");
  return bytes;
}

Result<ClusterRecord> decode_cluster_record(std::string_view bytes) {
  if (bytes.size() > kMaxClusterRecordBytes) return bad_record("is too long");
  ByteReader in(bytes);
  if (in.u8() != kClusterRecordFormat) return bad_record("comes from a newer Tenace");
  ClusterRecord record;
  ClusterKey& key = record.key;
  key.type = static_cast<ObjectType>(in.u8());
  for (std::string* text : {&key.name, &key.cluster, &key.owner, &record.owner_id}) *text = in.counted();
  record.version = in.u64();
  record.state = static_cast<RecordState>(in.u8());
  const uint8_t bits = in.u8();
  record.repository = (bits & kRepositoryBit) != 0;
  record.suspended = (bits & kSuspendedBit) != 0;
  record.vouched.resize(in.u8());
  for (std::string& name : record.vouched) name = in.counted();
  const std::string_view object = in.counted();

  const auto is_name = [](const std::string& name) { return is_object_name(name); };
  if (!in.ok() || record.state > RecordState::kRemoved || record.version > INT64_MAX ||
      record.vouched.size() > kMaxVouchedRepositories || !std::ranges::all_of(record.vouched, is_name) ||
      !is_name(key.cluster) || !is_name(key.owner) || record.owner_id.size() > MQ_Q_MGR_IDENTIFIER_LENGTH ||
      printable(record.owner_id) != record.owner_id) {
    return bad_record("is malformed");
  }
  if (key.type == ObjectType::kSubscription) {
    if (!is_proxy_name(key.name)) return bad_record("has no topic string");
    return record;
  }
  TENACE_ASSIGN(record.object, decode_shared_object(key, object));
  return record;
}

std::span<const Selector> shared_selectors(ObjectType type) {
  if (type == ObjectType::kChannel) return kSharedOfChannels;
  if (type == ObjectType::kQueue) return kSharedOfQueues;
  return kSharedOfTopics;
}

Object shared_part(const Object& object) {
  Object part(object.type(), object.subtype(), object.name());
  for (const Selector selector : shared_selectors(object.type())) {
    if (find_default(object.kind(), selector) != nullptr) part.set(selector, *object.find(selector));
  }
  // It can also stand in CUSTOM.
  if (object.text(MQCA_CUSTOM).empty() || object.type() == ObjectType::kChannel) return part;
  if (const int32_t cap = expiry_cap({.path = {{&object, Decider::kLocalQueue}}}); cap != MQEI_UNLIMITED)
    part.set(MQIA_CAP_EXPIRY, cap);
  return part;
}

bool is_shareable_topic(const Object& topic) {
  const std::string& topic_string = topic.text(MQCA_TOPIC_STRING);
  return !topic_string.empty() && !topic_string.starts_with("$SYS") && !topic.name().starts_with("SYSTEM.");
}

std::string proxy_name(std::string_view pattern, int32_t schema) {
  return (schema == MQWS_CHAR ? "*" : "#") + std::string(pattern);
}

std::string_view proxy_pattern(std::string_view name) { return name.substr(1); }

int32_t proxy_schema(std::string_view name) { return name.starts_with('*') ? MQWS_CHAR : MQWS_TOPIC; }

}  // namespace tenace
