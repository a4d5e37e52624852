#include "auth/authority.h"
#include "web/handlers.h"

namespace tenace::web {
namespace {

// An empty value removes the cookie.
HttpResponse cookie_response(const Call& call, const std::string& value) {
  return {
      .status = 204,
      .headers = {{"Set-Cookie",
                   Logins::cookie_name(call.request()) + "=" + value + "; Path=/; HttpOnly; SameSite=Strict" +
                       (call.portal.encrypted ? "; Secure" : "") + (value.empty() ? "; Max-Age=0" : "")}}};
}

}  // namespace

Status log_in(const CallPtr& call) {
  TENACE_ASSIGN(const Json body, call->json_body());
  if (body["username"].kind() != Json::Kind::kText || body["password"].kind() != Json::Kind::kText) {
    return bad_request(R"(The body must be {"username": "...", "password": "..."}.)");
  }
  call->portal.logins.check_password(
      body["username"].text(), body["password"].text(), call->exchange().peer,
      [call](const Result<Principal>& who) {
        who.ok() ? call->reply(cookie_response(*call, call->portal.logins.begin(*who)))
                 : call->fail(who.error());
      });
  return {};
}

Status show_login(const CallPtr& call) {
  Json roles = Json::array();
  // IBM's roles are only reported. What a user may do is up to the authority records.
  if (is_administrator(call->engine().catalog(), call->principal)) roles.push("MQWebAdmin");
  roles.push("MQWebUser");
  const Json user = Json::object({{"name", call->principal.user}, {"role", std::move(roles)}});
  call->reply(json_response(Json::object({{"user", Json::array().push(user)}})));
  return {};
}

Status log_out(const CallPtr& call) {
  call->portal.logins.end(call->request().cookie(Logins::cookie_name(call->request())).value_or(""));
  call->reply(cookie_response(*call, ""));
  return {};
}

}  // namespace tenace::web
