// tenace dlq list, retry and discard.
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include <fmt/core.h>

#include "admin/dead_letters.h"
#include "base/json.h"
#include "base/reason.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/messages/dead_letters.h"
#include "cli/support/output.h"

namespace tenace {
namespace {

constexpr int kDlqFailed = 1;

// The dead letters that a command line picks.
class DeadLetterChoice {
 public:
  explicit DeadLetterChoice(Arguments& arguments) : arguments_(arguments) {
    arguments.positional("QMGR", queue_manager_, "The queue manager").required();
    arguments.option("--queue", "QUEUE", queue_, "The dead-letter queue, if not the queue manager's DEADQ");
    arguments.option("--reason", "CODE", reason_, "Only messages with this reason code");
    arguments.option("--destination", "QUEUE", destination_, "Only messages that were going to this queue");
    arguments.option("--msgid", "HEX", message_id_, "Only messages with this MsgId");
  }

  // An exit code if the command should end now.
  std::optional<int> load() {
    if (const auto exit_code = arguments_.parse()) return exit_code;
    const std::optional<std::string> id = from_hex(message_id_.value_or(""));
    if (message_id_ && (!id || id->size() != MQ_MSG_ID_LENGTH)) {
      return arguments_.reject("--msgid takes 48 hexadecimal digits");
    }
    Result<DeadLetterQueue> opened = DeadLetterQueue::open(queue_manager_, queue_);
    Result<std::vector<DeadLetterEntry>> listed = opened.ok() ? opened->list() : opened.error();
    if (!listed.ok()) {
      print_error(fmt::format("{}: {}; reason {}", arguments_.program(), listed.error().text,
                              describe_reason(listed.reason())));
      return kDlqFailed;
    }
    queue.emplace(std::move(*opened));
    entries = std::move(*listed);
    std::erase_if(entries, [&](const DeadLetterEntry& entry) {
      return (message_id_ && *id != bytes_of(entry.md.MsgId)) ||
             (reason_ && (!entry.header || entry.header->letter.reason != *reason_)) ||
             (destination_ && (!entry.header || entry.header->letter.queue != *destination_));
    });
    return std::nullopt;
  }

  // Says how many of the messages were changed, and returns the exit code.
  int conclude(std::string_view verb, size_t changed) const {
    print_line(fmt::format("{} of {} messages on {} {}.", changed, entries.size(), queue->name(), verb));
    return changed == entries.size() ? 0 : kDlqFailed;
  }

  std::optional<DeadLetterQueue> queue;
  std::vector<DeadLetterEntry> entries;

