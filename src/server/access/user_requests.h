#pragma once

#include <string>
#include <vector>

#include "auth/principal.h"
#include "base/result.h"

namespace tenace {

class Engine;

inline constexpr const char* kUserVerb = "user";
inline constexpr size_t kMaxUsers = 100'000;

// What `tenace user` asks, of a running queue manager or a stopped one:
//   add NAME HASH [GROUP...]  answers "added" or "changed". With no group, a user that exists keeps its own.
//   remove NAME               also removes its authority records, and ends its connections.
//   list                      answers, for each user, its name and then its groups with commas between them.
Result<std::vector<std::string>> answer_user_request(Engine& engine, const Principal& principal,
                                                     const std::vector<std::string>& words);

}  // namespace tenace
