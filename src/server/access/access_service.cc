// The verb behind `tenace user`, and the warning about a queue manager that trusts every peer.
#include "auth/entry.h"
#include "auth/rights.h"
#include "engine/engine.h"
#include "server/access/accounts.h"
#include "server/access/user_requests.h"
#include "server/services.h"

namespace tenace {
namespace {

class AccessService final : public Service {
 public:
  AccessService(Engine& engine, Accounts& accounts, Logger& logger, ControlVerbs& verbs, Controls& controls)
      : engine_(engine), logger_(logger) {
    controls.look_up_account = [&accounts](const std::string& name, std::function<void()> done) {
      accounts.refresh(name, std::move(done));
    };
    controls.principal_named = [&accounts](const std::string& name) {
      return accounts.recall(name).value_or(Principal{name});
    };
    verbs.add(kUserVerb, [this](const ControlRequest& request, const ControlDone& done) {
      const ControlReply reply = manage_users(request);
      engine_.when_durable([done, reply] { done(reply); });
    });
    engine.on_catalog_change([this](ObjectType type, const std::string&) {
      if (type == ObjectType::kQueueManager) warn_if_newly_open();
    });
  }

  Status start() override {
    warn_if_newly_open();
    return {};
  }

 private:
  ControlReply manage_users(const ControlRequest& request) const {
    const std::string name = request.args.size() > 1 ? request.args[1] : "*";
    const Status allowed = engine_.authorize(request.principal, ObjectType::kUser, name, kChangeRight);
    const auto answer =
        allowed.ok() ? answer_user_request(engine_, request.principal, request.args) : allowed.error();
    if (!answer.ok()) return {answer.reason(), answer.error().text, {}};
    if (request.args.size() > 1) {
      logger_.info("TEN7003", "User '" + name + "' was " + (answer->empty() ? "removed" : answer->front()) +
                                  " by '" + request.principal.user + "'.");
    }
    return {MQRC_NONE, "", *answer};
  }

  void warn_if_newly_open() {
    const bool was_open = std::exchange(open_, trusts_every_peer(engine_.catalog()));
    if (!open_ || was_open) return;
    logger_.warning(
        "TEN7001",
        "CHLAUTH is DISABLED and CONNAUTH is blank: whoever reaches a listener can be any user, an "
        "administrator too. To close it: ALTER QMGR CHLAUTH(ENABLED) "
        "CONNAUTH(SYSTEM.DEFAULT.AUTHINFO.IDPWOS)");
  }

  Engine& engine_;
  Logger& logger_;
  bool open_ = false;
};

}  // namespace

std::unique_ptr<Service> make_access_service(Engine& engine, Accounts& accounts, Logger& logger,
                                             ControlVerbs& verbs, Controls& controls) {
  return std::make_unique<AccessService>(engine, accounts, logger, verbs, controls);
}

}  // namespace tenace
