// The dead-letter handler. The queue manager does each move, so that the handler's rights are never lent.
#include <cstdio>
#include <map>
#include <set>

#include <fmt/core.h>

#include "base/clock.h"
#include "base/reason.h"
#include "base/text.h"
#include "base/whole_file.h"
#include "cli/commands.h"
#include "cli/messages/dead_letters.h"
#include "cli/support/stop_signal.h"
#include "transfer/dead_letter_rules.h"

namespace tenace {
namespace {

constexpr int kHandlerFailed = 20;
constexpr int32_t kHandlerWaitMs = 250;
// A message can come to lie behind the cursor, by its priority or a late commit.
constexpr int64_t kLeastRescanMs = 5000;

class DeadLetterHandler {
 public:
  DeadLetterHandler(DeadLetterQueue queue, DeadLetterRules table)
      : queue_(std::move(queue)), table_(std::move(table)) {}

  Status run() {
    for (int64_t active_ms = now_ms(), rescan_ms = 0; pause_unless_stopped(0);) {
      const bool is_idle = table_.wait_ms && due_.empty() && now_ms() - active_ms >= *table_.wait_ms;
      const bool from_start = is_idle || now_ms() >= rescan_ms;
      const int64_t started_ms = now_ms();
      TENACE_ASSIGN(const bool found_new, scan(from_start));
      // A long queue of messages that stay must not keep the queue manager busy.
      if (from_start)
        rescan_ms = now_ms() + std::max(kLeastRescanMs, found_new ? 0 : 20 * (now_ms() - started_ms));
      if (is_idle && !found_new) break;
      if (found_new || !due_.empty()) active_ms = now_ms();
      TENACE_TRY(retry_those_due());
      std::fflush(stdout);
    }
    return {};
  }

 private:
  struct Pending {
    DeadLetterEntry entry;
    size_t rule = 0;
    int64_t attempts = 0;
  };

  static int64_t now_ms() { return system_clock().steady_ms(); }

  Result<bool> scan(bool from_start) {
    bool found_new = false;
    std::set<uint64_t> earlier = from_start ? std::exchange(seen_, {}) : std::set<uint64_t>();
    for (bool first = true; pause_unless_stopped(0); first = false) {
      TENACE_ASSIGN(const std::optional<DeadLetterEntry> entry,
                    queue_.browse(first && from_start, first && !from_start ? kHandlerWaitMs : 0));
      if (!entry) break;
      if (!seen_.insert(entry->token).second || earlier.contains(entry->token)) continue;
      found_new = true;
      TENACE_TRY(handle({*entry}));
      TENACE_TRY(retry_those_due());
    }
    return found_new;
  }

  Status retry_those_due() {
    for (size_t left = due_.size(); left > 0 && due_.begin()->first <= now_ms(); --left)
      TENACE_TRY(handle(std::move(due_.extract(due_.begin()).mapped())));
    return {};
  }

  Status handle(Pending pending) {
    const std::string id = to_hex(bytes_of(pending.entry.md.MsgId));
    if (!pending.entry.header) {
      print_line(fmt::format("Message {} has no MQDLH, and stays.", id));
      return {};
    }
    for (; pending.rule < table_.rules.size(); ++pending.rule, pending.attempts = 0) {
      const DeadLetterRule& rule = table_.rules[pending.rule];
      if (!rule.matches(pending.entry.header->letter)) continue;
      Status applied = apply(rule, pending.entry);
      // Whoever has it may put it back.
      if (applied.reason() == MQRC_NO_MSG_AVAILABLE) seen_.erase(pending.entry.token);
      if (applied.ok() || applied.reason() == MQRC_NO_MSG_AVAILABLE) return {};
      if (applied.reason() == MQRC_CONNECTION_BROKEN || applied.reason() == MQRC_Q_MGR_QUIESCING)
        return applied;
      if (++pending.attempts < rule.attempts) {
        due_.emplace(now_ms() + table_.retry_ms, std::move(pending));
        return {};
      }
      print_line(printable(fmt::format("Message {}: the rule on line {} failed with {}: {}", id, rule.line,
                                       describe_reason(applied.reason()), applied.error().text)));
    }
    return {};
  }

  Status apply(const DeadLetterRule& rule, const DeadLetterEntry& entry) {
    if (rule.action == DeadLetterRule::Action::kIgnore) return {};
    if (rule.action == DeadLetterRule::Action::kDiscard) return queue_.discard({&entry, 1}).status();
    TENACE_ASSIGN(const admin::Forwarding to, rule.forwarding(entry.header->letter));
    return queue_.retry(entry, to);
  }

  DeadLetterQueue queue_;
  const DeadLetterRules table_;
  std::set<uint64_t> seen_;              // Tokens, as of the last scan from the start and since.
  std::multimap<int64_t, Pending> due_;  // By the time of their next attempt.
};

}  // namespace

int run_runmqdlq(Arguments& arguments) {
  std::optional<std::string> queue, queue_manager;
  arguments.positional("QUEUE", queue, "The dead-letter queue; without it, INPUTQ or else the DEADQ");
  arguments.positional("QMGR", queue_manager,
                       "The queue manager; without it, INPUTQM or else the default one");
  arguments.footer(
      "Reads its rules table from standard input. Example:\n"
      "  printf 'WAIT(NO)\\nREASON(MQRC_Q_FULL) ACTION(RETRY)\\n' | runmqdlq ' ' QM1\n"
      "Exits with 0, or with 20 if the table has a mistake or the queue cannot be read.");
  if (const auto exit_code = arguments.parse()) return *exit_code;
  const auto fail = [](const std::string& why) {
    print_error("runmqdlq: " + why);
    return kHandlerFailed;
  };
  const Result<std::string> text = read_whole_file("-", kMaxRulesTableBytes);
  Result<DeadLetterRules> table = text.ok() ? parse_dead_letter_rules(*text) : text.error();
  if (!table.ok()) return fail("the rules table was not used: " + table.error().text);
  Result<DeadLetterQueue> opened =
      DeadLetterQueue::open(std::string(trim(queue_manager.value_or(table->input_queue_manager))),
                            std::string(trim(queue.value_or(table->input_queue))));
  if (!opened.ok()) return fail(opened.error().text + "; reason " + describe_reason(opened.reason()));

  catch_stop_signals();
  print_line(
      fmt::format("AMQ8708I: Dead-letter queue handler started to process INPUTQ({}).", opened->name()));
  const Status ended = DeadLetterHandler(std::move(*opened), std::move(*table)).run();
  print_line("AMQ8709I: Dead-letter queue handler ending.");
  if (ended.ok() || ended.reason() == MQRC_Q_MGR_QUIESCING) return 0;
  return fail(ended.error().text + "; reason " + describe_reason(ended.reason()));
}

}  // namespace tenace
