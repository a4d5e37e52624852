// MQSC from the console: what a script would do, and running it.
#include <algorithm>
#include <deque>

#include <fmt/core.h>

#include "admin/mqsc/mqsc_output.h"
#include "web/handlers.h"
#include "web/limits.h"
#include "web/rest/forecast.h"

namespace tenace::web {
namespace {

using Statements = std::deque<admin::Statement>;

Result<Statements> statements_of(const Json& body) {
  Statements statements;
  admin::for_each_statement(body["script"].text(), [&](const auto& each) { statements.push_back(each); });
  if (statements.empty()) return bad_request("There is no command.");
  if (statements.size() <= kMaxScriptCommands) return statements;
  return bad_request(
      fmt::format("A script may have {} commands here. Give a longer one to runmqsc.", kMaxScriptCommands));
}

// Like runmqsc, it carries on after a failure.
class ConsoleScript : public std::enable_shared_from_this<ConsoleScript> {
 public:
  ConsoleScript(CallPtr call, Statements statements, uint64_t may_drop)
      : call_(std::move(call)), statements_(std::move(statements)), may_drop_(may_drop) {}

  void run_next() {
    if (statements_.empty())
      return call_->reply(json_response(Json::object({{"results", std::move(results_)}})));
    const admin::Parsed parsed = admin::parse_mqsc(statements_.front());
    if (parsed.error)
      return refuse(MQRCCF_PARM_SYNTAX_ERROR, admin::format_syntax_error(statements_.front(), parsed));
    const Loss loss = loss_by(call_->engine(), call_->principal, parsed.command).value_or(Loss());
    if (loss.persistent > may_drop_) {
      return refuse(MQRC_Q_NOT_EMPTY,
                    fmt::format("It was not run: {} now holds {} persistent messages, which is more than you "
                                "agreed to drop.\n",
                                loss.queue, loss.persistent));
    }
    admin::execute(call_->manager(), call_->principal, parsed.command,
                   [self = shared_from_this(), dropped = loss.persistent](admin::Reply reply) {
                     const Reason reason = reply.reason;
                     const size_t items = reply.items();
                     if (reason == MQRC_NONE) self->may_drop_ -= dropped;
                     self->call_->manager().slices.compute(
                         items, [reply = std::move(reply)] { return admin::format_reply(reply); },
                         [self, reason](std::string output) { self->note(reason, std::move(output)); });
                   });
  }

 private:
  void refuse(Reason reason, const std::string& output) {
    call_->engine().when_durable([self = shared_from_this(), reason, output] { self->note(reason, output); });
  }

  void note(Reason reason, std::string output) {
    const bool cut = output.size() > room_;
    output.resize(std::min(output.size(), room_));
    room_ -= output.size();
    results_.push(Json::object({{"line", statements_.front().first_line()},
                                {"reason", reason},
                                {"output", std::move(output)},
                                {"cut", cut}}));
    statements_.pop_front();
    run_next();
  }

  const CallPtr call_;
  Statements statements_;
  uint64_t may_drop_;
  size_t room_ = kMaxScriptOutputBytes;
  Json results_ = Json::array();
};

}  // namespace

Status run_commands(const CallPtr& call) {
  TENACE_ASSIGN(const Json body, call->json_body());
  TENACE_ASSIGN(Statements statements, statements_of(body));
  const Json& limit = body["may_drop_persistent"];
  if (!limit.is_null() && (limit.kind() != Json::Kind::kInteger || limit.integer() < 0))
    return bad_request("may_drop_persistent must be a whole number.");
  std::make_shared<ConsoleScript>(call, std::move(statements), limit.integer())->run_next();
  return {};
}

Status forecast_commands(const CallPtr& call) {
  TENACE_ASSIGN(const Json body, call->json_body());
  TENACE_ASSIGN(Statements statements, statements_of(body));
  // Finding the other ways to a queue takes a look at every queue, so it is for a lone command.
  const bool with_other_ways = statements.size() == 1;
  call->manager().slices.run([call, with_other_ways, statements = std::move(statements), all = Json::array(),
                              current = std::optional<Forecast>()]() mutable {
    if (current && with_other_ways && current->look_further()) return call->exchange().open();
    if (current) all.push(current->take());
    if (statements.empty()) {
      call->reply(json_response(Json::object({{"commands", std::move(all)}})));
      return false;
    }
    current.emplace(call->engine(), call->principal, statements.front());
    statements.pop_front();
    return true;
  });
  return {};
}

}  // namespace tenace::web
