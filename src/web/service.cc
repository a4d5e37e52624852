#include "web/service.h"

#include "net/acceptor.h"
#include "net/key_loader.h"
#include "net/tls_stream.h"
#include "server/parts.h"
#include "web/metrics.h"
#include "web/routes.h"

namespace tenace::web {
namespace {

std::string url_of(const Endpoint& address, bool tls) {
  const std::string host =
      address.host.find(':') == std::string::npos ? address.host : "[" + address.host + "]";
  return (tls ? "https://" : "http://") + host + ":" + std::to_string(address.port) + "/";
}

// The two addresses, and their TLS.
class WebPorts {
 public:
  using Handler = std::function<void(const std::shared_ptr<Exchange>&)>;

  WebPorts(EventLoop& loop, Executor& executor, const Clock& clock, WebOptions options, Handler handler,
           Handler metrics)
      : loop_(loop),
        options_(std::move(options)),
        handler_(std::move(handler)),
        metrics_(std::move(metrics)),
        keys_(executor),
        server_(loop, clock, [this](const auto& exchange) { serve(exchange); }),
        metrics_server_(loop, clock, [this](const auto& exchange) { serve_open_metrics(exchange); }) {}

  Status open() {
    if (!options_.keys.empty()) TENACE_TRY(adopt_keys(KeyRepository().load(options_.keys, "")));
    if (options_.address) {
      TENACE_TRY(listen(*options_.address, "--http",
                        [this](std::unique_ptr<Stream> stream) { accept(std::move(stream)); }));
    }
    if (!options_.open_metrics) return {};
    return listen(*options_.open_metrics, "--metrics",
                  [this](std::unique_ptr<Stream> stream) { metrics_server_.add(std::move(stream)); });
  }

  void close() {
    acceptors_.clear();
    server_.close_all();
    metrics_server_.close_all();
  }

  const WebOptions& options() const { return options_; }
  HttpServer& server() { return server_; }
  bool idle() const { return server_.connection_count() == 0; }

 private:
  Status listen(Endpoint& address, const std::string& flag,
                std::function<void(std::unique_ptr<Stream>)> take) {
    auto acceptor =
        listen_tcp(loop_, address, 0, {std::move(take), [](const Error&) { return std::string(); }});
    if (!acceptor.ok()) {
      return Error{MQRC_UNEXPECTED_ERROR, "The web server cannot start: " + acceptor.error().text +
                                              ". Choose another address with " + flag + "."};
    }
    address.port = (*acceptor)->port();
    acceptors_.push_back(std::move(*acceptor));
    return {};
  }

  Status adopt_keys(const Result<TlsContext>& loaded) {
    if (loaded.ok() && has_own_certificate(*loaded)) {
      tls_ = *loaded;
      return {};
    }
    return Error{MQRC_UNEXPECTED_ERROR,
                 "HTTPS cannot start: " +
                     (loaded.ok() ? options_.keys + " holds no private key" : loaded.error().text) + "."};
  }

  void accept(std::unique_ptr<Stream> stream) {
    if (options_.keys.empty()) return server_.add(std::move(stream));
    server_.add(
        answer_with_optional_tls(std::move(stream), [this](std::string_view, const SessionMade& made) {
          keys_.load({options_.keys}, [this, made](const Result<TlsContext>& loaded) {
            // A renewed certificate counts at once. While its files are half written, the old one serves.
            (void)adopt_keys(loaded);
            made(TlsSession::answer(tls_, false));
          });
        }));
  }

  void serve(const std::shared_ptr<Exchange>& exchange) {
    const Peer& peer = exchange->peer;
    if (!peer.tls && !(options_.keys.empty() && (peer.loopback || options_.behind_proxy))) {
      return exchange->respond(failure_response(bad_request("This address takes HTTPS only.")));
    }
    handler_(exchange);
  }

  void serve_open_metrics(const std::shared_ptr<Exchange>& exchange) const {
    if (exchange->request.method != "GET" || exchange->request.path != std::vector<std::string>{"metrics"}) {
      return exchange->respond(failure_response({kNoSuchResource, "This address has only GET /metrics."}));
    }
    metrics_(exchange);
  }

