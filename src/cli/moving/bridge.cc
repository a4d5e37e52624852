// tenace bridge: its command line, and a thread for each direction.
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <filesystem>
#include <mutex>
#include <thread>

#include <fmt/core.h>

#include "base/clock.h"
#include "base/text.h"
#include "cli/administration/mqsc_link.h"
#include "cli/commands.h"
#include "cli/support/input.h"
#include "cli/support/stop_signal.h"
#include "transfer/bridge/definitions.h"
#include "transfer/bridge/lane.h"

namespace tenace {
namespace {

constexpr size_t kMaxBridgedQueues = 100;
constexpr int64_t kBridgeWatchMs = 100;
constexpr int64_t kLongestBridgeWatchMs = 5000;

struct BridgeOptions {
  std::string own, foreign, name, library, server, user, password_file, cipher, peer, keys, print;
  std::vector<std::string> send, receive;
  bool drain = false, copy = false, service = false;
  bridge::LaneSettings lane;

  bool stands() const { return !drain && !copy; }
};

void declare_bridge_options(Arguments& arguments, BridgeOptions& options) {
  arguments.positional("QMGR", options.own, "The Tenace queue manager, on this machine").required();
  arguments.positional("FOREIGN", options.foreign, "The other queue manager").required();
  arguments.option("--library", "PATH", options.library, "The client library that reaches it: libmqic_r.so");
  arguments.option("--server", "CHANNEL/TCP/HOST(PORT)", options.server,
                   "Where it is; without this, the library's own settings say");
  arguments.option("--user", "USER", options.user, "Whom to connect there as");
  arguments.option("--password-file", "FILE", options.password_file,
                   "Its first line is that user's password");
  arguments.option("--cipher", "SPEC", options.cipher, "SSLCIPH, for --server");
  arguments.option("--peer", "PATTERN", options.peer, "SSLPEER, for --server");
  arguments.option("--keys", "PATH", options.keys, "The key repository, in the library's format");
  arguments.option("--send", "QUEUE[=TARGET]", options.send, "Carry this queue's messages to FOREIGN");
  arguments.option("--receive", "QUEUE[=TARGET]", options.receive,
                   "Carry this queue's messages from FOREIGN");
  arguments.flag("--drain", options.drain, "End when the queues are empty");
  arguments.flag("--copy", options.copy, "Leave the messages where they are, and end after the last")
      .excludes("--drain");
  arguments.flag("--again", options.lane.copy_again, "With --copy: also those that an earlier run copied");
  arguments.option("--name", "NAME", options.name, "Tells several bridges between the same two apart");
  arguments.option("--batch", "COUNT", options.lane.batch_size, "Messages in a unit of work (50)")
      .range(1, 9999);
  arguments
      .option("--retries", "COUNT", options.lane.full_queue_retries,
              "Tries, a second apart, before a message for a full queue is dead-lettered (10)")
      .range(0, 999'999'999);
  arguments
      .option("--print-mqsc", "WHAT", options.print,
              "Only print MQSC: what the foreign side needs, or a service that runs this bridge")
      .one_of({"foreign", "service"});
  arguments.flag("--service", options.service, "End with the process that started it");
  arguments.footer(
      "Without --send and --receive, it serves the transmission queue at each end that has the other's "
      "name.\n"
      "Example: tenace bridge NEW OLD --library /opt/mqm/lib64/libmqic_r.so --server 'BRIDGE/TCP/old(1414)'\n"
      "Exits with 0 after SIGTERM or Ctrl-C or when done, with 1 on a failure, or with 2 for a bad option.");
}

Error bad_bridge_option(std::string text) { return {MQRC_OPTIONS_ERROR, std::move(text)}; }

Result<BridgeLane> plan_lane(BridgeLane lane, const std::vector<std::string>& queues) {
  if (!is_object_name(lane.name))
    return bad_bridge_option("'" + lane.name + "' is no queue name. Give the bridge a short --name");
  if (queues.size() > kMaxBridgedQueues)
    return bad_bridge_option("a bridge carries at most 100 queues each way");
  for (const std::string& text : queues) {
    const std::vector<std::string_view> names = split(text, '=');
    if (names.size() > 2 || !is_object_name(names.front()) || !is_object_name(names.back()))
      return bad_bridge_option("'" + text + "' is neither QUEUE nor QUEUE=TARGET");
    if (std::ranges::count(lane.queues, names.front(), &BridgedQueue::source) > 0)
      return bad_bridge_option(std::string(names.front()) + " is given twice");
    lane.queues.push_back({std::string(names.front()), std::string(names.back())});
  }
  return lane;
}

Result<std::vector<BridgeLane>> plan_lanes(const BridgeOptions& options) {
  if (!is_object_name(options.own) || !is_object_name(options.foreign))
    return bad_bridge_option("a queue manager's name has 1 to 48 characters from A-Z a-z 0-9 . / _ %");
  const bool usual = options.send.empty() && options.receive.empty();
  if (usual && options.own == options.foreign)
    return bad_bridge_option("queue managers of one name cannot address each other. Use --send or --receive");
  if (options.copy && options.send.size() + options.receive.size() != 1)
    return bad_bridge_option("--copy takes one queue, with --send or --receive");
  if (options.lane.copy_again && !options.copy) return bad_bridge_option("--again goes with --copy");
  const std::string stem =
      std::string(kBridgePrefix) +
      (!options.name.empty() ? options.name
                             : options.own + "." + options.foreign + (options.stands() ? "" : ".ONCE"));
  TENACE_ASSIGN(const BridgeLane out, plan_lane({stem + ".OUT", options.own, options.foreign},
                                                usual ? std::vector{options.foreign} : options.send));
  TENACE_ASSIGN(const BridgeLane in, plan_lane({stem + ".IN", options.foreign, options.own},
                                               usual ? std::vector{options.own} : options.receive));
  for (const BridgedQueue& sent : out.queues) {
    for (const BridgedQueue& received : in.queues) {
      if (sent.target == received.source && received.target == sent.source)
        return bad_bridge_option("the messages of " + sent.source + " would go back and forth");
    }
  }
  std::vector lanes = {out, in};
  std::erase_if(lanes, [](const BridgeLane& lane) { return lane.queues.empty(); });
  return lanes;
}

Result<ConnectTarget> plan_foreign_end(const BridgeOptions& options) {
  ConnectTarget target{.queue_manager = options.foreign, .application = std::string(kBridgeApplication)};
  target.keys.repository = options.keys;
  if (options.keys.size() > MQ_SSL_KEY_REPOSITORY_LENGTH) return bad_bridge_option("--keys is too long");
  if (!options.server.empty()) {
    const Result<ClientChannel> channel = parse_mqserver(options.server);
    if (!channel.ok() || channel->connection_name.size() > MQ_CONN_NAME_LENGTH)
      return bad_bridge_option("--server takes CHANNEL/TCP/host(port)");
    target.channel = *channel;
    target.channel->cipher = options.cipher;
    target.channel->peer_pattern = options.peer;
  } else if (!options.cipher.empty() || !options.peer.empty()) {
    return bad_bridge_option("--cipher and --peer go with --server");
  }
  if (options.user.empty() && !options.password_file.empty())
    return bad_bridge_option("--password-file goes with --user");
  if (printable(options.user + options.cipher) != options.user + options.cipher)
    return bad_bridge_option("--user and --cipher take no control characters");
  if (!options.user.empty()) target.credentials = {options.user};
  if (options.print == "foreign") return target;
  if (options.library.empty()) return bad_bridge_option("--library is required");
  if (options.user.empty()) return target;
  if (options.password_file.empty()) return bad_bridge_option("--user needs --password-file");
  TENACE_ASSIGN(target.credentials->secret, read_password_file(options.password_file));
  return target;
}

Result<std::string> service_mqsc(const BridgeOptions& options, const BridgeLane& lane) {
  const auto absolute = [](const std::string& path) {
    std::error_code ignored;
    return path.empty() ? path : std::filesystem::absolute(path, ignored).string();
  };
  const auto unless = [](int64_t value, int64_t usual) {
    return value == usual ? "" : std::to_string(value);
  };
  const bridge::LaneSettings usual;
  std::vector<std::pair<std::string_view, std::string>> given = {
      {"library", absolute(options.library)},
      {"server", options.server},
      {"user", options.user},
      {"password-file", absolute(options.password_file)},
      {"cipher", options.cipher},
      {"peer", options.peer},
      {"keys", absolute(options.keys)},
      {"name", options.name},
      {"batch", unless(options.lane.batch_size, usual.batch_size)},
      {"retries", unless(options.lane.full_queue_retries, usual.full_queue_retries)}};
  for (const std::string& queue : options.send) given.emplace_back("send", queue);
  for (const std::string& queue : options.receive) given.emplace_back("receive", queue);
  std::string words = fmt::format("bridge {} {} --service", options.own, options.foreign);
  for (const auto& [flag, value] : given) {
    if (value.find('"') != std::string::npos || printable(value) != value)
      return bad_bridge_option(fmt::format("a service cannot pass on the value of --{}", flag));
    if (!value.empty())
      words += fmt::format(" --{0} {1}{2}{1}", flag, value.find(' ') == value.npos ? "" : "\"", value);
  }
  if (!options.stands()) return bad_bridge_option("a service neither drains nor copies");
  if (words.size() > MQ_SERVICE_ARGS_LENGTH) {
    return bad_bridge_option(
        "the options are longer than the 255 bytes of a STARTARG. Use shorter paths, or a script as "
        "STARTCMD");
  }
  return fmt::format(
      "DEFINE SERVICE({0}) SERVTYPE(SERVER) CONTROL(QMGR) REPLACE +\n"
      "  STARTCMD('+MQ_INSTALL_PATH+bin/tenace') +\n  STARTARG({1}) +\n"
      "  STOPCMD('/bin/sh') STOPARG('-c \"kill +MQ_SERVER_PID+\"') +\n"
      "  STDERR('+MQ_Q_MGR_DATA_PATH+errors/bridge.log')\nSTART SERVICE({0})\n",
      quote_mqsc(lane.name.substr(0, lane.name.rfind('.'))), quote_mqsc(words));
}

void log_for_bridge(const std::string& who, const std::string& text) {
  static std::mutex one_line;
  const std::lock_guard held(one_line);
  print_error(
      fmt::format("{} {}: {}.", format_utc(system_clock().wall_ms(), "%Y-%m-%dT%H:%M:%SZ"), who, text));
}

// Returns the record queues of other bridges.
Result<std::vector<std::string>> define_own_end(const BridgeOptions& options,
                                                const std::vector<BridgeLane>& lanes) {
  TENACE_ASSIGN(MqscLink link, MqscLink::connect({options.own}));
  for (const std::string& command : bridge::own_mqsc(lanes, options.stands())) {
    TENACE_ASSIGN(const admin::MqscAnswer answer, link.run(command));
    if (answer.reason != MQRC_NONE && answer.reason != MQRCCF_OBJECT_ALREADY_EXISTS)
      return Error{answer.reason, command + ": " + std::string(trim(answer.output))};
  }
  TENACE_ASSIGN(const admin::MqscAnswer shown, link.run(fmt::format("DISPLAY QLOCAL({}*)", kBridgePrefix)));
  std::vector<std::string> names = shown_values(shown.output, "QUEUE");
  std::erase_if(names, [&](const std::string& name) {
    return !is_bridge_name(name) || std::ranges::count(lanes, name, &BridgeLane::name) > 0;
  });
  return names;
}

bridge::LaneSettings settings_of(const BridgeOptions& options, const BridgeLane& lane,
                                 const MqiAddress& foreign) {
  const MqiAddress own{.target = {.queue_manager = options.own,
                                  .application = std::string(kBridgeApplication),
                                  .options = MQCNO_LOCAL_BINDING}};
  bridge::LaneSettings settings = options.lane;
  settings.route = lane;
  settings.from = lane.outbound() ? own : foreign;
  settings.to = lane.outbound() ? foreign : own;
  return settings;
}

// A bridge that was killed can have left a batch at both ends, and this one must not carry it again.
Status prepare_lanes(const BridgeOptions& options, const std::vector<BridgeLane>& lanes,
                     const MqiAddress& foreign) {
  TENACE_ASSIGN(const std::vector<std::string> others, define_own_end(options, lanes));
  for (const std::string& name : others) {
    BridgeLane other{name, options.own, options.foreign};
    if (!other.outbound()) std::swap(other.from, other.to);
    const auto log = [&](const std::string& text) { log_for_bridge(name, text); };
    TENACE_TRY(settle_idle_lane(settings_of(options, other, foreign), {log, pause_unless_stopped}));
  }
  return {};
}

bool run_lanes(const BridgeOptions& options, const std::vector<BridgeLane>& lanes,
               const MqiAddress& foreign) {
  const pid_t parent = getppid();
  const auto pause = [&](int64_t milliseconds) {
    if (options.service && getppid() != parent) request_stop();
    return pause_unless_stopped(milliseconds);
  };
  std::string told;
  for (int64_t pause_ms = kBridgeWatchMs;; pause_ms = std::min(pause_ms * 3 / 2, kLongestBridgeWatchMs)) {
    const Status prepared = prepare_lanes(options, lanes, foreign);
    if (prepared.ok()) break;
    const bool waits =
        options.stands() && (is_outage(prepared.reason()) || prepared.reason() == MQRC_OBJECT_IN_USE);
    if (std::exchange(told, prepared.error().text) != prepared.error().text)
      log_for_bridge("tenace bridge", told + (waits ? ". Retrying" : ""));
    if (!waits || !pause(pause_ms)) return waits;
  }

  std::atomic<bool> failed = false;
  const auto run = [&](const BridgeLane& lane) {
    const bridge::LaneSettings settings = settings_of(options, lane, foreign);
    const auto log = [&](const std::string& text) { log_for_bridge(lane.name, text); };
    uint64_t carried = 0;
    if (const Status ended = run_lane(settings, {log, pause}, carried); !ended.ok()) {
      failed = true;
      log(ended.error().text);
    }
    log(fmt::format("{} {} messages from {} to {}", options.copy ? "copied" : "moved", carried, lane.from,
                    lane.to));
  };
  std::vector<std::jthread> threads;
  for (const BridgeLane& lane : lanes) threads.emplace_back(run, lane);
  threads.clear();
  return !failed;
}

}  // namespace

int run_bridge(Arguments& arguments) {
  BridgeOptions options;
  declare_bridge_options(arguments, options);
  if (const auto exit_code = arguments.parse()) return *exit_code;
  if (!options.stands())
    options.lane.mode = options.copy ? bridge::LaneMode::kCopy : bridge::LaneMode::kDrain;
  const Result<std::vector<BridgeLane>> lanes = plan_lanes(options);
  if (!lanes.ok()) return arguments.reject(lanes.error().text);
  const Result<ConnectTarget> foreign = plan_foreign_end(options);
  if (!foreign.ok()) return arguments.reject(foreign.error().text);
  if (!options.print.empty()) {
    const Result<std::string> script = options.print == "foreign" ? bridge::foreign_mqsc(*lanes, *foreign)
                                                                  : service_mqsc(options, lanes->front());
    if (!script.ok()) return arguments.reject(script.error().text);
    print(*script);
    return 0;
  }
  const Result<MqiLibrary> library = MqiLibrary::load(options.library);
  if (!library.ok()) return arguments.reject("--library: " + library.error().text);
  std::signal(SIGPIPE, SIG_IGN);
  catch_stop_signals();
  return run_lanes(options, *lanes, {*library, *foreign}) ? 0 : 1;
}

}  // namespace tenace
