// The verbs behind runmqsc, dmpmqcfg and `tenace dlq`, and the PCF command server.
#include "admin/dead_letters.h"
#include "admin/mqsc/mqsc.h"
#include "admin/pcf/command_server.h"
#include "base/text.h"
#include "server/services.h"

namespace tenace {
namespace {

// One that is not a number is 0, which no message has.
uint64_t token_from(std::string_view text) { return static_cast<uint64_t>(parse_integer(text).value_or(0)); }

ControlReply refusal_of(const Error& error) { return {error.reason, error.text, {}}; }

void add_dead_letter_verbs(const admin::QueueManager& manager, ControlVerbs& verbs) {
  verbs.add(admin::kRetryDeadLetterVerb, [&manager](const ControlRequest& request, const ControlDone& done) {
    std::vector<std::string> args = request.args;
    args.resize(6);
    admin::retry_dead_letter(manager, request.principal, args[0], token_from(args[1]),
                             {args[2], args[3], args[4] == "1", args[5] == "1"}, [done](const Status& moved) {
                               done(moved.ok() ? ControlReply() : refusal_of(moved.error()));
                             });
  });
  verbs.add(
      admin::kDiscardDeadLettersVerb, [&manager](const ControlRequest& request, const ControlDone& done) {
        std::vector<std::string> args = request.args;
        args.resize(2);
        std::vector<uint64_t> tokens;
        for (const std::string_view text : split(args[1], ',')) tokens.push_back(token_from(text));
        admin::discard_dead_letters(
            manager, request.principal, args[0], std::move(tokens), [done](const Result<size_t>& count) {
              done(count.ok() ? ControlReply{.text = std::to_string(*count)} : refusal_of(count.error()));
            });
      });
}

class Administration final : public Service {
 public:
  Administration(const admin::QueueManager& manager, ControlVerbs& verbs) : command_server_(manager) {
    add_dead_letter_verbs(manager, verbs);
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
