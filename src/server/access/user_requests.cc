#include "server/access/user_requests.h"

#include <fmt/core.h>

#include "admin/command_trail.h"
#include "auth/records.h"
#include "auth/users.h"
#include "base/text.h"
#include "engine/engine.h"

namespace tenace {
namespace {

Result<std::vector<std::string>> add_user(Engine& engine, User user) {
  const std::optional<User> before = find_user(engine.catalog(), user.name);
  if (!before && engine.catalog().all(ObjectType::kUser).size() >= kMaxUsers) {
    return Error{MQRC_RESOURCE_PROBLEM, fmt::format("there are already {} users", kMaxUsers)};
  }
  if (before && user.groups.empty()) user.groups = before->groups;
  TENACE_ASSIGN(Object object, user.to_object());
  TENACE_TRY(engine.define(std::move(object)));
  return std::vector<std::string>{before ? "changed" : "added"};
}

// Its rights go first, so that no crash leaves them for a later user of that name.
Status remove_user(Engine& engine, const std::string& name) {
  if (!find_user(engine.catalog(), name)) {
    return Error{MQRC_UNKNOWN_ENTITY,
                 fmt::format("there is no user '{}'. 'tenace user list' shows them", name)};
  }
  std::vector<std::string> records;
  for (const auto& [key, record] : engine.catalog().all(ObjectType::kAuthorityRecord)) {
    if (AuthorityRecord::from_object(record).entity == Entity{kPrincipalEntity, name}) records.push_back(key);
  }
  for (const std::string& key : records) TENACE_TRY(engine.remove(ObjectType::kAuthorityRecord, key));
  TENACE_TRY(engine.remove(ObjectType::kUser, name));
  for (const ConnectionStatus& connection : engine.connections()) {
    const ConnectRequest& made = connection.request;
    if (made.principal.user == name && !made.principal.owner && !made.internal)
      engine.stop_connection(connection.id);
  }
  return {};
}

Result<std::vector<std::string>> carry_out_user_request(Engine& engine,
                                                        const std::vector<std::string>& words) {
  std::vector<std::string> answer;
  if (words.size() >= 3 && words[0] == "add")
    return add_user(engine, {words[1], words[2], {words.begin() + 3, words.end()}});
  if (words.size() == 2 && words[0] == "remove") {
    TENACE_TRY(remove_user(engine, words[1]));
    return answer;
  }
  if (words != std::vector<std::string>{"list"})
    return Error{MQRC_FUNCTION_NOT_SUPPORTED, "unknown request about users"};
  for (const auto& [name, object] : engine.catalog().all(ObjectType::kUser)) {
    answer.push_back(name);
    std::string& groups = answer.emplace_back();
    for (const std::string& group : User::from_object(object).groups)
      groups += (groups.empty() ? "" : ",") + group;
  }
  return answer;
}

}  // namespace

Result<std::vector<std::string>> answer_user_request(Engine& engine, const Principal& principal,
                                                     const std::vector<std::string>& words) {
  // The third word is a password's hash.
  const std::string command = words.size() > 1 ? fmt::format("tenace user {} {}", words[0], words[1]) : "";
  std::optional<Result<std::vector<std::string>>> answer;
  engine.acting_as(admin::actor_for(principal, command),
                   [&] { answer = carry_out_user_request(engine, words); });
  return std::move(*answer);
}

}  // namespace tenace
