#include "admin/mqsc/mqsc.h"

#include <deque>
#include <memory>

#include <fmt/core.h>

#include "admin/mqsc/mqsc_output.h"
#include "engine/engine.h"

namespace tenace::admin {
namespace {

struct ScriptRun {
  const QueueManager& manager;
  Principal principal;
  std::function<void(ScriptOutcome)> done;
  std::deque<Statement> statements;
  ScriptOutcome outcome;
};

std::string located(int line, const Note& note) {
  return fmt::format("line {}: {}: {}", line, note.id, printable(note.text));
}

void run_next(const std::shared_ptr<ScriptRun>& run) {
  while (!run->statements.empty()) {
    const Statement statement = std::move(run->statements.front());
    run->statements.pop_front();
    ++run->outcome.commands;
    const Parsed parsed = parse_mqsc(statement);
    if (parsed.error) {
      run->outcome.failures.push_back(
          located(statement.line_at(parsed.error->begin), {"AMQ8405I", parsed.error->text}));
      continue;
    }
    return execute(run->manager, run->principal, parsed.command,
                   [run, line = statement.first_line()](const Reply& reply) {
                     if (reply.reason != MQRC_NONE)
                       run->outcome.failures.push_back(located(line, reply.note));
                     for (const Note& warning : reply.warnings)
                       run->outcome.warnings.push_back(located(line, warning));
                     run_next(run);
                   });
  }
  run->manager.engine.when_durable([run] { run->done(std::move(run->outcome)); });
}

MqscAnswer answer_for(const Reply& reply) {
  std::string output = format_reply(reply);
  if (output.size() <= kMaxReplyBytes) return {reply.reason, std::move(output)};
  const Error error{MQRCCF_DATA_TOO_LARGE,
                    fmt::format("The output is longer than {} MiB. Narrow the name.", kMaxReplyBytes >> 20)};
  return {error.reason, format_reply(failure(error))};
}

}  // namespace

void run_mqsc(const QueueManager& manager, const Principal& principal, std::string_view text,
              std::function<void(MqscAnswer)> done) {
  text = trim(text);
  if (text.ends_with(';')) text.remove_suffix(1);
  Statement statement{std::string(text.substr(0, kMaxCommandBytes)), {{0, 1}}};
  if (text.size() > kMaxCommandBytes) {
    statement.fault = fmt::format("A command may have at most {} bytes.", kMaxCommandBytes);
  }
  const Parsed parsed = parse_mqsc(statement);
  if (parsed.error) {
    return manager.engine.when_durable(
        [done = std::move(done), output = format_syntax_error(statement, parsed)] {
          done({MQRCCF_PARM_SYNTAX_ERROR, output});
        });
  }
  execute(manager, principal, parsed.command,
          [&slices = manager.slices, done = std::move(done)](Reply reply) {
            const size_t items = reply.items();
            slices.compute(items, [reply = std::move(reply)] { return answer_for(reply); }, done);
          });
}

void run_script(const QueueManager& manager, const Principal& principal, std::string_view script,
                std::function<void(ScriptOutcome)> done) {
  const auto run = std::make_shared<ScriptRun>(ScriptRun{manager, principal, std::move(done)});
  for_each_statement(script, [&](const Statement& statement) { run->statements.push_back(statement); });
  run_next(run);
}

}  // namespace tenace::admin
