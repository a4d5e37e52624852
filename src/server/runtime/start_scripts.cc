#include "server/runtime/start_scripts.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <ranges>

#include "admin/mqsc/mqsc_parser.h"
#include "engine/engine.h"
#include "server/runtime/plain_files.h"
#include "server/runtime/uniform_cluster.h"

namespace tenace {

Result<std::vector<StartScript>> read_scripts(const std::vector<std::string>& paths) {
  std::vector<std::string> files;
  for (const std::string& path : paths) std::ranges::move(files_at(path, ".mqsc"), std::back_inserter(files));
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
  std::error_code ignored;
  std::string text = path.empty() ? "" : std::filesystem::absolute(path, ignored).string();
  for (const std::string& variable : variables) text += "\n" + variable;
  return replace_plain_file(paths.start_scripts(), text, Sync::kYes);
}

Status apply_configured_scripts(const StartingManager& starting, const QueueManagerPaths& paths,
                                AutoSettings settings) {
  std::vector<std::string> script_paths;
  if (const std::string file = paths.start_scripts(); access(file.c_str(), F_OK) == 0) {
    TENACE_ASSIGN(const std::string text, read_plain_file(file, kMaxStartScriptBytes));
    const std::vector<std::string_view> lines = split(text, '\n');
    if (!lines.empty() && !trim(lines.front()).empty()) script_paths.emplace_back(trim(lines.front()));
    for (const std::string_view line : lines | std::views::drop(1)) {
      const size_t equals = line.find('=');
      if (equals != std::string_view::npos)
        settings.variables.emplace_back(line.substr(0, equals), trim(line.substr(equals + 1)));
    }
  }
  if (!settings.mqsc_path.empty()) script_paths.push_back(settings.mqsc_path);
  if (script_paths.empty() && !settings.cluster) return {};

  TENACE_ASSIGN(auto scripts, read_scripts(script_paths));
  for (StartScript& script : scripts) {
    script.inserts = {{"+QMNAME+", paths.name}};
    if (settings.cluster) script.inserts.emplace_back("+AUTOCL+", settings.cluster->name);
    for (const auto& [name, value] : settings.variables) script.inserts.emplace_back("+" + name + "+", value);
  }
  if (!settings.cluster) return apply_scripts(starting, scripts);
  const Catalog& catalog = starting.manager.engine.catalog();
  scripts.insert(scripts.begin(), repository_script(*settings.cluster, catalog));
  Status applied = apply_scripts(starting, scripts);
  if (applied.reason() == MQRC_Q_MGR_NOT_AVAILABLE) return applied;
  TENACE_ASSIGN(StartScript senders, senders_script(*settings.cluster, catalog));
  TENACE_TRY(apply_scripts(starting, {std::move(senders)}));
  return applied;
}

}  // namespace tenace
