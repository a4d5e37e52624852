#include "cli/private/private_manager.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>

#include <climits>
#include <fmt/core.h>

#include "auth/entry.h"
#include "base/clock.h"
#include "base/environment.h"
#include "base/random.h"
#include "base/text.h"
#include "cli/life_cycle/detached_start.h"
#include "cli/support/control_support.h"
#include "engine/engine.h"
#include "server/runtime/developer.h"
#include "server/runtime/lifecycle.h"
#include "server/runtime/plain_files.h"
#include "web/service.h"

namespace tenace {
namespace {

constexpr char kPrivateHost[] = "127.0.0.1";
constexpr size_t kPrivatePasswordBytes = 12;
constexpr size_t kSecretChannelBytes = 8;  // As many as a channel's name has room for.
constexpr size_t kMostLoggedErrors = 10;
constexpr size_t kMaxPrivateFileBytes = size_t{64} << 20;

// It holds the flags for the next start, a line each.
std::string flags_file(const QueueManagerPaths& paths) { return paths.folder + "/private-flags"; }

// The tests' own queues have any name. MQCONN sends no password, so the name of its channel is the secret.
std::string private_objects(const std::string& port, const std::string& secret_channel) {
  return fmt::format(
      "DEFINE CHANNEL('{2}') CHLTYPE(SVRCONN) MCAUSER('app')\n"
      "SET CHLAUTH('{2}') TYPE(ADDRESSMAP) ADDRESS('{0}') USERSRC(CHANNEL)\n"
      "SET AUTHREC PROFILE('**') OBJTYPE(QUEUE) PRINCIPAL('app') AUTHADD(ALLMQI)\n"
      "SET AUTHREC PROFILE('DEV.**') OBJTYPE(QUEUE) PRINCIPAL('app') AUTHADD(ALLMQI)\n"
      "SET AUTHREC PROFILE('**') OBJTYPE(TOPIC) PRINCIPAL('app') AUTHADD(PUB,SUB,RESUME)\n"
      "SET AUTHREC PROFILE('DEV.**') OBJTYPE(TOPIC) PRINCIPAL('app') AUTHADD(RESUME)\n"
      "DEFINE LISTENER(RUN.LISTENER) TRPTYPE(TCP) IPADDR('{0}') PORT({1}) CONTROL(QMGR)\n"
      "START LISTENER(RUN.LISTENER)\n",
      kPrivateHost, port, secret_channel);
}

DeveloperSettings private_settings() {
  DeveloperSettings settings = developer_settings_from_environment();
  const auto make_up = [](std::string& password) {
    if (password.empty()) password = to_hex(system_random().bytes(kPrivatePasswordBytes));
  };
  if (!settings.is_open) make_up(settings.app_password);
  make_up(settings.admin_password);
  settings.hash_cost = HashCost::kLeast;
  return settings;
}

std::string in_front_of(const char* variable, const std::string& folder) {
  const std::string rest = environment(variable);
  return rest.empty() ? folder : folder + ":" + rest;
}

Status create_and_serve(const QueueManagerPaths& paths, const std::string& http, ServeOptions options) {
  TENACE_TRY(create_queue_manager(paths, {default_objects(paths.name, system_clock().wall_ms())}));
  TENACE_TRY(set_default_queue_manager(paths.name));
  TENACE_TRY(replace_plain_file(flags_file(paths),
                                "--http\n" + http + (options.allow_services ? "\n--allow-services" : ""),
                                Sync::kNo));
  web::WebOptions web;
  TENACE_ASSIGN(web.address, web::parse_http_address(http));
  options.more_services.emplace_back([web](Parts& parts) { return web::make_web_service(parts, web); });
  return serve_queue_manager(paths, options);
}

}  // namespace

Result<PrivateManager::Port> PrivateManager::Port::reserve() {
  TENACE_ASSIGN(const std::vector<SocketAddress> addresses, resolve_endpoint({kPrivateHost, 0}));
  SocketHandle socket = open_socket(addresses.front());
  set_socket_option(socket, SOL_SOCKET, SO_REUSEADDR, 1);
  if (bind(socket.get(), addresses.front().get(), addresses.front().length) != 0)
    return socket_error(MQRC_RESOURCE_PROBLEM, "Cannot find a free port on 127.0.0.1", errno);
  std::string number = std::to_string(own_endpoint(socket).port);
  return Port{std::move(socket), std::move(number)};
}

Result<PrivateManager> PrivateManager::start(PrivateHome& home, const std::string& name,
                                             const std::vector<StartScript>& scripts, bool allow_services) {
  PrivateManager manager;
  TENACE_ASSIGN(manager.paths_, queue_manager_paths(name));
  TENACE_ASSIGN(manager.port_, Port::reserve());
  TENACE_ASSIGN(manager.http_port_, Port::reserve());
  const std::string& port = manager.port_.number;
  const std::string http = std::string(kPrivateHost) + ":" + manager.http_port_.number;
  const DeveloperSettings settings = private_settings();
  const std::string secret_channel = "RUN." + to_upper(to_hex(system_random().bytes(kSecretChannelBytes)));

  const std::string address = fmt::format("{}({})", kPrivateHost, port);
  manager.variables_ = {
      {"TENACE_HOME", home_folder()},
      {"TENACE_QMGR", name},
      {"TENACE_HOST", kPrivateHost},
      {"TENACE_PORT", port},
      {"TENACE_CHANNEL", kDeveloperAppChannel},
      {"TENACE_USER", "app"},
      {"TENACE_PASSWORD", settings.app_password},
      {"TENACE_ADMIN_PASSWORD", settings.admin_password},
      {"TENACE_URL", "http://" + http},
      {"MQSERVER", fmt::format("{}/TCP/{}", secret_channel, address)},
      // Spring Boot reads these as its ibm.mq properties.
      {"IBM_MQ_QUEUEMANAGER", name},
      {"IBM_MQ_CONNNAME", address},
      {"IBM_MQ_CHANNEL", kDeveloperAppChannel},
      {"IBM_MQ_USER", settings.app_password.empty() ? "" : "app"},
      {"IBM_MQ_PASSWORD", settings.app_password},
      {"PATH", in_front_of("PATH", installation_folder() + "/bin")},
      {"LD_LIBRARY_PATH", in_front_of("LD_LIBRARY_PATH", installation_folder() + "/lib64")},
  };

  // The child writes a line end when it serves, or else why it does not.
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return path_error("create", "a pipe");
  const SocketHandle news(ends[0]);
  SocketHandle reporter(ends[1]);
  const pid_t parent = getpid(), child = fork();
  if (child < 0) return path_error("start", "a process");
  if (child == 0) {
    home.let_go();
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGKILL);  // Until it has its lock, the janitor does not know of it.
    if (getppid() != parent) _exit(0);
    dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
    silence_all_output();
    const auto report = [&](const std::string& text) {
      (void)!write(reporter.get(), text.data(), std::min<size_t>(text.size(), PIPE_BUF));
      reporter = SocketHandle();
    };
    ServeOptions options{.detached = true, .on_ready = [&](const auto&) { report("\n"); }};
    options.allow_services = allow_services;
    manager.set_variables();
    options.after_start = [&](const StartingManager& starting) -> Status {
      TENACE_TRY(set_up_developer_objects(starting, settings));
      TENACE_TRY(apply_scripts(starting, {{"", private_objects(port, secret_channel)}}));
      return apply_scripts(starting, scripts);
    };
    const Status status = create_and_serve(manager.paths_, http, options);
    if (!status.ok()) report(status.error().text);
    _exit(0);
  }
  reporter = SocketHandle();
  std::string told(PIPE_BUF, '\0');
  told.resize(std::max<ssize_t>(read(news.get(), told.data(), told.size()), 0));
  if (told != "\n")
    return Error{MQRC_Q_MGR_NOT_AVAILABLE, told.empty() ? "The queue manager ended as it started." : told};

