#include <cstdio>
#include <cstring>

#include "base/clock.h"
#include "base/reason.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/messages/message_support.h"
#include "cli/monitoring/event_format.h"
#include "cli/samples/sample_support.h"
#include "cli/support/stop_signal.h"
#include "message/parts.h"

namespace tenace {
namespace {

constexpr int64_t kEventPollMs = 100;

struct EventOptions {
  std::string queue_manager;
  std::vector<std::string> queues, topics;
  std::string output = "text";
  std::optional<int64_t> wait_s;
  bool browse = false, as_client = false, as_constants = false, names_sources = false;
};

class EventPrinter {
 public:
  EventPrinter(const EventOptions& options, MQHCONN connection)
      : options_(options), connection_(connection) {}

  Status open();
  // Until it is stopped, or nothing has come for the time allowed.
  Status follow();
  void finish() const {
    if (options_.output == "json_array") print(array_.end());
    if (options_.output == "text") print_line("Processed " + std::to_string(count_) + " messages.");
  }

 private:
  struct Source {
    std::string name;
    bool is_topic;
    MQHOBJ handle;
  };

  static Status failure(const std::string& what, const CallResult& result) {
    return Error{result.reason, what + " failed"};
  }
  // Whether it had a message.
  Result<bool> print_next(const Source& source);
  Status print_event(const Source& source, const MQMD& md, std::string_view body);