  EventLoop& loop_;
  WebOptions options_;
  const Handler handler_;
  const Handler metrics_;
  KeyLoader keys_;
  TlsContext tls_;
  HttpServer server_, metrics_server_;
  std::vector<std::unique_ptr<Acceptor>> acceptors_;
};

class WebService final : public Service {
 public:
  WebService(const Backend& backend, Logins logins, Random& random, EventLoop& loop,
             const WebOptions& options)
      : logger_(backend.manager.logger),
        ports_(std::make_unique<WebPorts>(
            loop, backend.executor, backend.manager.clock, options,
            [this](const auto& exchange) { dispatch(portal_, exchange); },
            [this](const auto& exchange) { respond_with_metrics(portal_, {.owner = true}, exchange); })),
        portal_{backend,
                ports_->server(),
                !options.keys.empty() || options.behind_proxy,
                std::move(logins),
                Receipts(random),
                Jobs(backend.manager, random),
                Trends(backend.manager)} {}
  // Connections use the portal as they end.
  ~WebService() override { ports_.reset(); }

  Status start() override { return ports_->open(); }

  void ready() override {
    portal_.ready = true;
    const WebOptions& options = ports_->options();
    if (options.address) portal_.trends.start();
    if (options.address) logger_.info("TEN8001", "Started web server at " + options.url());
    if (options.open_metrics) {
      logger_.info("TEN8002", "Metrics need no login at " + url_of(*options.open_metrics, false) + "metrics");
    }
  }

  void quiesce() override {
    portal_.ready = false;
    portal_.jobs.cancel_all();
    portal_.trends.stop();
  }

  void stop() override {
    quiesce();
    for (const auto& [connection, handle] : portal_.waiting_gets)
      portal_.engine().cancel_get(connection, handle);
    ports_->close();
  }

  bool stopped() const override { return ports_->idle() && portal_.receipts.idle() && portal_.jobs.idle(); }

 private:
  Logger& logger_;
  std::unique_ptr<WebPorts> ports_;
  Portal portal_;
};

class ReplicaWebService final : public Service {
 public:
  ReplicaWebService(EventLoop& loop, Executor& executor, const std::string& queue_manager,
                    const GroupControl& group, const WebOptions& options)
      : ports_(loop, executor, system_clock(), options, answer,
               [queue_manager, &group](const auto& exchange) {
                 exchange->respond(replica_metrics_response(queue_manager, group));
               }) {}

  Status start() override { return ports_.open(); }

 private:
  static void answer(const std::shared_ptr<Exchange>& exchange) {
    exchange->respond(exchange->request.path == std::vector<std::string>{"healthz"}
                          ? content_response("text/plain", "ok\n")
                          : failure_response({MQRC_Q_MGR_NOT_AVAILABLE,
                                              "This instance is a replica. Use the active one."}));
  }

  WebPorts ports_;
};

}  // namespace

Status WebOptions::check() const {
  if (!address && (!keys.empty() || behind_proxy))
    return bad_request("--http-keys and --http-behind-proxy need --http");
  if (!address || is_loopback_host(address->host) || !keys.empty() || behind_proxy) return {};
  return bad_request(
      "plain HTTP is for loopback only. For " + address->host +
      ", give TLS a certificate with --http-keys, or say that a proxy provides TLS with --http-behind-proxy");
}

std::string WebOptions::url() const { return address ? url_of(*address, !keys.empty()) : ""; }

Result<Endpoint> parse_http_address(std::string_view text) {
  const size_t colon = text.rfind(':');
  std::string_view host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  const int64_t port =
      colon == std::string_view::npos ? -1 : parse_integer(text.substr(colon + 1)).value_or(-1);
  if (host.empty() || port < 0 || port > UINT16_MAX) {
    return bad_request("'" + std::string(text) + "' is not ADDRESS:PORT, such as 127.0.0.1:9443");
  }
  return Endpoint{std::string(host), static_cast<uint16_t>(port)};
}

std::unique_ptr<Service> make_web_service(Parts& parts, const WebOptions& options) {
  const Foundation& base = parts.foundation();
  const Backend backend{parts.manager(),  parts.verbs(),       base.store,         base.loop,
                        parts.executor(), base.start_services, base.paths.errors()};
  return std::make_unique<WebService>(backend,
                                      Logins(base.engine, parts.passwords(), base.clock, base.random),
                                      base.random, base.loop, options);
}

std::unique_ptr<Service> make_replica_web_service(EventLoop& loop, Executor& executor,
                                                  const std::string& queue_manager, const GroupControl& group,
                                                  const WebOptions& options) {
  return std::make_unique<ReplicaWebService>(loop, executor, queue_manager, group, options);
}

}  // namespace tenace::web