  return manager;
}

void PrivateManager::set_variables() const {
  for (const auto& [name, value] : variables_) setenv(name.c_str(), value.c_str(), 1);
}

std::vector<std::string> PrivateManager::logged_errors() const {
  const Result<std::string> log = read_plain_file(paths_.error_log(), kMaxPrivateFileBytes);
  std::vector<std::string> errors;
  for (const std::string_view line : split(log.ok() ? *log : std::string_view(), '\n')) {
    // "TIME AMQ1234E: text"
    const std::string_view entry = line.substr(line.find(' ') + 1);
    if (entry.substr(0, entry.find(' ')).ends_with("E:")) errors.emplace_back(entry);
  }
  if (errors.size() > kMostLoggedErrors) errors.erase(errors.begin(), errors.end() - kMostLoggedErrors);
  return errors;
}

Result<QueueManagerPaths> find_private_manager() {
  Result<QueueManagerPaths> paths = find_queue_manager(environment("TENACE_QMGR"));
  if (paths.ok() && access(flags_file(*paths).c_str(), F_OK) == 0) return paths;
  return Error{MQRC_Q_MGR_NAME_ERROR,
               "This works only under 'tenace run'. For another queue manager, use endmqm and strmqm."};
}

SocketHandle await_turn_to_end(const QueueManagerPaths& paths) {
  SocketHandle file(open(flags_file(paths).c_str(), O_RDONLY | O_CLOEXEC));
  flock(file.get(), LOCK_EX);
  return file;
}

Status start_private_manager_again(const QueueManagerPaths& paths) {
  TENACE_ASSIGN(const std::string text, read_plain_file(flags_file(paths), kMaxPrivateFileBytes));
  const std::vector<std::string_view> flags = split(text, '\n');
  setenv(kPrivateRunVariable, home_folder().c_str(), 1);  // For its services.
  if (start_detached(paths, {flags.begin(), flags.end()}, "/dev/null") == 0) return {};
  return Error{MQRC_Q_MGR_NOT_AVAILABLE, "The queue manager did not start again."};
}

}  // namespace tenace
