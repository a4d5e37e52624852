#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/messages/message_support.h"

namespace tenace {
namespace {

struct GetSettings : QueueArguments {
  bool all = false;
  std::optional<int64_t> count;
  int64_t wait_s = 0;
  std::string output;
  MQMD md = default_descriptor();

  bool several() const { return all || count; }
};

// Where messages go. A write has reached the disk, if there is one, when it returns.
class MessageSink {
 public:
  explicit MessageSink(std::string path)
      : path_(std::move(path)), file_(path_.empty() ? STDOUT_FILENO : -1) {}
  MessageSink(const MessageSink&) = delete;
  ~MessageSink() {
    if (!path_.empty() && file_ >= 0) close(file_);
  }

  bool is_terminal() const { return isatty(file_) != 0; }

  Status write(std::string_view bytes) {
    if (file_ < 0) TENACE_TRY(create());
    while (!bytes.empty()) {
      const ssize_t count = ::write(file_, bytes.data(), bytes.size());
      if (count < 0 && errno != EINTR) return failure(std::strerror(errno));
      if (count > 0) bytes.remove_prefix(static_cast<size_t>(count));
    }
    // Pipes and terminals have nothing to sync.
    if (fdatasync(file_) != 0 && errno != EINVAL && errno != EROFS) return failure(std::strerror(errno));
    return {};
  }

 private:
  Status create() {
    file_ = open(path_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    struct stat facts{};
    if (file_ < 0 || fstat(file_, &facts) != 0) return failure(std::strerror(errno));
    if (S_ISREG(facts.st_mode) && facts.st_size > 0)
      return failure("it is not empty, and may hold an earlier message");
    const size_t slash = path_.rfind('/');
    const int folder =
        open(slash == std::string::npos ? "." : path_.substr(0, slash + 1).c_str(), O_RDONLY | O_CLOEXEC);
    if (folder >= 0) {
      fsync(folder);
      close(folder);
    }
    return {};
  }

  Error failure(const std::string& cause) const {
    return {MQRC_BUFFER_ERROR, "cannot write to " + (path_.empty() ? "standard output" : path_) + ": " +
                                   cause + ". The message stays on the queue"};
  }

  std::string path_;
  int file_;
};

std::string rendered_message(const GetCall& got, const GetSettings& settings, bool for_terminal) {
  std::string text;
  if (for_terminal) {
    const std::string readable = readable_text(got).value_or(std::string(got.data.view()));
    for (std::string_view rest = readable; !rest.empty();) {
      const size_t end = std::min(rest.find('\n'), rest.size());
      text += printable(rest.substr(0, end)) + "\n";
      rest.remove_prefix(std::min(end + 1, rest.size()));
    }
  } else {
    text = got.data.view();
  }
  if ((for_terminal || settings.several()) && !text.ends_with('\n')) text += '\n';
  return text;
}

// Each message leaves the queue only after it has been written.
Status get_all(const Arguments& arguments, const GetSettings& settings, MessageSink& sink,
               JsonSequence& sequence, int64_t& taken) {
  TENACE_ASSIGN(Client client, settings.connect(arguments));
  TENACE_ASSIGN(const MQHOBJ queue,
                client.open(settings.queue, MQOO_INPUT_AS_Q_DEF | MQOO_FAIL_IF_QUIESCING));
  for (; taken < settings.count.value_or(settings.all ? INT64_MAX : 1); ++taken) {
    GetCall call;
    call.handle = queue;
    call.md = settings.md;
    call.gmo.Options = MQGMO_SYNCPOINT | MQGMO_WAIT | MQGMO_FAIL_IF_QUIESCING;
    call.gmo.WaitInterval =
        settings.wait_s < 0 ? MQWI_UNLIMITED : static_cast<MQLONG>(settings.wait_s * 1000);
    call.length = client.max_message_bytes();
    const Status got = client.call(call);
    if (got.reason() == MQRC_NO_MSG_AVAILABLE) break;
    TENACE_TRY(got);
    Status written = sink.write(settings.json ? sequence.item(message_json(call))
                                              : rendered_message(call, settings, sink.is_terminal()));
    if (!written.ok()) {
      (void)client.backout();  // If this fails, the connection's end backs out.
      return written;
    }
    TENACE_TRY(client.commit());
  }
  return client.disconnect();
}

}  // namespace

int run_get(Arguments& arguments) {
  constexpr int kNoMessageExit = 3;
  GetSettings settings;
  std::string message_id, correlation_id;
  settings.declare(arguments);
  arguments.flag("-a,--all", settings.all, "Every message, each ending in a line end");
  arguments.option("-n,--count", "N", settings.count, "Up to N messages, likewise")
      .range(1, INT64_MAX)
      .excludes("--all");
  arguments.option("-w,--wait", "SECONDS", settings.wait_s, "How long to wait for each; -1 is for ever")
      .range(-1, INT32_MAX / 1000);
  arguments.option("-o,--output", "PATH", settings.output, "Write to this new file");
  arguments.option("--msg-id", "HEX", message_id, "Only with this MsgId");
  arguments.option("--correl-id", "HEX", correlation_id, "Only with this CorrelId");
  arguments.footer(
      "Takes one message off the queue and writes its bytes. A message leaves the queue only after it has\n"
      "been written, so output that fails loses nothing.\n\n"
      "Examples:\n"
      "  tenace get QM1 PAYMENTS\n"
      "  tenace get QM1 PAYMENTS --wait 30 --output order.xml\n"
      "  tenace get QM1 PAYMENTS --all --json\n\n"
      "Exit codes: 0 done; 1 failed; 2 a mistake in the arguments; 3 no message (0 with --all).");
  if (const auto exit_code = arguments.parse()) return *exit_code;
  for (const Status& id : {parse_message_id("--msg-id", message_id, settings.md.MsgId),
                           parse_message_id("--correl-id", correlation_id, settings.md.CorrelId)}) {
    if (!id.ok()) return arguments.reject(id.error().text);
  }

  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  MessageSink sink(settings.output);
  JsonSequence sequence(settings.json && settings.several());
  int64_t taken = 0;
  Status status = get_all(arguments, settings, sink, sequence, taken);
  if (!sequence.end().empty() && status.reason() != MQRC_BUFFER_ERROR) {
    const Status ended = sink.write(sequence.end());
    if (status.ok()) status = ended;
  }
  if (!status.ok() || taken > 0 || settings.all) return message_command_exit(arguments, status);
  message_command_exit(arguments,
                       Error{MQRC_NO_MSG_AVAILABLE, "no message is available on " + settings.queue});
  return kNoMessageExit;
}

}  // namespace tenace
