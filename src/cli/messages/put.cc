#include <unistd.h>

#include <cstdio>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/messages/message_support.h"
#include "cli/support/input.h"
#include "message/charset.h"
#include "server/runtime/census.h"

namespace tenace {
namespace {

struct PutSettings : QueueArguments {
  std::vector<std::string> texts, files;
  bool lines = false, quiet = false;
  std::string target_queue_manager;
  MQMD md = default_descriptor();
};

class MessagePutter {
 public:
  MessagePutter(const PutSettings& settings, Client& client, MQHOBJ queue, JsonSequence& sequence)
      : settings_(settings), client_(client), queue_(queue), sequence_(sequence) {}

  Status put(std::string data) {
    PutCall call;
    call.handle = queue_;
    call.md = settings_.md;
    if (is_utf8(data) && data.find('\0') == std::string::npos) {
      set_field(call.md.Format, MQFMT_STRING);
      call.md.CodedCharSetId = kUtf8Ccsid;
    }
    call.pmo.Options = MQPMO_NO_SYNCPOINT | MQPMO_FAIL_IF_QUIESCING;
    call.data = SharedBytes(std::move(data));
    ++count_;
    if (const Status put = client_.call(call); !put.ok()) {
      const std::string fate =
          put.reason() == MQRC_CONNECTION_BROKEN ? " may not have been put" : " was not put";
      const std::string& cause = put.error().text;
      return Error{put.reason(),
                   "message " + std::to_string(count_) + fate + (cause.empty() ? "" : ": " + cause)};
    }
    report(call, call.extras.value_or(CallExtras()).persistence.value_or(ResolvedPersistence()));
    return {};
  }

  Status put_lines() {
    while (true) {
      TENACE_ASSIGN(std::optional<std::string> line, read_input_line());
      if (!line) return {};
      TENACE_TRY(put(std::move(*line)));
    }
  }

 private:
  void report(const PutCall& call, const ResolvedPersistence& persistence) {
    if (settings_.json) {
      Json object =
          Json::object({{"messageId", to_hex(bytes_of(call.md.MsgId))}, {"length", call.data.size()}});
      add_persistence(object, persistence);
      object.set("queue", field_text(call.pmo.ResolvedQName))
          .set("queueManager", field_text(call.pmo.ResolvedQMgrName));
      print(sequence_.item(object));
    } else if (!settings_.quiet) {
      print_line("Put " + count_of(call.data.size(), "byte") + " to " + printable(settings_.queue) + ": " +
                 persistence_word(persistence) + ", " + printable(describe_source(persistence)) + ".");
    }
    std::fflush(stdout);
  }

  const PutSettings& settings_;
  Client& client_;
  MQHOBJ queue_;
  JsonSequence& sequence_;
  size_t count_ = 0;
};

Status put_all(const Arguments& arguments, const PutSettings& settings, JsonSequence& sequence) {
  // Every file is read first, so that a wrong name puts nothing.
  std::vector<std::string> bodies = settings.texts;
  for (const std::string& path : settings.files) {
    TENACE_ASSIGN(bodies.emplace_back(), read_message_file(path));
  }
  TENACE_ASSIGN(Client client, settings.connect(arguments));
  TENACE_ASSIGN(const MQHOBJ queue, client.open(settings.queue, MQOO_OUTPUT | MQOO_FAIL_IF_QUIESCING,
                                                settings.target_queue_manager));
  MessagePutter putter(settings, client, queue, sequence);
  if (bodies.empty() && isatty(STDIN_FILENO) != 0) print_error("Reading standard input; Ctrl-D ends it.");
  if (settings.lines) {
    TENACE_TRY(putter.put_lines());
  } else if (bodies.empty()) {
    TENACE_ASSIGN(bodies.emplace_back(), read_message_file("-"));
  }
  for (std::string& body : bodies) TENACE_TRY(putter.put(std::move(body)));
  return client.disconnect();
}

}  // namespace

int run_put(Arguments& arguments) {
  constexpr int64_t kLongestExpirySeconds = 99'999'999;
  PutSettings settings;
  bool persistent = false, not_persistent = false;
  int64_t priority = MQPRI_PRIORITY_AS_Q_DEF, expiry_s = 0;
  std::string correlation_id, reply_queue;
  settings.declare(arguments);
  arguments.positional("TEXT", settings.texts, "One message each");
  arguments.option("-f,--file", "PATH", settings.files, "One message with the file's bytes; can be repeated");
  arguments.flag("--lines", settings.lines, "One message for each line of standard input");
  arguments.flag("--persistent", persistent, "The messages survive a restart");
  arguments.flag("--non-persistent", not_persistent, "A restart purges them").excludes("--persistent");
  arguments.option("--priority", "N", priority, "0 to 9; without it, the queue's DEFPRTY").range(0, 9);
  arguments.option("--expiry", "SECONDS", expiry_s, "Discard them if not got by then")
      .range(1, kLongestExpirySeconds);
  arguments.option("--correl-id", "HEX", correlation_id, "Their CorrelId");
  arguments.option("--reply-to", "QUEUE", reply_queue, "Make them requests, with this reply queue");
  arguments.option("--qmgr", "TARGET", settings.target_queue_manager, "QUEUE is at this other queue manager");
  arguments.flag("-q,--quiet", settings.quiet, "Print nothing but errors");
  arguments.footer(
      "With no TEXT and no file, standard input is one message. Without --persistent or --non-persistent,\n"
      "DEFPSIST of the first queue definition decides; the output says which.\n\n"
      "Examples:\n"
      "  tenace put QM1 PAYMENTS --persistent 'transfer 100'\n"
      "  tenace put QM1 PAYMENTS --persistent --file order.xml\n"
      "  seq 10 | tenace put QM1 ENQUIRIES --non-persistent --lines\n\n"
      "Exit codes: 0 all were put; 1 a put failed, and those before it stay; 2 a mistake in the arguments.");
  if (const auto exit_code = arguments.parse()) return *exit_code;

  MQMD& md = settings.md;
  const size_t count = settings.texts.size() + settings.files.size();
  if (settings.lines && count > 0)
    return arguments.reject("--lines reads standard input, so it takes no TEXT or file");
  if (const Status id = parse_message_id("--correl-id", correlation_id, md.CorrelId); !id.ok()) {
    return arguments.reject(id.error().text);
  }
  if (!reply_queue.empty() && !is_object_name(reply_queue))
    return arguments.reject("--reply-to takes a queue's name");
  if (persistent || not_persistent) md.Persistence = persistent ? MQPER_PERSISTENT : MQPER_NOT_PERSISTENT;
  md.Priority = static_cast<MQLONG>(priority);
  if (expiry_s > 0) md.Expiry = static_cast<MQLONG>(expiry_s * 10);
  if (!reply_queue.empty()) md.MsgType = MQMT_REQUEST;
  set_field(md.ReplyToQ, reply_queue);

  JsonSequence sequence(settings.json && (settings.lines || count > 1));
  const Status status = put_all(arguments, settings, sequence);
  print(sequence.end());
  return message_command_exit(arguments, status);
}

}  // namespace tenace
