#include "cli/support/control_support.h"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>

#include "base/text.h"
#include "cli/support/output.h"
#include "mqi/connection/client.h"
#include "server/access/accounts.h"
#include "server/node/status_socket.h"
#include "server/runtime/instance_lock.h"
#include "server/runtime/lifecycle.h"

namespace tenace {
namespace {

// "65536", "64K", "64M", "64MiB" or "1G".
std::optional<size_t> parse_byte_size(std::string_view text) {
  constexpr int64_t kLargest = int64_t{1} << 42;
  const size_t digits = std::min(text.find_first_not_of("0123456789"), text.size());
  const std::optional<int64_t> number = parse_integer(text.substr(0, digits));
  const std::string unit = to_upper(text.substr(digits));
  int shift = 0;
  for (const std::string prefix : {"", "K", "M", "G"}) {
    if (number && *number <= kLargest >> shift &&
        (unit == prefix || unit == prefix + "B" || unit == prefix + "IB")) {
      return *number << shift;
    }
    shift += 10;
  }
  return std::nullopt;
}

}  // namespace

int report_control_error(const Error& error) {
  const auto report = [&](const std::string& id, int exit_code) {
    print_error(id + ": " + error.text + (error.text.ends_with('.') ? "" : "."));
    return exit_code;
  };
  switch (error.reason) {
    case MQRC_OBJECT_IN_USE:
      return report("AMQ8041E", kExitRunning);
    case MQRC_OBJECT_ALREADY_EXISTS:
      return report("AMQ8110E", kExitAlreadyExists);
    case MQRC_Q_MGR_NAME_ERROR:
      return report("AMQ8118E", kExitUnknownQueueManager);
    case MQRC_Q_MGR_NOT_AVAILABLE:
      return report("AMQ8146E", kExitNotAvailable);
    case MQRC_STANDBY_Q_MGR:
      return report("AMQ8478E", kExitNotAvailable);
    case MQRC_Q_MGR_STOPPING:
      return report("AMQ8149S", kExitStopping);
    case MQRC_NOT_AUTHORIZED:
      return report("AMQ7077E", kExitNotAuthorized);
    case MQRC_STORAGE_NOT_AVAILABLE:
    case MQRC_Q_SPACE_NOT_AVAILABLE:
      return report("AMQ8109E", kExitNoStorage);
    default:
      return report("AMQ8101S", kExitUnexpected);
  }
}

Located locate_queue_manager(const std::string& name) {
  if (const auto named = queue_manager_paths(name); !name.empty() && !named.ok()) {
    print_error("AMQ7048E: " + named.error().text);
    return {std::nullopt, kExitBadName};
  }
  Result<QueueManagerPaths> found = find_queue_manager(name);
  if (!found.ok()) return {std::nullopt, report_control_error(found.error())};
  return {*found};
}

std::string describe_state(const QueueManagerPaths& paths) {
  if (const auto instance = inspect_instance(paths); instance.ok()) {
    return std::string(instance->status());
  }
  if (auto client = Client::connect_for_control(paths.name); client.ok()) {
    if (const auto answer = client->control("state"); answer.ok() && answer->reason == MQRC_NONE) {
      return answer->text;
    }
  }
  const Result<GroupStatus> group = fetch_group_status(paths);
  return group.ok() && group->own().role != MQNHAROLE_ACTIVE ? "Replica" : "Status not available";
}

Result<std::vector<std::string>> ask_running_or_stopped(const std::string& name, const std::string& verb,
                                                        const std::vector<std::string>& words,
                                                        const StoppedQuestion& ask_stopped) {
  Result<Client> client = Client::connect_for_control(name);
  if (client.reason() != MQRC_Q_MGR_NOT_AVAILABLE) {
    TENACE_TRY(client);
    TENACE_ASSIGN(ControlAnswer answer, client->control(verb, words));
    if (answer.reason != MQRC_NONE) return Error{answer.reason, answer.text};
    return std::move(answer.values);
  }
  TENACE_ASSIGN(const QueueManagerPaths paths, find_queue_manager(name));
  std::vector<std::string> values;
  TENACE_TRY(change_stopped_queue_manager(paths, [&](Engine& engine) -> Status {
    Principal owner = owning_account();
    owner.place = "while it was stopped";
    TENACE_ASSIGN(values, ask_stopped(engine, owner));
    return {};
  }));
  return values;
}

std::string queue_manager_title(const std::string& name) { return "Tenace queue manager '" + name + "'"; }

void discard_output(int descriptor) {
  std::fflush(nullptr);
  const int nowhere = open("/dev/null", O_RDWR);
  if (nowhere < 0 || nowhere == descriptor) return;
  dup2(nowhere, descriptor);
  close(nowhere);
}

void silence_all_output() {
  discard_output(STDOUT_FILENO);
  discard_output(STDERR_FILENO);
  std::clearerr(stdout);
}

std::string shell_quoted(const std::string& text) {
  std::string quoted = "'";
  for (const char c : printable(text)) quoted += c == '\'' ? "'\\''" : std::string(1, c);
  return quoted + "'";
}

BodyCacheOption::BodyCacheOption(Arguments& arguments) : arguments_(arguments) {
  arguments.option("--body-cache", "SIZE", text_, "Memory for message bodies, such as 256M or 2G");
}

std::optional<int> BodyCacheOption::apply_to(ServeOptions& options) const {
  if (!text_) return std::nullopt;
  options.body_cache_bytes = parse_byte_size(*text_);
  if (options.body_cache_bytes) return std::nullopt;
  return arguments_.reject("--body-cache: '" + *text_ + "' is not a size such as 65536, 512K, 256M or 2G");
}

Result<std::string> request_stop(const std::string& name, std::vector<std::string> args) {
  TENACE_ASSIGN(Client client, Client::connect_for_control(name));
  TENACE_ASSIGN(const ControlAnswer answer, client.control("stop", std::move(args)));
  if (answer.reason != MQRC_NONE) return Error{answer.reason, answer.text};
  return answer.text;
}

int serve_and_report(const QueueManagerPaths& paths, const ServeOptions& options) {
  const Status status = serve_queue_manager(paths, options);
  if (status.ok()) return 0;
  if (status.reason() == MQRC_OBJECT_IN_USE) {
    const auto holder = inspect_instance(paths);
    if (holder.ok() && is_active(holder->state) && holder->state > RunState::kRunning) {
      return report_control_error(
          {MQRC_Q_MGR_STOPPING, "Queue manager " + paths.name + " is still stopping"});
    }
  }
  return report_control_error(status.error());
}

}  // namespace tenace
