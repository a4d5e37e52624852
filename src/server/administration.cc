// The verb behind runmqsc and dmpmqcfg, and the PCF command server.
#include "admin/mqsc/mqsc.h"
#include "admin/pcf/command_server.h"
#include "server/services.h"

namespace tenace {
namespace {

class Administration final : public Service {
 public:
  Administration(const admin::QueueManager& manager, ControlVerbs& verbs) : command_server_(manager) {
    verbs.add("mqsc", [&manager](const ControlRequest& request, const ControlDone& done) {
      admin::run_mqsc(manager, request.principal, request.args.empty() ? "" : request.args.front(),
                      [done](admin::MqscAnswer answer) {
                        ControlReply reply{answer.reason};
                        reply.values.push_back(std::move(answer.output));
                        done(std::move(reply));
                      });
    });
  }

  Status start() override {
    command_server_.start();
    return {};
  }
  void stop() override { command_server_.stop(); }

 private:
  admin::CommandServer command_server_;
};

}  // namespace

std::unique_ptr<Service> make_administration(const admin::QueueManager& manager, ControlVerbs& verbs) {
  return std::make_unique<Administration>(manager, verbs);
}

}  // namespace tenace
