// The queue resource of version 1 of IBM's API, as a front for MQSC.
#include <algorithm>

#include "base/text.h"
#include "web/handlers.h"
#include "web/rest/json_command.h"

namespace tenace::web {
namespace {

// How the resource writes two of MQSC's words. A null name stands for a JSON boolean: true for the first.
struct Spelling {
  const char* words[2];
  const char* names[2];
};
constexpr Spelling kYesIsTrue{{"YES", "NO"}, {}};
constexpr Spelling kDisabledIsTrue{{"DISABLED", "ENABLED"}, {}};
constexpr Spelling kPersistenceSpelling{{"YES", "NO"}, {"persistent", "nonPersistent"}};
constexpr Spelling kClassSpelling{{"NORMAL", "HIGH"}, {"normal", "high"}};
constexpr Spelling kSequenceSpelling{{"PRIORITY", "FIFO"}, {"priority", "fifo"}};
constexpr Spelling kTransmissionIsTrue{{"XMITQ", "NORMAL"}, {}};

struct QueueField {
  std::string_view group, name, keyword;
  const Spelling* spelling = nullptr;
};
constexpr QueueField kQueueFields[] = {
    {"general", "description", "descr"},
    {"general", "inhibitGet", "get", &kDisabledIsTrue},
    {"general", "inhibitPut", "put", &kDisabledIsTrue},
    {"general", "isTransmissionQueue", "usage", &kTransmissionIsTrue},
    {"alias", "targetName", "target"},
    {"remote", "queueName", "rname"},
    {"remote", "qmgrName", "rqmname"},
    {"remote", "transmissionQueueName", "xmitq"},
    {"applicationDefaults", "messagePersistence", "defpsist", &kPersistenceSpelling},
    {"applicationDefaults", "messagePriority", "defprty"},
    {"storage", "maximumDepth", "maxdepth"},
    {"storage", "maximumMessageLength", "maxmsgl"},
    {"storage", "messageDeliverySequence", "msgdlvsq", &kSequenceSpelling},
    {"storage", "nonPersistentMessageClass", "npmclass", &kClassSpelling},
    {"extended", "allowSharedInput", "share", &kYesIsTrue},
    {"extended", "backoutRequeueQueueName", "boqname"},
    {"extended", "backoutThreshold", "bothresh"},
    {"trigger", "enabled", "trigger", &kYesIsTrue},
    {"trigger", "data", "trigdata"},
    {"trigger", "depth", "trigdpth"},
    {"trigger", "initiationQueueName", "initq"},
    {"trigger", "processName", "process"},
    {"status", "currentDepth", "curdepth"},
    {"status", "openInputCount", "ipprocs"},
    {"status", "openOutputCount", "opprocs"},
};

Json spelled(const Spelling& spelling, size_t index) {
  return spelling.names[index] != nullptr ? Json(spelling.names[index]) : Json(index == 0);
}

Result<Json> mqsc_value_of(const QueueField& field, const Json& value) {
  if (field.spelling == nullptr) return value;
  for (const size_t index : {0, 1}) {
    if (spelled(*field.spelling, index).dump() == value.dump()) return Json(field.spelling->words[index]);
  }
  return bad_request(std::string(field.name) + " must be " + spelled(*field.spelling, 0).dump() + " or " +
                     spelled(*field.spelling, 1).dump() + ".");
}

Result<Json> parameters_from(const Json& body) {
  Json parameters = Json::object();
  for (const auto& [group, members] : body.members()) {
    if (group == "name" || group == "type") continue;
    if (members.kind() != Json::Kind::kObject) return bad_request(group + " must be a JSON object.");
    for (const Json::Member& member : members.members()) {
      const auto* field = std::ranges::find_if(kQueueFields, [&, &wanted = group](const QueueField& each) {
        return each.group == wanted && each.name == member.first;
      });
      if (field == std::end(kQueueFields)) {
        return bad_request("This resource has no attribute " + group + "." + member.first +
                           ". The MQSC resource sets them all.");
      }
      TENACE_ASSIGN(Json value, mqsc_value_of(*field, member.second));
      parameters.set(field->keyword, std::move(value));
    }
  }
  return parameters;
}

bool is_asked_for(const QueueField& field, const HttpRequest& request) {
  const std::string list = request.parameter_or_empty(field.group == "status" ? "status" : "attributes");
  return std::ranges::any_of(split(list, ','), [&](std::string_view asked) {
    return asked == "*" || asked == field.group ||
           asked == std::string(field.group) + "." + std::string(field.name);
  });
}

Json queue_resource(const Json& shown, const HttpRequest& request) {
  Json json = Json::object({{"name", shown["queue"]}, {"type", to_lower(shown["type"].text().substr(1))}});
  for (const QueueField& field : kQueueFields) {
    const Json& value = shown[field.keyword];
    if (value.is_null() || !is_asked_for(field, request)) continue;
    Json group = json[field.group].is_null() ? Json::object() : json[field.group];
    group.set(field.name, field.spelling == nullptr
                              ? value
                              : spelled(*field.spelling, value.text() == field.spelling->words[0] ? 0 : 1));
    json.set(field.group, std::move(group));
  }
  return json;
}

Result<std::string> noun_for_type(const std::string& type) {
  if (type == "local" || type == "alias" || type == "remote" || type == "model") return "q" + type;
  return bad_request("type must be local, alias, remote or model.");
}

// One that does not exist is taken as local, so that the command checks the authority and reports it.
std::string noun_of_existing(const Call& call) {
  const Object* queue = call.engine().catalog().find(ObjectType::kQueue, call.name);
  return queue != nullptr ? std::string(queue->kind().noun) : "qlocal";
}

Status issue(const CallPtr& call, const Json& json, std::function<void(admin::Reply)> then) {
  TENACE_ASSIGN(std::string text, mqsc_from_json(json));
  TENACE_ASSIGN(const admin::Command command, parse_command(std::move(text)));
  admin::execute(call->manager(), call->principal, command, std::move(then));
  return {};
}

Status change_queue(const CallPtr& call, const char* verb, const std::string& noun, Json parameters,
                    int status) {
  return issue(call,
               Json::object({{"command", verb},
                             {"qualifier", noun},
                             {"name", call->name},
                             {"parameters", std::move(parameters)}}),
               [call, status](const admin::Reply& reply) {
                 reply.reason == MQRC_NONE ? call->reply({.status = status})
                                           : call->fail({reply.reason, reply.note.text});
               });
}

}  // namespace

Status show_queues(const CallPtr& call) {
  const std::string* pattern = call->request().parameter("name");
  const std::string type = call->request().parameter_or_empty("type");
  if (call->request().parameter("filter") != nullptr)
    return bad_request("filter is not supported. Use where with the MQSC resource.");
  TENACE_ASSIGN(const std::string noun,
                type.empty() || type == "all" ? std::string("queue") : noun_for_type(type));
  const std::string name = !call->name.empty() ? call->name : pattern != nullptr ? *pattern : "*";
  return issue(call,
               Json::object({{"command", "display"},
                             {"qualifier", noun},
                             {"name", name},
                             {"responseParameters", Json::array().push("all")}}),
               [call](admin::Reply reply) {
                 const bool none_match = reply.reason == MQRC_UNKNOWN_OBJECT_NAME && call->name.empty();
                 if (reply.reason != MQRC_NONE && !none_match)
                   return call->fail({reply.reason, reply.note.text});
                 const size_t items = reply.items();
                 call->reply_with(items, [records = std::move(reply.records), request = call->request()] {
                   Json queues = Json::array();
                   for (const admin::Record& record : records)
                     queues.push(queue_resource(record_to_json(record), request));
                   Json json = Json::object();
                   return json_response(json.set("queue", std::move(queues)));
                 });
               });
}

Status define_queue(const CallPtr& call) {
  TENACE_ASSIGN(const Json body, call->json_body());
  TENACE_ASSIGN(Json parameters, parameters_from(body));
  const char* implied = !body["remote"].is_null() ? "remote" : !body["alias"].is_null() ? "alias" : "local";
  TENACE_ASSIGN(const std::string noun,
                noun_for_type(body["type"].is_null() ? implied : body["type"].text()));
  parameters.set("replace", call->request().parameter("noReplace") == nullptr);
  if (const std::string* like = call->request().parameter("like")) parameters.set("like", *like);
  call->name = body["name"].text();
  return change_queue(call, "define", noun, std::move(parameters), 201);
}

Status alter_queue(const CallPtr& call) {
  TENACE_ASSIGN(const Json body, call->json_body());
  TENACE_ASSIGN(Json parameters, parameters_from(body));
  if (call->request().parameter("force") != nullptr) parameters.set("force", true);
  return change_queue(call, "alter", noun_of_existing(*call), std::move(parameters), 204);
}

Status delete_queue(const CallPtr& call) {
  Json parameters = Json::object();
  if (call->request().parameter("purge") != nullptr) parameters.set("purge", true);
  return change_queue(call, "delete", noun_of_existing(*call), std::move(parameters), 204);
}

}  // namespace tenace::web
