// In IBM MQ, listeners, channels and the command server are processes that these commands run or stop. In
// Tenace they are parts of the queue manager, so the commands speak MQSC to it.
#include <cstdio>

#include <fmt/core.h>

#include "base/home.h"
#include "base/text.h"
#include "cli/administration/mqsc_link.h"
#include "cli/commands.h"
#include "cli/support/stop_signal.h"

namespace tenace {
namespace {

constexpr int kHelperFailed = 20;
constexpr int64_t kHelperPollMs = 200;

// A command that the queue manager refuses fails with its reason, and with what runmqsc would print.
Result<std::string> ask_mqsc(MqscLink& link, const std::string& command) {
  const Result<admin::MqscAnswer> answer = link.run(command);
  if (!answer.ok()) return Error{answer.reason(), describe_link_error(answer.error())};
  if (answer->reason != MQRC_NONE) return Error{answer->reason, std::string(trim(answer->output))};
  return answer->output;
}

Result<MqscLink> link_to(const std::string& queue_manager) {
  Result<MqscLink> link = MqscLink::connect({queue_manager});
  if (!link.ok()) return Error{link.reason(), describe_link_error(link.error())};
  return link;
}

int helper_exit(const Status& status) {
  if (!status.ok()) print_error(status.error().text);
  return status.ok() ? 0 : kHelperFailed;
}

bool has_gone(Reason reason) { return reason == MQRC_CONNECTION_BROKEN || reason == MQRC_Q_MGR_STOPPING; }

Status run_listener(const std::string& queue_manager, int64_t port, const std::string& attributes) {
  Result<MqscLink> link = link_to(queue_manager);
  // Scripts start the listener first.
  while (link.reason() == MQRC_Q_MGR_NOT_AVAILABLE) {
    if (!pause_unless_stopped(kHelperPollMs)) return {};
    link = link_to(queue_manager);
  }
  TENACE_TRY(link);
  const std::string name = fmt::format("(RUNMQLSR.{})", port);
  TENACE_TRY(ask_mqsc(*link, fmt::format("DEFINE LISTENER{} TRPTYPE(TCP) PORT({}) {} CONTROL(MANUAL) REPLACE",
                                         name, port, attributes)));
  Status started = ask_mqsc(*link, "START LISTENER" + name).status();
  if (started.reason() == MQRCCF_LISTENER_RUNNING)
    return Error{started.reason(),
                 "Another runmqlsr has this port, or had it and was killed. endmqlsr frees it."};
  while (started.ok() && ask_mqsc(*link, "DISPLAY LSSTATUS" + name).ok() &&
         pause_unless_stopped(kHelperPollMs)) {
  }
  (void)ask_mqsc(*link, "STOP LISTENER" + name);
  (void)ask_mqsc(*link, "DELETE LISTENER" + name);
  return started;
}

Status stop_listeners(const std::string& queue_manager) {
  Result<MqscLink> link = link_to(queue_manager);
  if (!link.ok() && link.reason() != MQRC_Q_MGR_NOT_AVAILABLE) return link.error();
  const Result<std::string> running =
      link.ok() ? ask_mqsc(*link, "DISPLAY LSSTATUS(*) STATUS") : std::string();
  if (!running.ok() && running.reason() != MQRCCF_LSTR_STATUS_NOT_FOUND) return running.error();
  const std::vector<std::string> names = shown_values(running.ok() ? *running : "", "LISTENER");
  for (const std::string& name : names)
    TENACE_TRY(ask_mqsc(*link, "STOP LISTENER(" + quote_mqsc(name) + ")"));
  print_line(fmt::format("{} listeners ended.", names.size()));
  return {};
}

Status run_channel(const std::string& queue_manager, const std::string& channel) {
  TENACE_ASSIGN(MqscLink link, link_to(queue_manager));
  const std::string name = "(" + quote_mqsc(channel) + ")";
  TENACE_TRY(ask_mqsc(link, "START CHANNEL" + name));
  print_line("AMQ9002I: Channel '" + printable(channel) + "' is starting.");
  std::fflush(stdout);
  for (bool has_run = false; pause_unless_stopped(kHelperPollMs);) {
    const Result<std::string> shown = ask_mqsc(link, "DISPLAY CHSTATUS" + name + " STATUS");
    if (shown.reason() == MQRCCF_CHL_STATUS_NOT_FOUND || has_gone(shown.reason())) return {};
    TENACE_TRY(shown);
    const auto is = [&](std::string_view state) {
      return std::ranges::count(shown_values(*shown, "STATUS"), state) > 0;
    };
    has_run |= is("RUNNING");
    if (is("STOPPED") && has_run) return {};
    if (is("STOPPED") || is("RETRYING")) {
      return Error{MQRC_CHANNEL_STOPPED,
                   fmt::format("AMQ9999E: Channel '{}' ended abnormally, and is {}. The error log says why.",
                               channel, is("STOPPED") ? "stopped" : "retrying")};
    }
  }
  return ask_mqsc(link, "STOP CHANNEL" + name + " STATUS(INACTIVE) IGNSTATE(YES)").status();
}

Status stop_connections_of(const std::string& queue_manager, int64_t process) {
  TENACE_ASSIGN(MqscLink link, link_to(queue_manager));
  // A client's process is on another machine, and may have the same number.
  const Result<std::string> shown =
      ask_mqsc(link, fmt::format("DISPLAY CONN(*) WHERE(PID EQ {}) CHANNEL", process));
  if (has_gone(shown.reason()) || shown.reason() == MQRC_NOT_AUTHORIZED) return shown.error();
  const std::string output = shown.ok() ? *shown : "";
  const std::vector<std::string> ids = shown_values(output, "CONN"),
                                 channels = shown_values(output, "CHANNEL");
  size_t stopped = 0;
  for (size_t i = 0; i < std::min(ids.size(), channels.size()); ++i) {
    if (!trim(channels[i]).empty()) continue;
    TENACE_TRY(ask_mqsc(link, "STOP CONN(" + ids[i] + ")"));
    ++stopped;
  }
  print_line(fmt::format("{} connections of process {} stopped.", stopped, process));
  return {};
}

// Prints `line` if the queue manager runs.
int say_of_running(Arguments& arguments, const std::string& positional, const char* line) {
  std::string queue_manager;
  if (positional.starts_with('-')) {
    arguments.option(positional, "QMGR", queue_manager, "The queue manager, if not the default one");
  } else {
    arguments.positional(positional, queue_manager, "The queue manager; without it, the default one");
  }
  if (const auto exit_code = arguments.parse()) return *exit_code;
  const Result<MqscLink> link = link_to(queue_manager);
  if (link.ok()) print_line(line);
  return helper_exit(link.status());
}

}  // namespace

int run_runmqlsr(Arguments& arguments) {
  std::string queue_manager, transport, address;
  int64_t port = 1414, backlog = 0;
  bool ignored = false;
  arguments.option("-t", "TCP", transport, "The transport").one_of({"tcp", "TCP", "Tcp"});
  arguments.option("-p", "PORT", port, "The port (1414)").range(1, 65535);
  arguments.option("-i", "ADDRESS", address, "The address; without it, all");
  arguments.option("-b", "COUNT", backlog, "The backlog").range(0, 999'999'999);
  arguments.option("-m", "QMGR", queue_manager, "The queue manager, if not the default one");
  arguments.flag("-r", ignored, "No effect");
  arguments.footer(
      "Runs the listener RUNMQLSR.port until a signal, endmqlsr or the end of the queue manager.");
  if (const auto exit_code = arguments.parse()) return *exit_code;
  catch_stop_signals();
  return helper_exit(run_listener(queue_manager, port,
                                  fmt::format("IPADDR({}) BACKLOG({})", quote_mqsc(address + " "), backlog)));
}

int run_endmqlsr(Arguments& arguments) {
  std::string queue_manager;
  bool waits = false;
  arguments.option("-m", "QMGR", queue_manager, "The queue manager, if not the default one");
  arguments.flag("-w", waits, "No effect: it always waits");
  if (const auto exit_code = arguments.parse()) return *exit_code;
  return helper_exit(stop_listeners(queue_manager));
}

int run_runmqchl(Arguments& arguments) {
  std::string queue_manager, channel;
  arguments.option("-c", "CHANNEL", channel, "A sender or requester").required();
  arguments.option("-m", "QMGR", queue_manager, "The queue manager, if not the default one");
  arguments.footer("Returns when the channel ends. A signal stops the channel.");
  if (const auto exit_code = arguments.parse()) return *exit_code;
  catch_stop_signals();
  return helper_exit(run_channel(queue_manager, channel));
}

int run_runmqchi(Arguments& arguments) {
  std::string queue;
  arguments.option("-q", "QUEUE", queue, "No effect");
  return say_of_running(arguments, "-m",
                        "Tenace needs no channel initiator: a transmission queue starts its channel.");
}

int run_strmqcsv(Arguments& arguments) {
  bool ignored = false;
  arguments.flag("-a", ignored, "Refused: Tenace cannot limit the command server in this way");
  if (!arguments.take_words([](const std::string& word) { return word == "-a"; }).empty())
    return arguments.reject(
        "-a would keep commands from changing authority. Withhold that right with setmqaut");
  return say_of_running(arguments, "QMGR", "The command server is running: in Tenace it always is.");
}

int run_dspmqcsv(Arguments& arguments) {
  return say_of_running(arguments, "QMGR", "Command Server Status . . : Running");
}

int run_amqsstop(Arguments& arguments) {
  std::string queue_manager;
  int64_t process = 0;
  arguments.option("-m", "QMGR", queue_manager, "The queue manager, if not the default one");
  arguments.option("-p", "PID", process, "The process whose local connections are to end")
      .required()
      .range(1, INT32_MAX);
  if (const auto exit_code = arguments.parse()) return *exit_code;
  return helper_exit(stop_connections_of(queue_manager, process));
}

}  // namespace tenace
