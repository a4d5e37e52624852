#include "web/call.h"

#include <fmt/core.h>

#include "auth/authority.h"
#include "catalog/resolve.h"
#include "web/limits.h"

namespace tenace::web {

void Call::reply(HttpResponse response) {
  if (const std::optional<std::string> kept = std::exchange(receipt, {})) {
    if (connection_ != 0) engine().abandon(connection_);
    portal.receipts.finish(*kept, response);
  }
  exchange_->respond(std::move(response));
}

Status Call::reply_from_report_thread(std::function<HttpResponse()> make) {
  if (portal.analyses >= kMaxAnalyses)
    return Error{kOverloaded, "Too many runs of explain and audit, and reads of the log, are under way."};
  ++portal.analyses;
  const auto response = std::make_shared<HttpResponse>();
  portal.backend.executor.run(
      Lane::kReports, [response, make = std::move(make)]() mutable { *response = std::exchange(make, {})(); },
      [self = shared_from_this(), response] {
        --self->portal.analyses;
        self->reply(std::move(*response));
      });
  return {};
}

Status Call::require_on_queue_manager(uint32_t rights) const {
  return engine().authorize(principal, ObjectType::kQueueManager, engine().catalog().name(), rights);
}

void Call::fail(const Error& error) {
  HttpResponse response = failure_response(error);
  // A browser would answer the challenge with a dialog of its own, over the console's.
  if (error.reason == kNoLogin && request().header("tenace-console") == nullptr) {
    response.with("WWW-Authenticate", "Basic realm=\"Tenace\", charset=\"UTF-8\"");
  }
  reply(std::move(response));
}

bool Call::failed(const Outcome& outcome) {
  if (outcome.failed()) fail({outcome.reason, outcome.text});
  return outcome.failed();
}

Status Call::connect() {
  ConnectRequest applicant{
      .principal = principal, .application = "Tenace REST", .address = exchange_->peer.remote.host};
  applicant.on_ended = [self = shared_from_this()] {
    self->fail({MQRC_CONNECTION_BROKEN, "An administrator stopped the connection."});
  };
  TENACE_ASSIGN(connection_, engine().connect(std::move(applicant)));
  if (receipt) return {};
  exchange_->on_end = [&shared = portal, id = connection_] {
    shared.waiting_gets.erase(id);
    shared.engine().abandon(id);
  };
  return {};
}

Status Call::open_queue(int32_t options, std::string selection, std::function<void(HandleId)> then) {
  TENACE_TRY(connect());
  const Route route = resolve(engine().catalog(), name, "", {Resolving::kLocalOnly});
  if (route.status.ok() && route.last().is_queue(MQQT_MODEL)) {
    return Error{MQRC_Q_TYPE_ERROR, name + " is a model queue, which holds no messages."};
  }
  engine().open(
      connection_,
      {.name = name, .selection = std::move(selection), .options = options | MQOO_FAIL_IF_QUIESCING},
      [self = shared_from_this(), then = std::move(then)](const OpenReply& opened) {
        if (!self->failed(opened.outcome)) then(opened.handle);
      });
  return {};
}

Result<int64_t> Call::number(std::string_view parameter, int64_t if_absent, int64_t least,
                             int64_t most) const {
  const std::string* text = request().parameter(parameter);
  if (text == nullptr) return if_absent;
  const std::optional<int64_t> value = parse_integer(*text);
  if (value && *value >= least && *value <= most) return *value;
  return bad_request(fmt::format("The parameter {} must be a number from {} to {}.", parameter, least, most));
}

Result<Json> Call::json_body() const {
  if (request().media_type() != "application/json") {
    return Error{kWrongMediaType, "This request needs the header Content-Type: application/json."};
  }
  Result<Json> json = Json::parse(request().body);
  if (!json.ok()) return bad_request("The body is not JSON: " + json.error().text);
  if (json->kind() != Json::Kind::kObject) return bad_request("The body must be a JSON object.");
  return json;
}

bool may_see(const Catalog& catalog, const Principal& principal, ObjectType type, std::string_view name) {
  return check_authority(catalog, principal, {type, name, kDisplayRight}).ok() ||
         (type == ObjectType::kQueue &&
          check_authority(catalog, principal, {type, name, kInquireRight}).ok());
}

}  // namespace tenace::web
