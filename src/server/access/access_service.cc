// The verb behind `tenace user`, and the warning about a queue manager that trusts every peer.
#include "auth/entry.h"
#include "auth/rights.h"
#include "engine/engine.h"
#include "server/access/accounts.h"
#include "server/access/user_requests.h"
#include "server/context.h"

namespace tenace {
namespace {

class AccessService final : public Service {
 public:
  explicit AccessService(Context& context) : context_(context) {
    context.controls.principal_named = [&context](const std::string& name) {
      return find_principal_now(context, name);
    };
    context.verbs.add(kUserVerb, [this](const ControlRequest& request, const ControlDone& done) {
      const ControlReply reply = manage_users(request);
      context_.engine.when_durable([done, reply] { done(reply); });
    });
    context.engine.on_catalog_change([this](ObjectType type, const std::string&) {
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
    const Status allowed =
        context_.engine.authorize(request.principal, ObjectType::kUser, name, kChangeRight);
    const auto answer = allowed.ok() ? answer_user_request(context_.engine, request.args) : allowed.error();
    if (!answer.ok()) return {answer.reason(), answer.error().text, {}};
    if (request.args.size() > 1) {
      context_.logger.info("TEN7003", "User '" + name + "' was " +
                                          (answer->empty() ? "removed" : answer->front()) + " by '" +
                                          request.principal.user + "'.");
    }
    return {MQRC_NONE, "", *answer};
  }

  void warn_if_newly_open() {
    const bool was_open = std::exchange(open_, trusts_every_peer(context_.engine.catalog()));
    if (!open_ || was_open) return;
    context_.logger.warning(
        "TEN7001",
        "CHLAUTH is DISABLED and CONNAUTH is blank: whoever reaches a listener can be any user, an "
        "administrator too. To close it: ALTER QMGR CHLAUTH(ENABLED) "
        "CONNAUTH(SYSTEM.DEFAULT.AUTHINFO.IDPWOS)");
  }

  Context& context_;
  bool open_ = false;
};

}  // namespace

std::unique_ptr<Service> make_access_service(Context& context) {
  return std::make_unique<AccessService>(context);
}

}  // namespace tenace
