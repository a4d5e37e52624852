#include "cli/life_cycle/service_options.h"

#include "server/node/node.h"
#include "web/service.h"

namespace tenace {

ServiceOptions::ServiceOptions(Arguments& arguments, std::string http)
    : arguments_(arguments), http_(std::move(http)) {
  arguments.option("--http", "ADDRESS:PORT", http_,
                   "Serve REST, metrics and the console there, or 'off' (default " + http_ + ")");
  arguments.option("--http-keys", "PATH", keys_,
                   "Use HTTPS, with the PEM key and certificates in this file or folder");
  arguments.flag("--http-behind-proxy", behind_proxy_,
                 "Allow plain HTTP beyond loopback: a proxy provides TLS");
  arguments.option("--metrics", "ADDRESS:PORT", metrics_,
                   "Serve /metrics there too, in plain HTTP and with no login");
  arguments.option("--log-format", "FORMAT", log_format_, "text (default) or json").one_of({"text", "json"});
}

std::optional<int> ServiceOptions::apply_to(ServeOptions& options) {
  const Status status = apply(options);
  return status.ok() ? std::nullopt : std::optional(arguments_.reject(status.error().text));
}

Status ServiceOptions::apply(ServeOptions& options) {
  options.json_log = log_format_ == "json";
  web::WebOptions web{.keys = keys_, .behind_proxy = behind_proxy_};
  if (http_ != "off") {
    TENACE_ASSIGN(web.address, web::parse_http_address(http_));
  }
  if (!metrics_.empty()) {
    TENACE_ASSIGN(web.open_metrics, web::parse_http_address(metrics_));
  }
  TENACE_TRY(web.check());
  console_url_ = web.url();
  if (web.address || web.open_metrics) {
    options.more_services.emplace_back([web](Parts& parts) { return web::make_web_service(parts, web); });
    options.while_replica = [web](Node& node) {
      return web::make_replica_web_service(node.loop(), node.executor(), node.paths().name, *node.group(),
                                           web);
    };
  }
  return {};
}

}  // namespace tenace
