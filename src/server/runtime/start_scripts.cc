#include "server/runtime/start_scripts.h"

#include <unistd.h>

#include <ranges>

#include <climits>

#include "admin/mqsc/mqsc_parser.h"
#include "base/file_system.h"
#include "server/runtime/plain_files.h"

namespace tenace {

Result<std::vector<StartScript>> read_scripts(const std::vector<std::string>& paths) {
  std::vector<std::string> files;
  for (const std::string& path : paths) {
    const auto names = posix_file_system().list(path);
    if (!names.ok()) files.push_back(path);
    for (const std::string& name : names.ok() ? *names : std::vector<std::string>()) {
      if (name.ends_with(".mqsc")) files.push_back(path + "/" + name);
    }
  }
  std::vector<StartScript> scripts;
  for (const std::string& file : files) {
    TENACE_ASSIGN(std::string text, read_plain_file(file, kMaxStartScriptBytes));
    scripts.push_back({file, std::move(text)});
  }
  return scripts;
}

// The event loop does not run between the commands, so no application sees a script half applied.
Status apply_scripts(const StartingManager& starting, const std::vector<StartScript>& scripts) {
  Principal owner{.user = "mqm", .owner = true, .origin = MQEVO_INIT};
  Status first_failure;
  size_t unanswered = 0;
  const auto fail = [&](const std::string& place, Reason reason, const admin::Note& note) {
    const std::string text = place + std::string(note.id) + ": " + note.text;
    starting.manager.logger.error("TEN5009", text);
    if (first_failure.ok()) first_failure = Error{reason, text};
  };
  for (const StartScript& script : scripts) {
    owner.place = script.origin;
    admin::for_each_statement(script.text, [&](admin::Statement statement) {
      for (const auto& [name, value] : script.inserts)
        statement.text = replace_all(statement.text, name, value);
      const std::string place =
          script.origin.empty() ? "" : script.origin + ":" + std::to_string(statement.first_line()) + ": ";
      const admin::Parsed parsed = admin::parse_mqsc(statement);
      if (parsed.error) return fail(place, MQRCCF_PARM_SYNTAX_ERROR, {"AMQ8405I", parsed.error->text});
      ++unanswered;
      admin::execute(starting.manager, owner, parsed.command, [&, place](const admin::Reply& reply) {
        --unanswered;
        if (reply.reason != MQRC_NONE) fail(place, reply.reason, reply.note);
        for (const admin::Note& warning : reply.warnings)
          starting.manager.logger.warning("TEN5009", place + warning.text);
      });
    });
  }
  if (!starting.run_until([&] { return unanswered == 0; }))
    return Error{MQRC_Q_MGR_NOT_AVAILABLE, "another instance took over"};
  return first_failure;
}

Status configure_scripts(const QueueManagerPaths& paths, const std::string& path,
                         const std::vector<std::string>& variables) {
  char current[PATH_MAX];
  if (!path.starts_with('/') && getcwd(current, sizeof current) == nullptr) return path_error("find", path);
  std::string text = path.starts_with('/') ? path : current + ("/" + path);
  for (const std::string& variable : variables) text += "\n" + variable;
  return replace_plain_file(paths.start_scripts(), text, Sync::kYes);
}

Status apply_configured_scripts(const StartingManager& starting, const QueueManagerPaths& paths) {
  const std::string file = paths.start_scripts();
  if (access(file.c_str(), F_OK) != 0) return {};
  TENACE_ASSIGN(const std::string text, read_plain_file(file, kMaxStartScriptBytes));
  const std::vector<std::string_view> lines = split(trim(text), '\n');
  TENACE_ASSIGN(auto scripts, read_scripts({std::string(trim(lines.front()))}));
  for (StartScript& script : scripts) {
    script.inserts = {{"+QMNAME+", paths.name}};
    for (const std::string_view line : lines | std::views::drop(1)) {
      const size_t equals = line.find('=');
      if (equals != std::string_view::npos)
        script.inserts.emplace_back("+" + std::string(line.substr(0, equals)) + "+",
                                    trim(line.substr(equals + 1)));
    }
  }
  return apply_scripts(starting, scripts);
}

}  // namespace tenace
