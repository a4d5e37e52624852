// One program, `tenace`, which also answers to the IBM command names through links.
#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

#include "cli/commands.h"

namespace tenace {
namespace {

constexpr int kUsageExitCode = 2;

struct CommandRow {
  std::string_view words;
  int (*run)(Arguments&);
  int usage_exit_code;
  std::string_view summary;
  bool ibm;
};

constexpr CommandRow kCommandRows[] = {
#define TENACE_COMMAND(words, function, summary) {words, function, kUsageExitCode, summary, false},
#define IBM_COMMAND(name, function, usage_exit_code, summary) \
  {name, function, usage_exit_code, summary, true},
#include "cli/commands.inc"
#undef TENACE_COMMAND
#undef IBM_COMMAND
};

const CommandRow* find_command_row(std::string_view words) {
  for (const CommandRow& row : kCommandRows) {
    if (row.words == words) return &row;
  }
  return nullptr;
}

std::string list_commands(bool ibm, std::string_view prefix) {
  constexpr size_t kNameWidth = 16;
  std::string list;
  for (const CommandRow& row : kCommandRows) {
    if (row.ibm != ibm || !row.words.starts_with(prefix)) continue;
    std::string line = "  " + std::string(row.words) + " ";
    if (line.size() < kNameWidth) line.resize(kNameWidth, ' ');
    list += line + std::string(row.summary) + "\n";
  }
  return list;
}

std::string overview() {
  return "Tenace is a queue manager for programs and scripts written for IBM MQ.\n\n"
         "Usage: tenace COMMAND [ARGUMENTS]\n\nCommands:\n" +
         list_commands(false, "") + "\nIBM's commands, which also run by their own names:\n" +
         list_commands(true, "") +
         "\n'tenace COMMAND --help' explains one. Queue managers live in $TENACE_HOME.\n";
}

int run_command_row(const CommandRow& row, std::vector<std::string> words) {
  const std::string program = (row.ibm ? "" : "tenace ") + std::string(row.words);
  Arguments arguments(program, std::string(row.summary), row.usage_exit_code, std::move(words));
  return row.run(arguments);
}

// Otherwise a file of the store could get the number of a closed stream, and be printed to. Each stand-in is
// opened the wrong way round, so that using it still fails.
void occupy_closed_streams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(stream, F_GETFD) < 0) open("/dev/null", stream == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

bool asks_for_help(std::string_view word) { return word == "--help" || word == "-h" || word == "help"; }

int dispatch_command(std::string_view program, std::vector<std::string> words) {
  if (const CommandRow* row = find_command_row(program); row != nullptr && row->ibm) {
    return run_command_row(*row, std::move(words));
  }
  if (words.size() > 1 && words[0] == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }
  if (words.empty() || asks_for_help(words[0])) {
    std::fputs(overview().c_str(), words.empty() ? stderr : stdout);
    return words.empty() ? kUsageExitCode : 0;
  }
  if (words[0] == "--version") {
    print_line("tenace " TENACE_VERSION);
    return 0;
  }
  if (const CommandRow* row = words.size() > 1 ? find_command_row(words[0] + " " + words[1]) : nullptr) {
    return run_command_row(*row, {words.begin() + 2, words.end()});
  }
  if (const CommandRow* row = find_command_row(words[0])) {
    return run_command_row(*row, {words.begin() + 1, words.end()});
  }
  if (const std::string group = list_commands(false, words[0] + " "); !group.empty()) {
    const bool help = words.size() > 1 && asks_for_help(words[1]);
    std::fprintf(help ? stdout : stderr, "Usage: tenace COMMAND [ARGUMENTS]\n\nCommands:\n%s", group.c_str());
    return help ? 0 : kUsageExitCode;
  }
  print_error("tenace: there is no command '" + words[0] + "'. Run 'tenace --help' for the list.");
  return kUsageExitCode;
}

}  // namespace
}  // namespace tenace

int main(int argc, char** argv) {
  if (argc < 1) return tenace::kUsageExitCode;
  tenace::occupy_closed_streams();
  std::signal(SIGXFSZ, SIG_IGN);  // A write past the file size limit then fails like any other.
  const std::string_view path = argv[0];
  const int exit_code = tenace::dispatch_command(path.substr(path.rfind('/') + 1), {argv + 1, argv + argc});
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return exit_code;
  tenace::print_error(std::string("Cannot write the output: ") + std::strerror(errno));
  return exit_code != 0 ? exit_code : 1;
}
