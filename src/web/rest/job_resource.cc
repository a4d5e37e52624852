// Searches and changes of a queue's messages, which take as many turns as they need.
#include "web/handlers.h"

namespace tenace::web {
namespace {

Status reply_with_report(const CallPtr& call, const std::string& id) {
  return call->portal.jobs.await(call->principal.user, id, [call](Json report) {
    const size_t items = report["messages"].items().size();
    call->reply_with(items, [report = std::move(report)] { return json_response(report); });
  });
}

}  // namespace

Status start_job(const CallPtr& call) {
  TENACE_ASSIGN(const Json body, call->json_body());
  TENACE_ASSIGN(Order order, Order::from_json(call->name, body));
  TENACE_ASSIGN(const std::string id, call->portal.jobs.start(call->principal, std::move(order)));
  return reply_with_report(call, id);
}

Status show_job(const CallPtr& call) { return reply_with_report(call, call->token); }

Status cancel_job(const CallPtr& call) {
  TENACE_TRY(call->portal.jobs.cancel(call->principal.user, call->token));
  call->reply({.status = 204});
  return {};
}

}  // namespace tenace::web
