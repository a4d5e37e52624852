// One object with its attributes and its users, and the attribute table from which the console makes forms.
#include <algorithm>

#include "admin/definitions.h"
#include "admin/transactions.h"
#include "auth/authority.h"
#include "web/handlers.h"
#include "web/limits.h"
#include "web/rest/json_command.h"
#include "web/rest/summaries.h"

namespace tenace::web {
namespace {

using Details = void (*)(const Call& call, const Object& object, Json& json);

Json attribute_json(const Attribute& attribute, const Object& defaults) {
  constexpr std::string_view kTypes[] = {"integer", "flag", "text", "bytes", "integers", "texts"};
  const std::vector<Selector> required = admin::required_attributes(defaults.kind());
  Json words = Json::array();
  for (const Word& word : attribute.words) words.push(word.name);
  return Json::object(
      {{"name", attribute.name},
       {"type", kTypes[static_cast<size_t>(attribute.type)]},
       {"words", std::move(words)},
       {"only_words", attribute.is_numeric() && attribute.min > attribute.max},
       {"takes", attribute.describe_values()},
       {"default", attribute.secret ? "" : value_to_json(attribute, value_of(defaults, attribute))},
       {"required", std::ranges::count(required, attribute.selector) > 0},
       {"secret", attribute.secret},
       {"acted_on", attribute.effect == Effect::kActedOn}});
}

Json kind_json(const Call& call, const Kind& kind) {
  const Catalog& catalog = call.engine().catalog();
  // Whoever may create an object would learn its defaults by that.
  const bool shows_defaults = check_authority(catalog, call.principal, {kind.type, "", kCreateRight}).ok();
  const Object* source = shows_defaults ? catalog.find(kind.type, kind.default_object) : nullptr;
  const Object& defaults =
      source != nullptr && &source->kind() == &kind ? *source : Object(kind.type, kind.subtype, "");
  Json attributes = Json::array();
  for (const Attribute* attribute : attributes_of(kind)) {
    if (attribute->role == Role::kSettable && !attribute->name.empty() && attribute->selector >= 0)
      attributes.push(attribute_json(*attribute, defaults));
  }
  return Json::object({{"noun", kind.noun},
                       {"subtype", kind.subtype_word},
                       {"name_takes", attributes_of(kind).front()->describe_values()},
                       {"attributes", std::move(attributes)}});
}

Json attribute_values(const Object& object) {
  Json values = Json::object();
  for (const Attribute* attribute : attributes_of(object.kind())) {
    const bool is_kept = attribute->role == Role::kSettable || attribute->role == Role::kReadOnly;
    if (is_kept && !attribute->secret && !attribute->name.empty())
      values.set(attribute->name, value_to_json(*attribute, value_of(object, *attribute)));
  }
  return values;
}

// A user with any right to the object is told those rights, and as much more as they allow.
Status show_object(const CallPtr& call, ObjectType type, Details add_details) {
  const Catalog& catalog = call->engine().catalog();
  const Json rights = rights_json(*call, type, call->name);
  if (std::ranges::all_of(rights.items(), [](const Json& right) { return right.text() == "CRT"; }))
    return call->engine().authorize(call->principal, type, call->name, kDisplayRight);
  const Object* object = catalog.find(type, call->name);
  if (object == nullptr) return Error{MQRC_UNKNOWN_OBJECT_NAME, "There is no " + call->name + "."};
  Json json = Json::object({{"name", object->name()},
                            {"noun", object->kind().noun},
                            {"subtype", object->kind().subtype_word},
                            {"rights", rights}});
  if (type == ObjectType::kQueue) {
    json.set("takes_puts", object->number(MQIA_USAGE) != MQUS_TRANSMISSION && !object->is_queue(MQQT_MODEL) &&
                               object->name() != kDelayQueue);
  }
  if (check_authority(catalog, call->principal, {type, call->name, kDisplayRight}).ok())
    json.set("attributes", attribute_values(*object));
  if (may_see(catalog, call->principal, type, call->name)) add_details(*call, *object, json);
  call->reply(json_response(json));
  return {};
}

void add_users(const Call& call, const std::string& queue, Json& json) {
  Json users = Json::array();
  size_t count = 0;
  const auto uses_queue = [&](const HandleStatus& handle) {
    return handle.resolved_queue == queue || (handle.name == queue && handle.object_type == MQOT_Q);
  };
  for (const ConnectionStatus& connection :
       call.engine().is_open(queue) ? call.engine().connections() : std::vector<ConnectionStatus>()) {
    if (std::ranges::any_of(connection.handles, uses_queue) && ++count <= kMaxShownUsers)
      users.push(connection_json(call, connection, queue));
  }
  json.set("user_count", count).set("users", std::move(users));
}

void add_queue_details(const Call& call, const Object& queue, Json& json) {
  json.set("status", queue_json(call, queue));
  if (json["attributes"].is_null()) return;
  add_users(call, queue.name(), json);
  if (json["status"]["uncommitted"].integer() > 0) {
    const auto doubts = admin::doubts_by_queue(call.engine().branches(WhichBranches::kPrepared),
                                               call.manager().clock.wall_ms());
    if (const auto found = doubts.find(queue.name()); found != doubts.end()) {
      const admin::QueueDoubt& doubt = found->second;
      json.set(
          "in_doubt",
          Json::object({{"transactions", doubt.transactions}, {"puts", doubt.puts}, {"gets", doubt.gets}}));
    }
  }
  if (queue.number(MQIA_USAGE) != MQUS_TRANSMISSION) return;
  Json channels = Json::array();
  for (const ChannelSummary& channel : summarise_channels(call.manager(), call.principal)) {
    if (channel.definition->text(MQCACH_XMIT_Q_NAME) == queue.name())
      channels.push(channel_json(call, channel));
  }
  json.set("channels", std::move(channels));
}

Json instance_json(const ChannelStatus& status) {
  return Json::object({{"address", status.connection_name},
                       {"partner", status.remote_queue_manager + status.remote_application},
                       {"user", status.user},
                       {"cipher", status.cipher},
                       {"started_ms", status.started_wall_ms},
                       {"conversations", status.conversations},
                       {"messages", status.messages}});
}

void add_channel_details(const Call& call, const Object& channel, Json& json) {
  const std::vector<ChannelStatus> statuses = statuses_by_channel(call.manager())[channel.name()];
  Json instances = Json::array();
  size_t count = 0;
  int32_t in_doubt = 0;
  for (const ChannelStatus& status : statuses) {
    const bool is_connected =
        status.status == MQCHS_RUNNING || status.status == MQCHS_STOPPING || status.status == MQCHS_PAUSED;
    if (is_connected && ++count <= kMaxShownUsers) instances.push(instance_json(status));
    in_doubt += status.in_doubt ? status.current_messages : 0;
  }
  json.set("status", channel_json(call, summarise_channel(channel, statuses)))
      .set("messages_in_doubt", in_doubt)
      .set("instance_count", count)
      .set("instances", std::move(instances));
}

}  // namespace

Status show_kinds(const CallPtr& call) {
  using namespace kinds;
  Json all = Json::array();
  for (const Kind& kind : all_kinds()) {
    if ((kind.bit & (kQueues | kTopic | kSub | kChannels)) != 0 && kind.type != ObjectType::kClientChannel)
      all.push(kind_json(*call, kind));
  }
  call->reply(json_response(Json::object().set("kinds", std::move(all))));
  return {};
}

Status show_queue(const CallPtr& call) { return show_object(call, ObjectType::kQueue, add_queue_details); }

Status show_channel(const CallPtr& call) {
  return show_object(call, ObjectType::kChannel, add_channel_details);
}

Status show_topic(const CallPtr& call) {
  return show_object(call, ObjectType::kTopic, [](const Call& asked, const Object& topic, Json& json) {
    json.set("status", topic_json(asked, topic));
  });
}

Status show_subscription(const CallPtr& call) {
  return show_object(call, ObjectType::kSubscription,
                     [](const Call& asked, const Object& subscription, Json& json) {
                       json.set("status", subscription_json(asked, subscription));
                     });
}

}  // namespace tenace::web
