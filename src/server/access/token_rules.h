#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "base/result.h"
#include "server/access/token_issuer.h"

namespace tenace {

using KeyFileReader = std::function<Result<std::string>(const std::string& path)>;

// Checks a JSON Web Token, and gives the user that it names. It fails with 2064 for a genuine token outside
// its time, with 2063 if the fault is in the queue manager's settings, and else with 2035. The error's text
// is for the log, and never has the token. Each issuer must have an audience.
Result<std::string> verify_token(std::string_view token, const TokenIssuers& issuers,
                                 const KeyFileReader& read_keys, int64_t now_s);

}  // namespace tenace