  const EventOptions& options_;
  MQHCONN connection_;
  std::vector<Source> sources_;
  std::string buffer_ = std::string(65536, '\0');
  size_t count_ = 0;
  JsonSequence array_{true};
};

Status EventPrinter::open() {
  for (const std::string& name : options_.queues) {
    MQOD od = {MQOD_DEFAULT};
    set_field(od.ObjectName, name);
    MQHOBJ handle = MQHO_UNUSABLE_HOBJ;
    const MQLONG mode = options_.browse ? MQOO_BROWSE : MQOO_INPUT_AS_Q_DEF;
    const CallResult opened = mq_open(connection_, &od, mode | MQOO_FAIL_IF_QUIESCING, &handle);
    // An event queue may be remote, an alias of a topic, or deleted.
    if (!opened.ok() && !options_.names_sources && opened.reason != MQRC_NOT_AUTHORIZED) {
      print_error("amqsevt: " + name + " is left out; reason " + describe_reason(opened.reason));
      continue;
    }
    if (!opened.ok()) return failure("MQOPEN of " + name, opened);
    sources_.push_back({name, false, handle});
  }
  for (std::string topic : options_.topics) {
    MQSD sd = {MQSD_DEFAULT};
    sd.Options = MQSO_CREATE | MQSO_NON_DURABLE | MQSO_MANAGED | MQSO_FAIL_IF_QUIESCING;
    sd.ObjectString.VSPtr = topic.data();
    sd.ObjectString.VSLength = static_cast<MQLONG>(topic.size());
    MQHOBJ handle = MQHO_NONE, subscription = MQHO_NONE;
    if (const CallResult made = mq_sub(connection_, &sd, &handle, &subscription); !made.ok())
      return failure("MQSUB to " + topic, made);
    sources_.push_back({topic, true, handle});
  }
  return {};
}

Status EventPrinter::print_event(const Source& source, const MQMD& md, std::string_view body) {
  ReadEvent event{std::string(field_text(md.ReplyToQMgr)), source.name, source.is_topic, md, body.size()};
  const Content content = MessageParts({format_of(md), SharedBytes(std::string(body))}).data();
  const std::string& format = content.format.name;
  const bool is_pcf =
      format == unpadded(MQFMT_EVENT) || format == unpadded(MQFMT_ADMIN) || format == unpadded(MQFMT_PCF);
  const Status read =
      is_pcf ? decode_pcf(content.data.view(), {content.format.ccsid, content.format.encoding}, event.pcf)
             : Error{MQRC_FORMAT_ERROR, "Its format is '" + format + "'."};
  if (!read.ok()) {
    const std::string problem =
        "Message " + to_hex(bytes_of(md.MsgId)) + " on " + source.name + " is no event. " + read.error().text;
    if (!options_.browse && !source.is_topic)
      return Error{read.reason(), problem + " It stays there; -b reads past it"};
    print_error(problem);
    return {};
  }
  ++count_;
  if (options_.output == "text") {
    print_line(event_text(event, count_, options_.as_constants));
  } else if (const Json json = event_json(event, options_.as_constants); options_.output == "json_array") {
    print(array_.item(json));
  } else {
    print_line(json.dump(options_.output == "json" ? 2 : -1));
  }
  if (std::fflush(stdout) == 0) return {};
  return Error{MQRC_UNEXPECTED_ERROR,
               std::string("The output failed, so the event stays on its queue: ") + std::strerror(errno)};
}

// An event leaves its queue only once it is written.
Result<bool> EventPrinter::print_next(const Source& source) {
  MQMD md = {MQMD_DEFAULT};
  MQGMO gmo = {MQGMO_DEFAULT};
  gmo.Options =
      MQGMO_FAIL_IF_QUIESCING | MQGMO_NO_PROPERTIES | (options_.browse ? MQGMO_BROWSE_NEXT : MQGMO_SYNCPOINT);
  MQLONG length = 0;
  const CallResult got = mq_get(connection_, source.handle, &md, &gmo, static_cast<MQLONG>(buffer_.size()),
                                buffer_.data(), &length);
  if (got.reason == MQRC_NO_MSG_AVAILABLE) return false;
  if (got.reason == MQRC_TRUNCATED_MSG_FAILED) {
    buffer_.resize(length);
    return true;
  }
  if (!got.ok()) return failure("MQGET from " + source.name, got).error();
  const Status printed = print_event(source, md, std::string_view(buffer_).substr(0, length));
  const CallResult ended = printed.ok() ? mq_cmit(connection_) : mq_back(connection_);
  TENACE_TRY(printed);
  if (!ended.ok()) return failure("MQCMIT", ended).error();
  return true;
}

Status EventPrinter::follow() {
  int64_t last_ms = system_clock().steady_ms();
  for (bool had_any = true; pause_unless_stopped(had_any ? 0 : kEventPollMs);) {
    had_any = false;
    for (const Source& source : sources_) {
      TENACE_ASSIGN(const bool had_one, print_next(source));
      had_any |= had_one;
    }
    const int64_t now_ms = system_clock().steady_ms();
    if (had_any) last_ms = now_ms;
    if (!had_any && options_.wait_s && now_ms - last_ms >= *options_.wait_s * 1000) break;
  }
  return {};
}

}  // namespace

int run_amqsevt(Arguments& arguments) {
  EventOptions options;
  arguments.option("-m", "QMGR", options.queue_manager, "The queue manager, if not the default one");
  arguments.option("-q", "QUEUE", options.queues, "A queue to read; repeat it for more");
  arguments.option("-t", "TOPIC", options.topics, "A topic string to subscribe to; repeat it for more");
  arguments.option("-o", "FORMAT", options.output, "How to print")
      .one_of({"text", "json", "json_compact", "json_array"});
  arguments.option("-w", "SECONDS", options.wait_s, "End when nothing has come for this long")
      .range(0, INT32_MAX);
  arguments.flag("-b", options.browse, "Browse, and leave the messages on their queues");
  arguments.flag("-c", options.as_client, "Connect as a client");
  arguments.flag("-d", options.as_constants, "Print the MQI's names, such as MQCA_Q_NAME");
  arguments.footer(
      "With no -q or -t it reads the SYSTEM.ADMIN.*.EVENT queues. MQSAMP_USER_ID names a user, whose "
      "password is\n"
      "read from standard input.");
  if (const auto exit_code = arguments.parse()) return *exit_code;
  options.names_sources = !options.queues.empty() || !options.topics.empty();
  if (!options.names_sources) {
    for (const char* kind : {"PERFM", "CHANNEL", "QMGR", "LOGGER", "PUBSUB", "CONFIG", "COMMAND"})
      options.queues.push_back(std::string("SYSTEM.ADMIN.") + kind + ".EVENT");
  }

  catch_stop_signals();
  MQHCONN connection = MQHC_UNUSABLE_HCONN;
  const MQLONG binding = options.as_client ? MQCNO_CLIENT_BINDING : MQCNO_NONE;
  if (!report_sample("MQCONNX", connect_sample(arguments, options.queue_manager, connection, binding)).ok())
    return 1;
  EventPrinter printer(options, connection);
  Status status = printer.open();
  if (status.ok()) {
    status = printer.follow();
    printer.finish();
  }
  mq_disc(&connection);
  return message_command_exit(arguments, status.reason() == MQRC_Q_MGR_QUIESCING ? Status() : status);
}

}  // namespace tenace
