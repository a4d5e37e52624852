#include "cli/support/input.h"

#include <termios.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstring>

#include "base/text.h"
#include "base/whole_file.h"
#include "message/message.h"

namespace tenace {
namespace {

Error input_too_long(const std::string& what) {
  return {MQRC_MSG_TOO_BIG_FOR_Q_MGR, what + " is longer than 100 MiB, the most that a message can hold"};
}

Error unreadable_input(const std::string& what) {
  return {MQRC_BUFFER_ERROR, "cannot read " + what + ": " + std::strerror(errno)};
}

}  // namespace

Result<std::optional<std::string>> read_input_line() {
  std::string line;
  int next = 0;
  while ((next = getc_unlocked(stdin)) != EOF && next != '\n') {
    if (line.size() == kMaxMessageBytes) return input_too_long("a line");
    line.push_back(static_cast<char>(next));
  }
  if (std::ferror(stdin) != 0) return unreadable_input("standard input");
  return next == EOF && line.empty() ? std::nullopt : std::optional(std::move(line));
}

std::string read_secret_line() {
  termios before{};
  const bool is_terminal = tcgetattr(STDIN_FILENO, &before) == 0;
  termios quiet = before;
  quiet.c_lflag &= ~static_cast<tcflag_t>(ECHO);
  if (is_terminal) tcsetattr(STDIN_FILENO, TCSANOW, &quiet);
  const auto line = read_input_line();
  if (is_terminal) tcsetattr(STDIN_FILENO, TCSANOW, &before);
  const std::string text = line.ok() ? line->value_or("") : "";
  const std::vector<std::string_view> lines = split_lines(text);  // It may come from a file saved on Windows.
  return lines.empty() ? "" : std::string(lines[0]);
}

Result<std::string> read_password_file(const std::string& path) {
  constexpr size_t kMostBytes = 65536;
  TENACE_ASSIGN(const std::string text, read_whole_file(path, kMostBytes));
  const std::vector<std::string_view> lines = split_lines(text);
  if (lines.empty() || lines[0].empty() || text.find('\0') != std::string::npos)
    return Error{MQRC_BUFFER_ERROR, path + " must have the password on its first line, in UTF-8"};
  return std::string(lines[0]);
}

Result<std::string> read_message_file(const std::string& path) {
  Result<std::string> data = read_whole_file(path, kMaxMessageBytes);
  if (data.reason() == MQRC_DATA_LENGTH_ERROR) return input_too_long(path == "-" ? "standard input" : path);
  if (!data.ok()) return Error{MQRC_BUFFER_ERROR, data.error().text};
  return data;
}

}  // namespace tenace
