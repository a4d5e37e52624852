#include "web/routes.h"

#include <algorithm>

#include "web/assets.h"
#include "web/handlers.h"
#include "web/limits.h"

namespace tenace::web {
namespace {

constexpr char kConsolePolicy[] =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'";

Status send_asset(const CallPtr& call) {
  constexpr std::pair<std::string_view, std::string_view> kTypes[] = {
      {".html", "text/html;charset=utf-8"},
      {".css", "text/css;charset=utf-8"},
      {".js", "text/javascript;charset=utf-8"},
      {".svg", "image/svg+xml"},
      {".json", kJsonType}};
  const std::string& last = call->request().path.back();
  const std::string name = last.empty() ? "index.html" : last;
  const auto asset = std::ranges::find(embedded_assets(), name, &Asset::name);
  if (asset == embedded_assets().end()) return Error{kNoSuchResource, "The console has no such file."};
  const auto* type =
      std::ranges::find_if(kTypes, [&](const auto& each) { return name.ends_with(each.first); });
  TENACE_CHECK(type != std::end(kTypes));
  call->reply(content_response(type->second, std::string(asset->content))
                  .with("Content-Security-Policy", kConsolePolicy));
  return {};
}

Status lead_to_console(const CallPtr& call) {
  call->reply({.status = 302, .headers = {{"Location", "/"}}});
  return {};
}

// That the engine's thread answers at all is the proof.
Status report_health(const CallPtr& call) {
  call->reply(content_response(kTextType, "ok\n"));
  return {};
}

enum class Entry : uint8_t {
  kAlways,  // For anyone, and even while the queue manager starts or stops.
  kAnyone,
  kLogin,
};

// In a pattern, {v} is a version of IBM's API, {qmgr} is the queue manager, {name} and {token} are one
// segment each, and {name...} is one or more.
struct WebRoute {
  std::string_view method;
  std::string_view pattern;
  Handler handler;
  size_t body_limit = 0;
  Entry entry = Entry::kLogin;
};

constexpr WebRoute kRoutes[] = {
    {"POST", "ibmmq/rest/{v}/messaging/qmgr/{qmgr}/queue/{name}/message", put_message, kMaxMessageBodyBytes},
    {"DELETE", "ibmmq/rest/{v}/messaging/qmgr/{qmgr}/queue/{name}/message", get_message},
    {"GET", "ibmmq/rest/{v}/messaging/qmgr/{qmgr}/queue/{name}/message", browse_message},
    {"GET", "ibmmq/rest/{v}/messaging/qmgr/{qmgr}/queue/{name}/messagelist", list_messages},
    {"POST", "ibmmq/rest/{v}/messaging/qmgr/{qmgr}/topic/{name...}/message", publish_message,
     kMaxMessageBodyBytes},
    {"POST", "ibmmq/rest/{v}/login", log_in, kMaxLoginBodyBytes, Entry::kAnyone},
    {"GET", "ibmmq/rest/{v}/login", show_login},
    {"DELETE", "ibmmq/rest/{v}/login", log_out},
    {"POST", "ibmmq/rest/{v}/admin/action/qmgr/{qmgr}/mqsc", run_command, kMaxCommandBodyBytes},
    {"GET", "ibmmq/rest/{v}/admin/installation", show_installation},
    {"GET", "ibmmq/rest/{v}/admin/qmgr", show_queue_manager},
    {"GET", "ibmmq/rest/{v}/admin/qmgr/{qmgr}", show_queue_manager},
    {"GET", "ibmmq/rest/v1/admin/qmgr/{qmgr}/queue", show_queues},
    {"POST", "ibmmq/rest/v1/admin/qmgr/{qmgr}/queue", define_queue, kMaxCommandBodyBytes},
    {"GET", "ibmmq/rest/v1/admin/qmgr/{qmgr}/queue/{name}", show_queues},
    {"PATCH", "ibmmq/rest/v1/admin/qmgr/{qmgr}/queue/{name}", alter_queue, kMaxCommandBodyBytes},
    {"DELETE", "ibmmq/rest/v1/admin/qmgr/{qmgr}/queue/{name}", delete_queue},
    {"GET", "ibmmq/rest/v1/admin/qmgr/{qmgr}/channel", show_channels},
    {"GET", "ibmmq/rest/v1/admin/qmgr/{qmgr}/channel/{name}", show_channels},
    {"GET", "ibmmq/rest/v1/admin/qmgr/{qmgr}/subscription", show_subscriptions},
    {"GET", "ibmmq/rest/v1/admin/qmgr/{qmgr}/subscription/{name...}", show_subscriptions},

    {"GET", "tenace/v1/explain/{name...}", explain_route},
    {"GET", "tenace/v1/audit", audit_definitions},
    {"GET", "tenace/v1/session", show_session},
    {"GET", "tenace/v1/kinds", show_kinds},
    {"POST", "tenace/v1/commands", run_commands, kMaxCommandBodyBytes},
    {"POST", "tenace/v1/forecast", forecast_commands, kMaxCommandBodyBytes},
    {"GET", "tenace/v1/queues", survey_queues},
    {"GET", "tenace/v1/queues/{name}", show_queue},
    {"GET", "tenace/v1/queues/{name}/trend", show_trend},
    {"POST", "tenace/v1/queues/{name}/jobs", start_job, kMaxCommandBodyBytes},
    {"POST", "tenace/v1/queues/{name}/messages", put_from_console, kMaxMessageBodyBytes},
    {"GET", "tenace/v1/queues/{name}/messages", inspect_queue},
    {"GET", "tenace/v1/queues/{name}/messages/{token}", inspect_message},
    {"GET", "tenace/v1/queues/{name}/messages/{token}/data", download_data},
    {"GET", "tenace/v1/queues/{name}/messages/{token}/whole", download_message},
    {"POST", "tenace/v1/queues/{name}/messages/{token}/retry", retry_dead_letter},
    {"GET", "tenace/v1/jobs/{token}", show_job},
    {"DELETE", "tenace/v1/jobs/{token}", cancel_job},
    {"GET", "tenace/v1/topics", survey_topics},
    {"GET", "tenace/v1/topics/{name}", show_topic},
    {"POST", "tenace/v1/topics/{name}/messages", publish_from_console, kMaxMessageBodyBytes},
    {"GET", "tenace/v1/subscriptions", survey_subscriptions},
    {"GET", "tenace/v1/subscriptions/{name}", show_subscription},
    {"GET", "tenace/v1/channels", survey_channels},
    {"GET", "tenace/v1/channels/{name}", show_channel},
    {"GET", "tenace/v1/connections", survey_connections},
    {"GET", "tenace/v1/transactions", survey_transactions},
    {"POST", "tenace/v1/transactions/{token}", resolve_transaction},
    {"GET", "tenace/v1/group", survey_group},
    {"GET", "tenace/v1/clusters", survey_clusters},
    {"GET", "tenace/v1/trend", show_trend},
    {"GET", "tenace/v1/history", show_history},
    {"GET", "tenace/v1/log", show_log},

    {"GET", "metrics", show_metrics},
    {"GET", "healthz", report_health, 0, Entry::kAlways},
    {"GET", "readyz", report_health, 0, Entry::kAnyone},
    {"GET", "openapi.json", send_asset, 0, Entry::kAlways},
    {"GET", "", send_asset, 0, Entry::kAlways},
    {"GET", "console/{name}", send_asset, 0, Entry::kAlways},
    {"GET", "ibmmq/console", lead_to_console, 0, Entry::kAlways},
    {"GET", "ibmmq/console/{name...}", lead_to_console, 0, Entry::kAlways},
};

struct Captures {
  int version = 0;
  std::optional<std::string> queue_manager;
  std::string name, token;
};

std::optional<Captures> match_pattern(std::string_view pattern, const std::vector<std::string>& path) {
  const std::vector<std::string_view> parts = split(pattern, '/');
  const bool stretches = pattern.find("...") != std::string_view::npos;
  if (stretches ? path.size() < parts.size() : path.size() != parts.size()) return std::nullopt;
  Captures captures;
  auto segment = path.begin();
  for (const std::string_view part : parts) {
    const std::string& text = *segment++;
    if (part == "{v}" && (text == "v1" || text == "v2" || text == "v3")) {
      captures.version = text[1] - '0';
    } else if (part == "{qmgr}") {
      captures.queue_manager = text;
    } else if (part == "{token}") {
      captures.token = text;
    } else if (part == "{name}") {
      captures.name = text;
    } else if (part == "{name...}") {
      captures.name = text;
      for (size_t more = path.size() - parts.size(); more > 0; --more) captures.name += "/" + *segment++;
    } else if (part != text || part.starts_with('{')) {
      return std::nullopt;
    }
  }
  return captures;
}

// A page of another site can make a browser send its cookie or password, but cannot add a header.
Status check_csrf_header(const HttpRequest& request) {
  const bool only_reads = request.method == "GET" || request.method == "HEAD";
  if (only_reads || request.header("ibm-mq-rest-csrf-token") != nullptr) return {};
  return Error{kNoCsrfHeader, "A request that changes something needs the header ibm-mq-rest-csrf-token."};
}

Status check_may_enter(const Call& call, const Captures& captures) {
  TENACE_TRY(check_csrf_header(call.request()));
  const std::string& own_name = call.engine().catalog().name();
  TENACE_TRY(call.engine().authorize(call.principal, ObjectType::kQueueManager, own_name, kConnectRight));
  if (captures.queue_manager.value_or(own_name) == own_name) return {};
  return Error{MQRC_Q_MGR_NAME_ERROR,
               "This is queue manager " + own_name + ", not '" + *captures.queue_manager + "'."};
}

Error not_ready() { return {MQRC_Q_MGR_NOT_AVAILABLE, "The queue manager is starting or stopping."}; }

bool is_own(const WebRoute& route) { return route.pattern.starts_with("tenace/"); }

Status handle_once(const CallPtr& call, const WebRoute& route) {
  const bool acts = is_own(route) && route.method == "POST" && route.handler != forecast_commands;
  if (acts && call->request().header(kActionKeyHeader) != nullptr) {
    TENACE_ASSIGN(call->receipt, call->portal.receipts.begin(call->principal.user, call->shared_exchange()));
    if (!call->receipt) return {};
  }
  return route.handler(call);
}

// A browser takes the names . and .. out of a path, even when they are encoded. So - stands for the name that
// the parameter `object` gives.
std::string name_in(HttpRequest& request, const WebRoute& route, const std::string& captured) {
  if (!is_own(route) || captured != "-" || request.parameter("object") == nullptr) return captured;
  std::string name = *request.parameter("object");
  std::erase_if(request.query, [](const auto& field) { return field.first == "object"; });
  return name;
}

void run_handler(const CallPtr& call, const WebRoute& route) {
  // Some clients send a body with every request.
  call->exchange().read_body(std::max(route.body_limit, kMaxLoginBodyBytes), [call, &route] {
    if (is_own(route) && !call->portal.ready) return call->fail(not_ready());
    if (const Status status = handle_once(call, route); !status.ok()) call->fail(status.error());
  });
}

void follow(const CallPtr& call, const WebRoute& route, const Captures& captures) {
  call->version = captures.version;
  call->name = name_in(call->request(), route, captures.name);
  call->token = captures.token;
  if (route.entry != Entry::kAlways && !call->portal.ready) {
    return call->fail(not_ready());
  }
  if (route.entry != Entry::kLogin) return run_handler(call, route);
  call->portal.logins.identify(call->request(), call->exchange().peer,
                               [call, &route, captures](const Result<Principal>& who) {
                                 if (!who.ok()) return call->fail(who.error());
                                 call->principal = *who;
                                 call->principal.origin = MQEVO_REST;
                                 call->principal.place = call->exchange().peer.remote.host;
                                 const Status allowed = check_may_enter(*call, captures);
                                 allowed.ok() ? run_handler(call, route) : call->fail(allowed.error());
                               });
}

}  // namespace

void dispatch(Portal& portal, const std::shared_ptr<Exchange>& exchange) {
  const auto call = std::make_shared<Call>(portal, exchange);
  const HttpRequest& request = exchange->request;
  std::vector<std::string> path = request.path;
  if (path.size() > 1 && path.back().empty()) path.pop_back();
  const std::string method = request.method == "HEAD" ? "GET" : request.method;
  std::string methods;
  for (const WebRoute& route : kRoutes) {
    const std::optional<Captures> captures = match_pattern(route.pattern, path);
    if (!captures) continue;
    if (route.method == method) return follow(call, route, *captures);
    methods.append(methods.empty() ? "" : ", ").append(route.method);
  }
  if (methods.empty())
    return call->fail(
        {kNoSuchResource, "There is nothing at this address. /openapi.json lists what there is."});
  call->reply(failure_response({kWrongMethod, "This address takes " + methods + "."}).with("Allow", methods));
}

}  // namespace tenace::web
