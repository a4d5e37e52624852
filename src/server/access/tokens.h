#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>

#include "base/clock.h"
#include "base/executor.h"
#include "base/result.h"
#include "server/access/token_issuer.h"

namespace tenace {

inline constexpr size_t kMaxWaitingTokens = 4096;
inline constexpr size_t kMaxWaitingTokensFromOneAddress = 512;

// Checks tokens off the engine thread. The issuer's key file is read for each, so new keys need no restart.
class Tokens {
 public:
  Tokens(TokenIssuers issuers, const std::string& queue_manager, Executor& executor, const Clock& clock);

  bool has_issuers() const { return !issuers_->empty(); }
  // `done` runs once, on the engine thread, perhaps at once, with the result of verify_token(). Past the
  // limits above it fails with 2025.
  void check(const std::string& token, const std::string& address,
             std::function<void(Result<std::string>)> done);

 private:
  std::shared_ptr<const TokenIssuers> issuers_;
  Executor& executor_;
  const Clock& clock_;
  std::map<std::string, size_t> waiting_;  // By address.
  size_t waiting_count_ = 0;
};

}  // namespace tenace