 private:
  Arguments& arguments_;
  std::string queue_manager_;
  std::string queue_;
  std::optional<int64_t> reason_;
  std::optional<std::string> destination_;
  std::optional<std::string> message_id_;
};

std::string dead_letter_time(const UnwrappedDeadLetter& header) {
  const std::string stamp = header.date + header.time;
  if (stamp.size() < 14) return "";
  const auto part = [&](size_t start, size_t length = 2) { return stamp.substr(start, length); };
  return fmt::format("{}-{}-{}T{}:{}:{}Z", part(0, 4), part(4), part(6), part(8), part(10), part(12));
}

Json dead_letter_json(const DeadLetterEntry& entry) {
  Json json = Json::object({{"msgid", to_hex(bytes_of(entry.md.MsgId))},
                            {"persistent", entry.md.Persistence == MQPER_PERSISTENT},
                            {"length", entry.length - (entry.header ? MQDLH_LENGTH_1 : 0)}});
  if (!entry.header) return json.set("reason", Json());
  const DeadLetter& letter = entry.header->letter;
  return json.set("reason", letter.reason)
      .set("reason_name", reason_name(letter.reason))
      .set("why", explain_dead_letter(letter.reason))
      .set("queue", letter.queue)
      .set("qmgr", letter.queue_manager)
      .set("by", letter.application)
      .set("time", dead_letter_time(*entry.header));
}

std::vector<std::string> dead_letter_row(const DeadLetterEntry& entry) {
  std::vector<std::string> row = {to_hex(bytes_of(entry.md.MsgId)),
                                  entry.md.Persistence == MQPER_PERSISTENT ? "yes" : "no", "", "",
                                  "it has no MQDLH"};
  if (const auto& header = entry.header) {
    row[2] = dead_letter_time(*header);
    row[3] = header->letter.queue + "@" + header->letter.queue_manager;
    row[4] = describe_reason(header->letter.reason) + ": " + explain_dead_letter(header->letter.reason);
  }
  return row;
}

bool operator_agrees(const std::string& question) {
  print(question + " [y/N] ");
  std::fflush(stdout);
  const int answer = std::getchar();
  return answer == 'y' || answer == 'Y';
}

}  // namespace

int run_dlq_list(Arguments& arguments) {
  DeadLetterChoice choice(arguments);
  bool as_json = false;
  arguments.flag("--json", as_json, "Print JSON");
  if (const auto exit_code = choice.load()) return *exit_code;
  if (as_json) {
    Json messages = Json::array();
    for (const DeadLetterEntry& entry : choice.entries) messages.push(dead_letter_json(entry));
    print_line(Json::object({{"queue", choice.queue->name()}, {"messages", messages}}).dump(2));
  } else if (choice.entries.empty()) {
    print_line(fmt::format("No such messages on {}.", choice.queue->name()));
  } else {
    std::vector<std::vector<std::string>> rows = {{"MSGID", "PERSISTENT", "SINCE", "DESTINATION", "REASON"}};
    std::ranges::transform(choice.entries, std::back_inserter(rows), dead_letter_row);
    print_table(rows);
  }
  return 0;
}

int run_dlq_retry(Arguments& arguments) {
  DeadLetterChoice choice(arguments);
  std::string other_queue;
  arguments.option("--to", "QUEUE", other_queue, "Put them to this queue, not to where they were going");
  arguments.footer(
      "Each message moves in a unit of work, and keeps its ids, context and persistence.\n"
      "Without --to, its sender must be allowed to put where it was going.\n"
      "Exits with 1 if any stays behind.");
  if (const auto exit_code = choice.load()) return *exit_code;
  if (!other_queue.empty() && !is_object_name(other_queue))
    return arguments.reject("--to takes a queue name");
  size_t retried = 0;
  for (const DeadLetterEntry& entry : choice.entries) {
    const Status status = choice.queue->retry(entry, {other_queue});
    retried += status.ok() ? 1 : 0;
    if (status.ok()) continue;
    print_error(fmt::format("Message {} was not retried: {}; reason {}", to_hex(bytes_of(entry.md.MsgId)),
                            status.error().text, describe_reason(status.reason())));
    if (status.reason() == MQRC_CONNECTION_BROKEN) break;
  }
  return choice.conclude("retried", retried);
}

int run_dlq_discard(Arguments& arguments) {
  DeadLetterChoice choice(arguments);
  bool sure = false;
  arguments.flag("-y,--yes", sure, "Do not ask, even at a terminal");
  if (const auto exit_code = choice.load()) return *exit_code;
  if (!sure && !choice.entries.empty() && isatty(STDIN_FILENO) != 0 &&
      !operator_agrees(fmt::format("Discard {} messages from {} for good?", choice.entries.size(),
                                   choice.queue->name()))) {
    return kDlqFailed;
  }
  size_t discarded = 0;
  for (std::span<const DeadLetterEntry> left = choice.entries; !left.empty();) {
    const auto some = left.first(std::min(left.size(), admin::kMaxDiscardedAtOnce));
    const Result<size_t> count = choice.queue->discard(some);
    if (!count.ok()) {
      print_error(fmt::format("{} messages were not discarded: {}; reason {}", left.size(),
                              count.error().text, describe_reason(count.reason())));
      break;
    }
    discarded += *count;
    left = left.subspan(some.size());
  }
  return choice.conclude("discarded", discarded);
}

}  // namespace tenace
