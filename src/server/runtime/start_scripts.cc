#include "server/runtime/start_scripts.h"

#include <unistd.h>

#include <climits>

#include "admin/mqsc/mqsc_parser.h"
#include "base/file_system.h"
#include "server/runtime/plain_files.h"

namespace tenace {

Result<std::vector<StartScript>> read_scripts(const std::string& path) {
  std::vector<std::string> files = {path};
  if (const auto names = posix_file_system().list(path); names.ok()) {
    files.clear();
    for (const std::string& name : *names) {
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
  const Principal owner{"mqm", {}, true};
  Status first_failure;
  size_t unanswered = 0;
  const auto fail = [&](const std::string& place, Reason reason, const admin::Note& note) {
    const std::string text = place + std::string(note.id) + ": " + note.text;
    starting.manager.logger.error("TEN5009", text);
    if (first_failure.ok()) first_failure = Error{reason, text};
  };
  for (const StartScript& script : scripts) {
    admin::for_each_statement(script.text, [&](const admin::Statement& statement) {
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

Status configure_scripts(const QueueManagerPaths& paths, const std::string& path) {
  char current[PATH_MAX];
  if (!path.starts_with('/') && getcwd(current, sizeof current) == nullptr) return path_error("find", path);
  const std::string absolute = path.starts_with('/') ? path : current + ("/" + path);
  return replace_plain_file(paths.start_scripts(), absolute, Sync::kYes);
}

Status apply_configured_scripts(const StartingManager& starting, const QueueManagerPaths& paths) {
  const std::string file = paths.start_scripts();
  if (access(file.c_str(), F_OK) != 0) return {};
  TENACE_ASSIGN(const std::string path, read_plain_file(file, PATH_MAX));
  TENACE_ASSIGN(const auto scripts, read_scripts(std::string(trim(path))));
  return apply_scripts(starting, scripts);
}

}  // namespace tenace
