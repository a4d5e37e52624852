#include "base/clock.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/messages/message_support.h"
#include "engine/events/delayed_message.h"
#include "engine/status.h"

namespace tenace {
namespace {

constexpr int32_t kPreviewBufferBytes = 16384;  // With room for headers.
static_assert(kPreviewBufferBytes >= core::DelayLabel::kMaxBytes);
constexpr size_t kRowsInOneTable = 1000;

Json browsed_json(const GetCall& got, const std::optional<core::DelayLabel>& delay) {
  Json json = message_json(got);
  if (delay) json.set("delayed", delay->to_json());
  return json;
}

std::vector<std::string> browsed_row(int64_t position, const GetCall& got,
                                     const std::optional<core::DelayLabel>& delay) {
  const auto persistence = got.extras.value_or(CallExtras()).persistence.value_or(ResolvedPersistence());
  std::vector<std::string> row = {std::to_string(position), persistence_word(persistence),
                                  describe_source(persistence)};
  if (delay) {
    row.insert(row.end(), {format_utc(delay->due_wall_ms, "%Y-%m-%dT%H:%M:%SZ"), delay->destination(),
                           to_hex(bytes_of(got.md.MsgId))});
  } else {
    row.insert(row.end(),
               {std::to_string(got.md.Priority), std::to_string(got.length), message_preview(got)});
  }
  return row;
}

Status browse_all(const Arguments& arguments, const QueueArguments& given, int64_t most) {
  TENACE_ASSIGN(Client client, given.connect(arguments));
  TENACE_ASSIGN(const MQHOBJ queue, client.open(given.queue, MQOO_BROWSE | MQOO_FAIL_IF_QUIESCING));
  std::vector<std::vector<std::string>> rows = {{"#", "PERSISTENCE", "WHY", "PRIORITY", "BYTES", "DATA"}};
  const bool is_delayed = given.queue == kDelayQueue;
  if (is_delayed) rows = {{"#", "PERSISTENCE", "WHY", "DUE", "DESTINATION", "MSGID"}};
  JsonSequence sequence(given.json);
  Status status;
  int64_t seen = 0;
  for (; seen < most; ++seen) {
    GetCall call;
    call.handle = queue;
    call.gmo.Options = MQGMO_BROWSE_NEXT | MQGMO_ACCEPT_TRUNCATED_MSG | MQGMO_FAIL_IF_QUIESCING;
    call.length = given.json ? client.max_message_bytes() : kPreviewBufferBytes;
    status = client.call(call);
    if (!status.ok()) break;
    const auto delay = is_delayed ? core::DelayLabel::read(call.md, call.data.view()) : std::nullopt;
    if (given.json) {
      print(sequence.item(browsed_json(call, delay)));
      continue;
    }
    rows.push_back(browsed_row(seen + 1, call, delay));
    if (rows.size() > kRowsInOneTable) {
      print_table(rows);
      rows.resize(1);
    }
  }
  if (rows.size() > 1) print_table(rows);
  print(sequence.end());
  if (status.reason() != MQRC_NO_MSG_AVAILABLE) TENACE_TRY(status);
  if (seen == 0 && !given.json) print_line(printable(given.queue) + " has no messages.");
  return client.disconnect();
}

}  // namespace

int run_browse(Arguments& arguments) {
  QueueArguments given;
  int64_t most = INT64_MAX;
  given.declare(arguments);
  arguments.option("-n,--count", "N", most, "Only the first N messages").range(1, INT64_MAX);
  arguments.footer(
      "Lists the messages in the order of delivery and leaves them on the queue. WHY says who decided each\n"
      "one's persistence. --json has the descriptor's fields and all of the data.\n\n"
      "Examples:\n"
      "  tenace browse QM1 PAYMENTS\n"
      "  tenace browse QM1 PAYMENTS --json --count 1\n"
      "  tenace browse QM1 SYSTEM.DDELAY.LOCAL.QUEUE   # where and when delayed messages are due\n\n"
      "Exit codes: 0 done; 1 failed; 2 a mistake in the arguments.");
  if (const auto exit_code = arguments.parse()) return *exit_code;
  return message_command_exit(arguments, browse_all(arguments, given, most));
}

}  // namespace tenace
