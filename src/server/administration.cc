// The verb behind runmqsc and dmpmqcfg, and the PCF command server.
#include <unistd.h>

#include "admin/mqsc/mqsc.h"
#include "admin/pcf/command_server.h"
#include "server/context.h"

namespace tenace {
namespace {

class Administration final : public Service {
 public:
  explicit Administration(Context& context)
      : host_{context.engine, context.controls,        context.clock,
              context.logger, context.clock.wall_ms(), getpid()} {
    context.admin = &host_;
    context.verbs.add("mqsc", [this](const ControlRequest& request, const ControlDone& done) {
      admin::run_mqsc(
          host_, request.principal, request.args.empty() ? "" : request.args.front(),
          [done](admin::MqscAnswer answer) { done({answer.reason, "", {std::move(answer.output)}}); });
    });
  }

  Status start() override {
    command_server_.start();
    return {};
  }
  void stop() override { command_server_.stop(); }

 private:
  admin::Host host_;
  admin::CommandServer command_server_{host_};
};

}  // namespace

std::unique_ptr<Service> make_administration(Context& context) {
  return std::make_unique<Administration>(context);
}

}  // namespace tenace
