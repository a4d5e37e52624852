// IBM's qmgr and installation resources.
#include <unistd.h>

#include <climits>

#include "admin/command.h"
#include "base/home.h"
#include "web/handlers.h"

namespace tenace::web {

Status show_queue_manager(const CallPtr& call) {
  const admin::QueueManager& manager = call->manager();
  const HttpRequest& request = call->request();
  const std::string& name = manager.engine.catalog().name();
  Json json = Json::object({{"name", name}, {"state", "running"}});
  if (request.parameter("attributes") != nullptr) {
    json.set("extended", Json::object({{"installationName", "Tenace"},
                                       {"isDefaultQmgr", default_queue_manager() == name},
                                       {"permitStandby", "notPermitted"}}));
  }
  if (request.parameter("status") != nullptr) {
    TENACE_TRY(manager.engine.authorize(call->principal, ObjectType::kQueueManager, name, kDisplayRight));
    json.set(
        "status",
        Json::object({{"started", format_utc(manager.started_wall_ms, "%Y-%m-%dT%H:%M:%S.000Z")},
                      {"channelInitiatorState", call->portal.backend.channels_start ? "running" : "stopped"},
                      {"ldapConnectionState", "disconnected"},
                      {"publishSubscribeState",
                       manager.engine.catalog().queue_manager().number(MQIA_PUBSUB_MODE) == MQPSM_DISABLED
                           ? "stopped"
                           : "running"},
                      {"connectionCount", manager.engine.application_connection_count()}}));
  }
  const std::string* pattern = request.parameter("name");
  const std::string* state = request.parameter("state");
  Json list = Json::array();
  if ((pattern == nullptr || admin::matches_generic(*pattern, name)) &&
      (state == nullptr || *state == "running")) {
    list.push(std::move(json));
  }
  call->reply(json_response(Json::object({{"qmgr", std::move(list)}})));
  return {};
}

Status show_installation(const CallPtr& call) {
  Json json = Json::object({{"name", "Tenace"}, {"platform", "unix"}, {"version", TENACE_VERSION}});
  if (call->request().parameter("attributes") != nullptr) {
    char host[HOST_NAME_MAX + 1] = {};
    gethostname(host, HOST_NAME_MAX);
    json.set("extended",
             Json::object({{"hostName", static_cast<const char*>(host)},
                           {"operatingSystem", "Linux"},
                           {"maximumCommandLevel",
                            call->engine().catalog().queue_manager().number(MQIA_COMMAND_LEVEL)}}));
  }
  call->reply(json_response(Json::object({{"installation", Json::array().push(std::move(json))}})));
  return {};
}

}  // namespace tenace::web
