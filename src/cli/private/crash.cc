// `tenace crash` and `tenace restart`: what a command under `tenace run` can do to its queue manager.
#include <csignal>
#include <map>

#include "cli/commands.h"
#include "cli/messages/message_support.h"
#include "cli/private/private_manager.h"
#include "cli/support/control_support.h"
#include "server/runtime/census.h"
#include "server/runtime/instance_lock.h"

namespace tenace {
namespace {

constexpr size_t kMostListedMessages = 10'000;
constexpr int32_t kMostListedBytes = 16'384;  // Of each.

enum class Ending : bool { kClean, kCrash };

Result<Census> take_census(Client& client) {
  TENACE_ASSIGN(const ControlAnswer answer, client.control("status"));
  TENACE_ASSIGN(const Json status, Json::parse(answer.text));
  return census_from_json(status);
}

std::string why_purged(const GetCall& got) {
  const ResolvedPersistence& persistence = *got.extras->persistence;
  return persistence.persistent() ? "persistent, but its subscription is not durable"
                                  : describe_source(persistence);
}

// The messages that a stop is about to purge.
class Purge {
 public:
  Status survey(const std::string& queue_manager, Ending ending) {
    TENACE_ASSIGN(Client client, Client::connect({.queue_manager = queue_manager, .application = "tenace"}));
    TENACE_ASSIGN(const Census before, take_census(client));
    std::map<std::string, uint64_t> listed;
    for (const QueueCount& queue : before.queues) {
      if (ending == Ending::kCrash ? queue.lost_by_crash() > 0
                                   : !queue.kept && queue.lost_by_clean_stop() > 0)
        listed[queue.name] = list(client, queue);
    }
    // The browse has removed those that had expired.
    TENACE_ASSIGN(const Census after, take_census(client));
    count_ = listed_.size();
    for (const QueueCount& queue : after.queues) {
      const uint64_t lost = ending == Ending::kCrash ? queue.lost_by_crash() : queue.lost_by_clean_stop();
      if (lost <= listed[queue.name]) continue;
      unlisted_.set(queue.name, lost - listed[queue.name]);
      count_ += lost - listed[queue.name];
    }
    return client.disconnect();
  }

  void print_json() const {
    Json listed = Json::array();
    for (const auto& [queue, got] : listed_)
      listed.push(message_json(got).set("queue", queue).set("why", why_purged(got)));
    print_line(Json::object({{"purged", listed}, {"unlisted", unlisted_}}).dump());
  }

  void print_text(const std::string& event) const {
    print_line(event + " purged " + count_of(count_, "message") + ".");
    std::vector<std::vector<std::string>> rows = {{"QUEUE", "WHY", "DATA"}};
    for (const auto& [queue, got] : listed_) rows.push_back({queue, why_purged(got), message_preview(got)});
    for (const auto& [queue, count] : unlisted_.members())
      rows.push_back({queue, "", "(" + count.dump() + " not listed)"});
    if (rows.size() > 1) print_table(rows);
  }

 private:
  // How many it has listed. A browse does not see uncommitted work, nor a queue with GET(DISABLED).
  uint64_t list(Client& client, const QueueCount& queue) {
    const Result<MQHOBJ> handle = client.open(queue.name, MQOO_BROWSE);
    uint64_t listed = 0;
    while (handle.ok() && listed < queue.non_persistent && listed_.size() < kMostListedMessages) {
      GetCall call;
      call.handle = *handle;
      call.gmo.Options = MQGMO_BROWSE_NEXT | MQGMO_ACCEPT_TRUNCATED_MSG;
      call.length = std::min(kMostListedBytes, client.max_message_bytes());
      if (!client.call(call).ok()) break;
      if (!call.extras || !call.extras->persistence) continue;
      if (call.extras->persistence->persistent() && !queue.temporary) continue;
      drop_cut_character(call);
      listed_.emplace_back(queue.name, std::move(call));
      ++listed;
    }
    if (handle.ok()) static_cast<void>(client.close(*handle));
    return listed;
  }

  std::vector<std::pair<std::string, GetCall>> listed_;
  Json unlisted_ = Json::object();
  uint64_t count_ = 0;
};

Status end_and_start(Ending ending, bool stays_down, bool as_json) {
  TENACE_ASSIGN(const QueueManagerPaths paths, find_private_manager());
  const SocketHandle turn = await_turn_to_end(paths);
  TENACE_ASSIGN(const Instance instance, inspect_instance(paths));
  Purge purge;
  if (instance.state == RunState::kRunning) {
    TENACE_TRY(purge.survey(paths.name, ending));
    if (ending == Ending::kClean) TENACE_TRY(request_stop(paths.name, {kStopImmediate, "0", "reconnect"}));
  }
  TENACE_TRY(end_queue_manager(paths, ending == Ending::kCrash ? SIGKILL : SIGTERM));
  if (!stays_down) TENACE_TRY(start_private_manager_again(paths));
  if (as_json) {
    purge.print_json();
  } else if (is_active(instance.state)) {
    purge.print_text(ending == Ending::kCrash ? "The crash" : "The restart");
  }
  return {};
}

int run_ending(Arguments& arguments, Ending ending) {
  bool stays_down = false, as_json = false;
  if (ending == Ending::kCrash)
    arguments.flag("--stay-down", stays_down, "Leave it stopped, until 'tenace restart'");
  arguments.flag("--json", as_json, "Print JSON");
  arguments.footer(
      "For a command under 'tenace run'. It returns when the queue manager serves again, on the same ports,\n"
      "and lists the messages that were purged, each with what made it non-persistent.");
  if (const auto exit_code = arguments.parse()) return *exit_code;
  const Status status = end_and_start(ending, stays_down, as_json);
  if (!status.ok()) print_error(arguments.program() + ": " + status.error().text);
  return status.ok() ? 0 : 1;
}

}  // namespace

int run_crash(Arguments& arguments) { return run_ending(arguments, Ending::kCrash); }
int run_restart(Arguments& arguments) { return run_ending(arguments, Ending::kClean); }

}  // namespace tenace
