// The queue resource of version 1 of IBM's API, as a front for MQSC.
#include <algorithm>

#include "base/text.h"
#include "web/handlers.h"
#include "web/rest/json_command.h"
#include "web/rest/resource.h"

namespace tenace::web {
namespace {

constexpr std::string_view kDisabledIsTrue = "DISABLED=true ENABLED=false";

constexpr ResourceField kQueueFields[] = {
    {"general.description", "descr"},
    {"general.inhibitGet", "get", kDisabledIsTrue},
    {"general.inhibitPut", "put", kDisabledIsTrue},
    {"general.isTransmissionQueue", "usage", "XMITQ=true NORMAL=false"},
    {"alias.targetName", "target"},
    {"remote.queueName", "rname"},
    {"remote.qmgrName", "rqmname"},
    {"remote.transmissionQueueName", "xmitq"},
    {"applicationDefaults.messagePersistence", "defpsist", "YES=persistent NO=nonPersistent"},
    {"applicationDefaults.messagePriority", "defprty"},
    {"storage.maximumDepth", "maxdepth"},
    {"storage.maximumMessageLength", "maxmsgl"},
    {"storage.messageDeliverySequence", "msgdlvsq", "PRIORITY=priority FIFO=fifo"},
    {"storage.nonPersistentMessageClass", "npmclass", "NORMAL=normal HIGH=high"},
    {"extended.allowSharedInput", "share", kYesIsTrue},
    {"extended.backoutRequeueQueueName", "boqname"},
    {"extended.backoutThreshold", "bothresh"},
    {"trigger.enabled", "trigger", kYesIsTrue},
    {"trigger.data", "trigdata"},
    {"trigger.depth", "trigdpth"},
    {"trigger.initiationQueueName", "initq"},
    {"trigger.processName", "process"},
};
constexpr ResourceField kQueueStatusMembers[] = {
    {"status.currentDepth", "curdepth"},
    {"status.lastGet", "lgetdate lgettime", "", ResourceField::kTime},
    {"status.lastPut", "lputdate lputtime", "", ResourceField::kTime},
    {"status.mediaRecoveryLogExtent", "medialog"},
    {"status.monitoringRate", "monq", kMonitoringSpelling},
    {"status.oldestMessageAge", "msgage"},
    {"status.onQueueTime.shortSamplePeriod", "qtime", "", ResourceField::kFirst},
    {"status.onQueueTime.longSamplePeriod", "qtime", "", ResourceField::kSecond},
    {"status.openInputCount", "ipprocs"},
    {"status.openOutputCount", "opprocs"},
    {"status.uncommittedMessages", "uncom"},
};

Result<Json> parameters_from(const Json& body) {
  Json parameters = Json::object();
  for (const auto& [group, members] : body.members()) {
    if (group == "name" || group == "type") continue;
    if (members.kind() != Json::Kind::kObject) return bad_request(group + " must be a JSON object.");
    for (const Json::Member& member : members.members()) {
      const std::string path = group + "." + member.first;
      const auto* field = std::ranges::find(kQueueFields, std::string_view(path), &ResourceField::path);
      if (field == std::end(kQueueFields)) {
        return bad_request("This resource has no attribute " + path + ". The MQSC resource sets them all.");
      }
      TENACE_ASSIGN(Json value,
                    field->spelling.empty() ? member.second : word_for_value(*field, member.second));
      parameters.set(field->keyword, std::move(value));
    }
  }
  return parameters;
}

Json list_queues(const Findings& findings, const HttpRequest& request) {
  auto statuses = by_name(findings.size() > 1 ? findings[1] : Findings::value_type(), "queue");
  Json queues = Json::array();
  for (const admin::Record& record : findings.front()) {
    const Json shown = record_to_json(record);
    Json queue = Json::object({{"name", shown["queue"]}, {"type", to_lower(shown["type"].text().substr(1))}});
    add_fields(queue, kQueueFields, shown, request.parameter_or_empty("attributes"));
    for (Json& status : statuses[shown["queue"].text()]) {
      status.set("uncom", status["uncom"].integer());  // MQSC says NO for 0.
      add_fields(queue, kQueueStatusMembers, status, request.parameter_or_empty("status"));
    }
    queues.push(std::move(queue));
  }
  return queues;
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
  const std::string type = call->request().parameter_or_empty("type");
  TENACE_ASSIGN(const std::string noun,
                type.empty() || type == "all" ? std::string("queue") : noun_for_type(type));
  std::vector<Inquiry> inquiries{{noun}};
  if (call->request().parameter("status") != nullptr) inquiries.push_back({"qstatus"});
  return show_resources(call, std::move(inquiries), "queue", list_queues);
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
