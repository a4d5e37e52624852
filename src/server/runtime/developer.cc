#include "server/runtime/developer.h"

#include <fmt/core.h>

#include "auth/authority.h"
#include "auth/channel_rules.h"
#include "auth/entry.h"
#include "auth/records.h"
#include "auth/users.h"
#include "base/environment.h"
#include "base/text.h"
#include "catalog/channel_rule.h"
#include "engine/engine.h"
#include "server/access/user_requests.h"
#include "server/runtime/start_scripts.h"

namespace tenace {
namespace {

constexpr size_t kGeneratedPasswordBytes = 12;
constexpr const char* kAppRights =
    "SET AUTHREC OBJTYPE(QMGR) PRINCIPAL('app') AUTHADD(CONNECT,INQ)\n"
    "SET AUTHREC PROFILE('DEV.**') OBJTYPE(QUEUE) PRINCIPAL('app') AUTHADD(BROWSE,GET,INQ,PUT)\n"
    "SET AUTHREC PROFILE('DEV.**') OBJTYPE(TOPIC) PRINCIPAL('app') AUTHADD(PUB,SUB)\n";
constexpr const char* kLoopbackPatterns[] = {"127.*", "::1"};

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
    {ObjectType::kChannel, kDeveloperAppChannel,
     "DEFINE CHANNEL(DEV.APP.SVRCONN) CHLTYPE(SVRCONN) MCAUSER('app')"},
    {ObjectType::kChannel, kDeveloperAdminChannel,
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

Status set_developer_password(Engine& engine, std::vector<std::string> request, const std::string& password,
                              HashCost cost) {
  if (password.empty()) return {};
  // A new hash of the same password would be a change in the history, at every start.
  const std::optional<User> user = find_user(engine.catalog(), request.at(1));
  const std::vector<std::string> groups(request.begin() + 3, request.end());
  if (user && (groups.empty() || groups == user->groups) && password_matches(user->password_hash, password))
    return {};
  TENACE_ASSIGN(request.at(2), hash_password(password, cost));
  return answer_user_request(engine, {.user = "mqm", .owner = true, .origin = MQEVO_INIT}, request).status();
}

// Null if there is none.
const Object* app_rule_for(const Catalog& catalog, const std::string& addresses) {
  const Object rule = make_channel_rule({{MQCACH_CHANNEL_NAME, kDeveloperAppChannel},
                                         {MQIACF_CHLAUTH_TYPE, MQCAUT_ADDRESSMAP},
                                         {MQCACH_CONNECTION_NAME, addresses}});
  return catalog.find(rule.type(), rule.name());
}

bool asks_no_password(const Object& rule) {
  return !is_blocking_rule(rule) && rule.number(MQIA_CHECK_CLIENT_BINDING) != MQCHK_REQUIRED;
}

// Even a queue manager that is open to its own machine has the rule for other addresses, for the day that it
// is given another listener.
std::string app_rules(const Catalog& catalog, const DeveloperSettings& settings, bool is_new) {
  const auto set = [](std::string_view addresses, std::string_view rest) {
    return fmt::format("SET CHLAUTH(DEV.APP.SVRCONN) TYPE(ADDRESSMAP) ADDRESS('{}') {}\n", addresses, rest);
  };
  constexpr std::string_view kAdmit = "USERSRC(CHANNEL) ACTION(REPLACE)";
  if (settings.is_open && settings.app_password.empty()) return set("*", kAdmit);
  const Object* general = app_rule_for(catalog, "*");
  const bool closes =
      is_new || !settings.app_password.empty() || (general != nullptr && asks_no_password(*general));
  std::string script = closes ? set("*", "USERSRC(CHANNEL) CHCKCLNT(REQUIRED) ACTION(REPLACE)") : "";
  for (const char* addresses : kLoopbackPatterns) {
    const Object* rule = app_rule_for(catalog, addresses);
    if (!find_user(catalog, "app")) {
      if (closes) script += set(addresses, kAdmit);
    } else if (rule != nullptr && asks_no_password(*rule)) {
      script += set(addresses, "ACTION(REMOVE)");
    }
  }
  return script;
}

}  // namespace

DeveloperSettings developer_settings_from_environment() {
  const std::string open = to_lower(environment(kOpenDeveloperVariable));
  return {environment("MQ_APP_PASSWORD"), environment("MQ_ADMIN_PASSWORD"), open == "true" || open == "1"};
}

Result<std::vector<MadeUpPassword>> set_up_developer_objects(const StartingManager& starting,
                                                             const DeveloperSettings& settings) {
  Engine& engine = starting.manager.engine;
  const Catalog& catalog = engine.catalog();
  std::vector<MadeUpPassword> made_up;
  const auto password_of = [&](const std::string& user, const std::string& given, bool is_needed) {
    if (!given.empty() || !is_needed || find_user(catalog, user)) return given;
    return made_up.emplace_back(user, to_hex(system_random().bytes(kGeneratedPasswordBytes))).password;
  };
  const bool is_new = catalog.find(ObjectType::kChannel, kDeveloperAppChannel) == nullptr;
  const bool lacks_rights =
      !find_user(catalog, "app") &&
      record_that_applies(catalog, {kPrincipalEntity, "app"}, MQOT_Q_MGR, catalog.name()) == nullptr;
  TENACE_TRY(set_developer_password(
      engine, {"add", "app", ""},
      password_of("app", settings.app_password, settings.listens_beyond_loopback && !settings.is_open),
      settings.hash_cost));
  TENACE_TRY(set_developer_password(engine, {"add", "admin", "", std::string(kAdministrators)},
                                    password_of("admin", settings.admin_password, true), settings.hash_cost));

  std::string script = missing_developer_objects(catalog) + app_rules(catalog, settings, is_new);
  if (is_new || lacks_rights) script += kAppRights;
  for (const char* channel : {kDeveloperAppChannel, kDeveloperAdminChannel}) {
    if (!settings.has_keys) break;
    script += fmt::format(
        "ALTER CHANNEL({}) CHLTYPE(SVRCONN) SSLCIPH(ANY_TLS12_OR_HIGHER) SSLCAUTH(OPTIONAL)\n", channel);
  }
  TENACE_TRY(apply_scripts(starting, {{"", script}}));
  return made_up;
}

std::string developer_channel_warning(const Catalog& catalog) {
  const auto is_open_to = [&](const char* address) {
    const Object* rule = match_mapping(catalog, {.channel = kDeveloperAppChannel, .address = address}).rule;
    return rule == nullptr || asks_no_password(*rule);
  };
  const char* whom = is_open_to("0.0.0.0")     ? "every client"
                     : is_open_to("127.0.0.1") ? "every client on this machine"
                                               : nullptr;
  if (whom == nullptr) return "";
  return fmt::format(
      "DEV.APP.SVRCONN admits {} as the user app, with no password. To ask for one, set MQ_APP_PASSWORD.",
      whom);
}

}  // namespace tenace
