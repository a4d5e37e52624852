#include "server/access/passwords.h"

#include <sodium.h>

#include <fmt/core.h>

#include "auth/entry.h"
#include "auth/users.h"
#include "engine/engine.h"

namespace tenace {
namespace {

Error wrong_password() { return {MQRC_NOT_AUTHORIZED, "the user name or the password is wrong"}; }

}  // namespace

Passwords::Passwords(Engine& engine, Executor& executor, Alarms& alarms, Random& random, TroubleLog& trouble)
    : engine_(engine),
      executor_(executor),
      alarms_(alarms),
      trouble_(trouble),
      key_(random.bytes(crypto_generichash_KEYBYTES)) {
  TENACE_CHECK(sodium_init() >= 0);
  engine.on_catalog_change([this](ObjectType type, const std::string& name) {
    if (type == ObjectType::kUser) remembered_.erase(name);
  });
}

void Passwords::check(const std::string& user, const std::string& password, const std::string& address,
                      const std::string& origin, Checked done) {
  Attempt attempt{user, password, origin, std::move(done)};
  if (recall(attempt)) return accept(attempt);
  const auto queue = waiting_.find(address);
  if (waiting_count_ >= kMaxWaitingPasswords ||
      (queue != waiting_.end() && queue->second.size() >= kMaxWaitingPasswordsFromOneAddress)) {
    trouble_.error("TEN7002", origin + " was refused: too many passwords wait to be checked.");
    return attempt.done(
        Error{MQRC_MAX_CONNS_LIMIT_REACHED, "too many passwords wait to be checked. Try again"});
  }
  waiting_[address].push_back(std::move(attempt));
  ++waiting_count_;
  hash_next();
}

std::string Passwords::stored_hash(const std::string& user) const {
  return find_user(engine_.catalog(), user).value_or(User()).password_hash;
}

// It covers the stored hash, so it is worthless once the password is changed.
std::string Passwords::fingerprint(const Attempt& attempt) const {
  const std::string text = stored_hash(attempt.user) + '\0' + attempt.password;
  std::string digest(crypto_generichash_BYTES, '\0');
  crypto_generichash(reinterpret_cast<unsigned char*>(digest.data()), digest.size(),
                     reinterpret_cast<const unsigned char*>(text.data()), text.size(),
                     reinterpret_cast<const unsigned char*>(key_.data()), key_.size());
  return digest;
}

// A wrong guess makes it forget, or the speed of the answer would test guesses without the cost of Argon2id.
bool Passwords::recall(const Attempt& attempt) {
  const auto found = remembered_.find(attempt.user);
  if (found == remembered_.end()) return false;
  if (found->second == fingerprint(attempt)) return true;
  remembered_.erase(found);
  return false;
}

void Passwords::hash_next() {
  while (!hashing_ && !waiting_.empty()) {
    auto turn = waiting_.upper_bound(last_address_);
    if (turn == waiting_.end()) turn = waiting_.begin();
    last_address_ = turn->first;
    const auto attempt = std::make_shared<Attempt>(std::move(turn->second.front()));
    turn->second.pop_front();
    --waiting_count_;
    if (turn->second.empty()) waiting_.erase(turn);
    if (recall(*attempt)) {
      accept(*attempt);
      continue;
    }
    hashing_ = true;
    const std::string hash = stored_hash(attempt->user);
    const auto right = std::make_shared<bool>(false);
    executor_.run(
        Lane::kPassword,
        [right, hash, password = attempt->password] { *right = password_matches(hash, password); },
        [this, right, hash, attempt] {
          hashing_ = false;
          *right&& hash == stored_hash(attempt->user) ? accept(*attempt) : refuse(std::move(*attempt));
          hash_next();
        });
  }
}

void Passwords::accept(const Attempt& attempt) {
  remembered_[attempt.user] = fingerprint(attempt);
  attempt.done(known_principal(engine_.catalog(), attempt.user).value_or(Principal{attempt.user}));
}

void Passwords::refuse(Attempt attempt) {
  const Catalog& catalog = engine_.catalog();
  const std::string user = quote_mqsc(attempt.user.substr(0, kMaxUserNameBytes));
  const bool known = !stored_hash(attempt.user).empty();
  trouble_.error(
      "AMQ5534",
      fmt::format("{} was refused with 2035: {} {}. To {}: tenace user add {} USER --password-stdin",
                  attempt.origin, known ? "the password is wrong for the user" : "there is no user", user,
                  known ? "set a new one" : "add it", catalog.name()));
  const Result<PasswordPolicy> policy = password_policy(catalog, false);
  if (!policy.ok() || policy->failure_delay_ms == 0 || delays_.size() >= kMaxDelayedRefusals) {
    return attempt.done(wrong_password());
  }
  const auto delay = delays_.insert(delays_.end(), {alarms_.make_alarm(), std::move(attempt.done)});
  delay->alarm->start(policy->failure_delay_ms, [this, delay] {
    const Checked done = std::move(delay->done);
    delays_.erase(delay);
    done(wrong_password());
  });
}

void Passwords::stop() {
  waiting_count_ = 0;
  for (const auto& [address, attempts] : std::exchange(waiting_, {})) {
    for (const Attempt& attempt : attempts)
      attempt.done(Error{MQRC_Q_MGR_STOPPING, "the queue manager is stopping"});
  }
  for (const Delay& delay : std::exchange(delays_, {})) delay.done(wrong_password());
}

}  // namespace tenace
