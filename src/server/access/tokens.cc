#include "server/access/tokens.h"

#include "server/access/token_keys.h"
#include "server/access/token_rules.h"
#include "server/runtime/plain_files.h"

namespace tenace {
namespace {

Result<std::string> read_token_key_file(const std::string& path) {
  return read_plain_file(path, kMaxTokenKeyFileBytes);
}

}  // namespace

Tokens::Tokens(TokenIssuers issuers, const std::string& queue_manager, Executor& executor, const Clock& clock)
    : executor_(executor), clock_(clock) {
  for (TokenIssuer& issuer : issuers) {
    if (issuer.audience.empty()) issuer.audience = queue_manager;
  }
  issuers_ = std::make_shared<const TokenIssuers>(std::move(issuers));
}

void Tokens::check(const std::string& token, const std::string& address,
                   std::function<void(Result<std::string>)> done) {
  if (waiting_count_ >= kMaxWaitingTokens || waiting_[address] >= kMaxWaitingTokensFromOneAddress)
    return done(Error{MQRC_MAX_CONNS_LIMIT_REACHED, "too many tokens wait to be checked"});
  ++waiting_count_;
  ++waiting_[address];
  const auto user = std::make_shared<Result<std::string>>(Error{});
  executor_.run(
      Lane::kKeys,
      [user, token, issuers = issuers_, now_s = clock_.wall_ms() / 1000] {
        *user = verify_token(token, *issuers, read_token_key_file, now_s);
      },
      [this, user, address, done = std::move(done)] {
        --waiting_count_;
        if (--waiting_[address] == 0) waiting_.erase(address);
        done(*user);
      });
}

}  // namespace tenace
