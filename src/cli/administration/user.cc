// `tenace user add`, `remove` and `list`.
#include <unistd.h>

#include <cstdio>

#include "auth/users.h"
#include "base/json.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/support/control_support.h"
#include "cli/support/input.h"
#include "server/access/user_requests.h"

namespace tenace {
namespace {

Result<std::vector<std::string>> ask_about_users(const std::string& name,
                                                 const std::vector<std::string>& words) {
  return ask_running_or_stopped(name, kUserVerb, words, [&](Engine& engine, const Principal& owner) {
    return answer_user_request(engine, owner, words);
  });
}

int report_user_error(const Arguments& arguments, const Error& error) {
  print_error(arguments.program() + ": " + error.text);
  return 1;
}

std::string read_new_password() {
  const bool is_terminal = isatty(STDIN_FILENO) == 1;
  if (is_terminal) std::fputs("Password: ", stderr);
  std::string password = read_secret_line();
  if (is_terminal) std::fputs("\n", stderr);
  if (password.ends_with('\r')) password.pop_back();
  return password;
}

}  // namespace

int run_user_add(Arguments& arguments) {
  std::string queue_manager, user;
  std::vector<std::string> groups;
  bool from_input = false;
  arguments.positional("QMGR", queue_manager, "The queue manager, running or stopped").required();
  arguments.positional("USER", user, "The user's name").required();
  arguments.flag("--password-stdin", from_input, "The password is the first line of standard input");
  arguments.option("--group", "GROUP", groups,
                   "A group of the user; repeat it for more. Members of mqm administer");
  arguments.footer(
      "For a user that exists it sets a new password, and new groups if any are given.\n"
      "Example: tenace user add QM1 payments --password-stdin --group apps < password.txt");
  if (const auto exit_code = arguments.parse()) return *exit_code;
  if (!from_input && isatty(STDIN_FILENO) != 1)
    return arguments.reject("--password-stdin is needed away from a terminal");

  const Result<std::string> hash = hash_password(read_new_password());
  if (!hash.ok()) return report_user_error(arguments, hash.error());
  std::vector<std::string> words = {"add", user, *hash};
  words.insert(words.end(), groups.begin(), groups.end());
  const auto answer = ask_about_users(queue_manager, words);
  if (!answer.ok()) return report_user_error(arguments, answer.error());
  print_line("User '" + user + "' " + answer->at(0) + ".");
  return 0;
}

int run_user_remove(Arguments& arguments) {
  std::string queue_manager, user;
  arguments.positional("QMGR", queue_manager, "The queue manager, running or stopped").required();
  arguments.positional("USER", user, "The user's name").required();
  arguments.footer("Its connections are ended, and its authority records are deleted.");
  if (const auto exit_code = arguments.parse()) return *exit_code;
  const auto answer = ask_about_users(queue_manager, {"remove", user});
  if (!answer.ok()) return report_user_error(arguments, answer.error());
  print_line("User '" + user + "' removed.");
  return 0;
}

int run_user_list(Arguments& arguments) {
  std::string queue_manager;
  bool json = false;
  arguments.positional("QMGR", queue_manager, "The queue manager, running or stopped").required();
  arguments.flag("--json", json, "Print JSON");
  if (const auto exit_code = arguments.parse()) return *exit_code;
  const auto answer = ask_about_users(queue_manager, {"list"});
  if (!answer.ok()) return report_user_error(arguments, answer.error());

  std::vector<std::vector<std::string>> rows = {{"USER", "GROUPS"}};
  Json users = Json::array();
  for (size_t i = 0; i + 1 < answer->size(); i += 2) {
    const std::vector<std::string>& row = rows.emplace_back(std::vector{(*answer)[i], (*answer)[i + 1]});
    Json groups = Json::array();
    for (const std::string_view group : split(row[1], ',')) {
      if (!group.empty()) groups.push(group);
    }
    users.push(Json::object({{"name", row[0]}, {"groups", std::move(groups)}}));
  }
  json ? print_line(Json::object({{"users", std::move(users)}}).dump(2)) : print_table(rows);
  return 0;
}

}  // namespace tenace
