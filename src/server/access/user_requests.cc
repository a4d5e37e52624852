#include "server/access/user_requests.h"

#include <fmt/core.h>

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

}  // namespace

Result<std::vector<std::string>> answer_user_request(Engine& engine, const std::vector<std::string>& words) {
  std::vector<std::string> answer;
  if (words.size() >= 3 && words[0] == "add")
    return add_user(engine, {words[1], words[2], {words.begin() + 3, words.end()}});
  if (words.size() == 2 && words[0] == "remove") {
    if (engine.remove(ObjectType::kUser, words[1]).ok()) return answer;
    return Error{MQRC_UNKNOWN_ENTITY,
                 fmt::format("there is no user '{}'. 'tenace user list' shows them", words[1])};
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

}  // namespace tenace
