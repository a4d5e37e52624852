#pragma once

#include <deque>
#include <functional>
#include <list>
#include <map>
#include <string>

#include "auth/principal.h"
#include "base/executor.h"
#include "base/random.h"
#include "server/service.h"
#include "server/trouble_log.h"

namespace tenace {

class Engine;

inline constexpr size_t kMaxWaitingPasswords = 4096;
inline constexpr size_t kMaxWaitingPasswordsFromOneAddress = 512;
inline constexpr size_t kMaxDelayedRefusals = 4096;

// Checks passwords against the queue manager's users, one hash at a time on a thread of its own. Addresses
// take turns, so that one that guesses cannot keep the others waiting.
class Passwords final : public Service {
 public:
  using Checked = std::function<void(Result<Principal>)>;

  Passwords(Engine& engine, Executor& executor, Alarms& alarms, Random& random, TroubleLog& trouble);

  // `done` runs once, on the engine thread, perhaps at once. A wrong user or password is logged, and fails
  // with 2035 after FAILDLAY. Past the limits above it fails at once with 2025. `origin` is for the log.
  void check(const std::string& user, const std::string& password, const std::string& address,
             const std::string& origin, Checked done);

  void stop() override;
  bool stopped() const override { return !hashing_; }

 private:
  struct Attempt {
    std::string user, password, origin;
    Checked done;
  };
  struct Delay {
    std::unique_ptr<Alarm> alarm;
    Checked done;
  };

  std::string stored_hash(const std::string& user) const;
  std::string fingerprint(const Attempt& attempt) const;
  bool recall(const Attempt& attempt);
  void hash_next();
  void accept(const Attempt& attempt);
  void refuse(Attempt attempt);

  const Engine& engine_;
  Executor& executor_;
  Alarms& alarms_;
  TroubleLog& trouble_;
  const std::string key_;
  // By user: a keyed hash of the last right password, so that a pool of connections costs one Argon2id.
  std::map<std::string, std::string> remembered_;
  std::map<std::string, std::deque<Attempt>> waiting_;  // By address.
  size_t waiting_count_ = 0;
  std::string last_address_;
  bool hashing_ = false;
  std::list<Delay> delays_;
};

}  // namespace tenace
