#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>

#include <fmt/core.h>

#include "admin/mqsc/mqsc_output.h"
#include "cli/administration/mqsc_link.h"
#include "cli/administration/mqsc_terminal.h"
#include "cli/administration/table_editor.h"
#include "cli/commands.h"

namespace tenace {
namespace {

constexpr int kSomeCommandFailed = 10;
constexpr int kCouldNotRun = 20;

std::string counted(size_t count, std::string_view none, std::string_view one, std::string_view several) {
  if (count <= 1) return std::string(count == 0 ? none : one);
  return fmt::format("{} {}", count, several);
}

class MqscRun {
 public:
  // With neither a link nor a table, commands are only checked.
  MqscRun(MqscLink* link, TableEditor* table, bool echo) : link_(link), table_(table), echo_(echo) {}

  void take_line(std::string_view line, bool too_long = false) {
    if (ended_) return;
    if (echo_) {
      const bool starts_command = !reader_.in_statement() && !admin::StatementReader::is_comment(line);
      print_line(fmt::format("{:>6} : {}", starts_command ? std::to_string(read_ + 1) : "", echoed(line)));
    }
    if (const auto statement = reader_.add_line(line, too_long)) take(*statement);
  }

  void read_terminal() {
    while (!ended_) {
      const auto line =
          edit_mqsc_line(reader_.in_statement() ? "       : " : fmt::format("{:>6} : ", read_ + 1));
      if (!line) return print_line();
      take_line(*line);
    }
  }

  // Each command runs as soon as it has arrived, so that another program can hold a conversation over pipes.
  void read_stream(int descriptor) {
    admin::LineDecoder decoder([this](std::string_view line, bool too_long) { take_line(line, too_long); });
    std::string buffer(size_t{64} << 10, '\0');
    while (!ended_) {
      const ssize_t count = read(descriptor, buffer.data(), buffer.size());
      if (count == 0) return decoder.finish();
      if (count > 0) decoder.feed(std::string_view(buffer).substr(0, count));
      if (count < 0 && errno != EINTR)
        give_up(fmt::format("TEN3004E: Cannot read the commands: {}.", std::strerror(errno)));
      std::fflush(stdout);
    }
  }

  // Prints the summary, and returns the exit code.
  int finish() {
    if (const auto unfinished = reader_.finish(); unfinished && !ended_) take(*unfinished);
    print_line(counted(read_, "No MQSC commands read.", "One MQSC command read.", "MQSC commands read."));
    print_line(counted(malformed_, "No commands have a syntax error.", "One command has a syntax error.",
                       "commands have a syntax error."));
    if (link_ || table_) {
      print_line(counted(failed_, "All valid MQSC commands were processed.",
                         "One valid MQSC command could not be processed.",
                         "valid MQSC commands could not be processed."));
    }
    return cut_short_ ? kCouldNotRun : malformed_ + failed_ > 0 ? kSomeCommandFailed : 0;
  }

 private:
  static std::string echoed(std::string_view line) {
    std::string text(line);
    std::ranges::replace(text, '\t', ' ');
    return printable(text);
  }

  void take(const admin::Statement& statement) {
    ended_ = statement.ends_script();
    if (ended_) return;
    ++read_;
    const admin::Parsed parsed = admin::parse_mqsc(statement);
    if (parsed.error) {
      ++malformed_;
      print(admin::format_syntax_error(statement, parsed));
    } else if (link_ || table_) {
      const Result<admin::MqscAnswer> answer =
          link_ ? link_->run(statement.text) : table_->run(parsed.command);
      failed_ += !answer.ok() || answer->reason != MQRC_NONE;
      answer.ok() ? print(answer->output) : give_up(describe_link_error(answer.error()));
    }
    std::fflush(stdout);
  }

  void give_up(const std::string& why) {
    print_line(why);
    ended_ = cut_short_ = true;
  }

  MqscLink* link_;
  TableEditor* table_;
  bool echo_;
  admin::StatementReader reader_;
  size_t read_ = 0, malformed_ = 0, failed_ = 0;
  bool ended_ = false, cut_short_ = false;
};

int report_no_run(const std::string& why) {
  print_line(why + "\n\nNo MQSC commands read.");
  return kCouldNotRun;
}

}  // namespace

int run_runmqsc(Arguments& arguments) {
  MqscTarget target;
  std::string file;
  bool verify = false, quiet = false, for_table = false;
  arguments.positional("QMGR", target.queue_manager, "The queue manager; without it, the default one");
  arguments.flag("-v", verify, "Check the commands without running them; needs no queue manager");
  arguments.flag("-e", quiet, "Do not echo the commands");
  arguments.option("-f", "FILE", file, "Read the commands from FILE, not from standard input");
  arguments.flag("-c", target.client, "Connect as a client, through MQSERVER or a channel table");
  arguments.flag("-n", for_table, "Edit the JSON channel table that MQCHLLIB and MQCHLTAB name")
      .excludes("-c")
      .excludes("QMGR");
  target.declare_options(arguments);
  arguments.option("-m", "LOCAL", target.via,
                   "The queue manager to send the commands from; with -w, the default one");
  arguments.footer(
      "Example: echo \"DEFINE QLOCAL(PAYMENTS) DEFPSIST(YES)\" | runmqsc QM1\n"
      "Exits with 0 if every command succeeded, 10 if one failed, 20 if it could not run them all.");
  if (const auto exit_code = arguments.parse()) return *exit_code;

  print_line("Tenace " TENACE_VERSION
             " runmqsc. Copyright the Tenace authors, under the Apache License 2.0.");
  const int input = file.empty() ? STDIN_FILENO : open(file.c_str(), O_RDONLY | O_CLOEXEC);
  if (input < 0)
    return report_no_run(fmt::format("TEN3004E: Cannot read {}: {}.", printable(file), std::strerror(errno)));
  std::optional<MqscLink> link;
  std::optional<TableEditor> table;
  if (for_table && !verify) {
    Result<TableEditor> opened = TableEditor::open();
    if (!opened.ok()) return report_no_run("TEN3004E: " + printable(opened.error().text) + ".");
    table.emplace(std::move(*opened));
  } else if (!verify) {
    Result<MqscLink> connected = MqscLink::connect(target);
    if (!connected.ok()) return report_no_run(describe_link_error(connected.error()));
    link.emplace(std::move(*connected));
  }
  const std::string name = link ? link->queue_manager() : target.queue_manager;
  print_line(table          ? "Starting local MQSC for '" + printable(table->path()) + "'.\n\n"
             : name.empty() ? "Starting MQSC.\n\n"
                            : "Starting MQSC for queue manager " + printable(name) + ".\n\n");
  std::fflush(stdout);

  const bool interactive = file.empty() && isatty(STDIN_FILENO) && isatty(STDOUT_FILENO);
  MqscRun run(link ? &*link : nullptr, table ? &*table : nullptr, !quiet && !interactive);
  interactive ? run.read_terminal() : run.read_stream(input);
  return run.finish();
}

}  // namespace tenace
