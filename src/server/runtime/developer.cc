#include "server/runtime/developer.h"

#include <cstdlib>

#include "auth/authority.h"
#include "auth/channel_rules.h"
#include "auth/users.h"
#include "base/environment.h"
#include "engine/engine.h"
#include "server/access/user_requests.h"
#include "server/runtime/start_scripts.h"

namespace tenace {
namespace {

constexpr size_t kGeneratedPasswordBytes = 12;
constexpr const char* kAppChannel = "DEV.APP.SVRCONN";

struct DeveloperObject {
  ObjectType type;
  const char* name;
  const char* mqsc;
};
constexpr DeveloperObject kDeveloperObjects[] = {
    {ObjectType::kQueue, "DEV.QUEUE.1", "DEFINE QLOCAL(DEV.QUEUE.1)"},
    {ObjectType::kQueue, "DEV.QUEUE.2", "DEFINE QLOCAL(DEV.QUEUE.2)"},
    {ObjectType::kQueue, "DEV.QUEUE.3", "DEFINE QLOCAL(DEV.QUEUE.3)"},
    {ObjectType::kQueue, "DEV.DEAD.LETTER.QUEUE", "DEFINE QLOCAL(DEV.DEAD.LETTER.QUEUE)"},
    {ObjectType::kQueue, "DEV.APP.MODEL.QUEUE", "DEFINE QMODEL(DEV.APP.MODEL.QUEUE)"},
    {ObjectType::kTopic, "DEV.BASE.TOPIC", "DEFINE TOPIC(DEV.BASE.TOPIC) TOPICSTR('dev/')"},
    {ObjectType::kAuthInfo, "DEV.AUTHINFO",
     "DEFINE AUTHINFO(DEV.AUTHINFO) AUTHTYPE(IDPWOS) CHCKCLNT(REQDADM) CHCKLOCL(OPTIONAL) ADOPTCTX(YES)\n"
     "ALTER QMGR CONNAUTH(DEV.AUTHINFO)\n"
     "SET CHLAUTH('*') TYPE(ADDRESSMAP) ADDRESS('*') USERSRC(NOACCESS) DESCR('Closes every other channel') "
     "ACTION(REPLACE)"},
    {ObjectType::kChannel, kAppChannel,
     "DEFINE CHANNEL(DEV.APP.SVRCONN) CHLTYPE(SVRCONN) MCAUSER('app')\n"
     "SET CHLAUTH(DEV.APP.SVRCONN) TYPE(ADDRESSMAP) ADDRESS('*') USERSRC(CHANNEL) ACTION(REPLACE)\n"
     "SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('app') AUTHADD(CONNECT,INQ)\n"
     "SET AUTHREC PROFILE('DEV.**') OBJTYPE(QUEUE) PRINCIPAL('app') AUTHADD(BROWSE,GET,INQ,PUT)\n"
     "SET AUTHREC PROFILE('DEV.**') OBJTYPE(TOPIC) PRINCIPAL('app') AUTHADD(PUB,SUB)"},
    {ObjectType::kChannel, "DEV.ADMIN.SVRCONN",
     "DEFINE CHANNEL(DEV.ADMIN.SVRCONN) CHLTYPE(SVRCONN)\n"
     "SET CHLAUTH(DEV.ADMIN.SVRCONN) TYPE(BLOCKUSER) USERLIST('nobody') ACTION(REPLACE)\n"
     "SET CHLAUTH(DEV.ADMIN.SVRCONN) TYPE(USERMAP) CLNTUSER('admin') USERSRC(CHANNEL) ACTION(REPLACE)"},
};

std::string missing_developer_objects(const Catalog& catalog) {
  std::string script;
  for (const DeveloperObject& object : kDeveloperObjects) {
    if (catalog.find(object.type, object.name) == nullptr) script += std::string(object.mqsc) + "\n";
  }
  if (catalog.queue_manager().text(MQCA_DEAD_LETTER_Q_NAME).empty() &&
      catalog.find(ObjectType::kQueue, "DEV.DEAD.LETTER.QUEUE") == nullptr) {
    script += "ALTER QMGR DEADQ(DEV.DEAD.LETTER.QUEUE)\n";
  }
  return script;
}

Status set_developer_password(Engine& engine, std::vector<std::string> request, const std::string& password) {
  if (password.empty()) return {};
  TENACE_ASSIGN(request.at(2), hash_password(password));
  return answer_user_request(engine, request).status();
}

}  // namespace

DeveloperSettings developer_settings_from_environment() {
  return {environment("MQ_APP_PASSWORD"), environment("MQ_ADMIN_PASSWORD")};
}

Result<std::string> set_up_developer_objects(const StartingManager& starting,
                                             const DeveloperSettings& settings) {
  Engine& engine = starting.manager.engine;
  const bool makes_up = settings.admin_password.empty() && !find_user(engine.catalog(), "admin");
  std::string made_up = makes_up ? to_hex(system_random().bytes(kGeneratedPasswordBytes)) : "";
  TENACE_TRY(set_developer_password(engine, {"add", "app", ""}, settings.app_password));
  TENACE_TRY(set_developer_password(engine, {"add", "admin", "", std::string(kAdministrators)},
                                    makes_up ? made_up : settings.admin_password));

  std::string script = missing_developer_objects(engine.catalog());
  if (!settings.app_password.empty()) {
    script +=
        "SET CHLAUTH(DEV.APP.SVRCONN) TYPE(ADDRESSMAP) ADDRESS('*') USERSRC(CHANNEL) CHCKCLNT(REQUIRED) "
        "ACTION(REPLACE)\n";
  }
  TENACE_TRY(apply_scripts(starting, {{"", script}}));
  if (developer_channel_is_open(engine.catalog())) {
    starting.manager.logger.warning(
        "TEN7004",
        "DEV.APP.SVRCONN admits every client as the user app, with no password. To ask "
        "for one, set MQ_APP_PASSWORD.");
  }
  return made_up;
}

bool developer_channel_is_open(const Catalog& catalog) {
  const Object* rule = match_mapping(catalog, {.channel = kAppChannel, .address = "127.0.0.1"}).rule;
  return rule == nullptr ||
         (!is_blocking_rule(*rule) && rule->number(MQIA_CHECK_CLIENT_BINDING) != MQCHK_REQUIRED);
}

}  // namespace tenace
