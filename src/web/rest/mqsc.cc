// IBM's MQSC resource: a command as text or as JSON. One that fails is still answered with 200.
#include <algorithm>

#include "admin/mqsc/mqsc_output.h"
#include "admin/mqsc/mqsc_parser.h"
#include "web/handlers.h"
#include "web/rest/json_command.h"

namespace tenace::web {
namespace {

Json result_codes(Reason reason) {
  return Json::object(
      {{"completionCode", reason == MQRC_NONE ? MQCC_OK : MQCC_FAILED}, {"reasonCode", reason}});
}

Json note_lines(const admin::Reply& reply) {
  Json lines = Json::array().push(reply.script.value_or(std::string(reply.note.id) + ": " + reply.note.text));
  for (const admin::Note& warning : reply.warnings) lines.push(std::string(warning.id) + ": " + warning.text);
  return lines;
}

Json record_line(const admin::Note& note, const admin::Record& record) {
  std::string text = admin::format_reply({.note = note, .records = {record}});
  std::erase(text, '\n');
  return Json::array().push(std::move(text));
}

HttpResponse command_response(const admin::Reply& reply, bool as_json) {
  Json responses = Json::array();
  for (const admin::Record& record : reply.records) {
    Json response = result_codes(reply.reason);
    as_json ? response.set("parameters", record_to_json(record))
            : response.set("text", record_line(reply.note, record));
    responses.push(std::move(response));
  }
  if (reply.records.empty())
    responses.push(result_codes(reply.reason).set(as_json ? "message" : "text", note_lines(reply)));
  const bool ok = reply.reason == MQRC_NONE;
  Json json = Json::object();
  return json_response(json.set("commandResponse", std::move(responses))
                           .set("overallCompletionCode", ok ? MQCC_OK : MQCC_FAILED)
                           .set("overallReasonCode", ok ? MQRC_NONE : MQRCCF_COMMAND_FAILED));
}

// Strict clients refuse a member that IBM MQ 9.4.0 does not have, so such a one comes only if it is named.
void leave_out_extensions(admin::Reply& reply, const std::vector<Selector>& named) {
  for (admin::Record& record : reply.records) {
    std::erase_if(record, [&](const admin::Parameter& field) {
      const Selector selector = field.attribute->selector;
      const bool is_later = field.attribute->kinds == kinds::kTopic &&
                            (selector == MQIA_OTEL_TRACE || selector == MQIA_OTEL_PROPAGATION_CONTROL);
      return (is_later || is_own_selector(selector)) && std::ranges::count(named, selector) == 0;
    });
  }
}

// An ALTER may leave out the CHLTYPE or AUTHTYPE that its object has.
std::string with_subtype(const Call& call, std::string text) {
  const admin::Parsed parsed = admin::parse_mqsc({text, {{0, 1}}});
  const admin::CommandSpec* spec = parsed.command.spec;
  if (!parsed.error || spec == nullptr || spec->verb != "ALTER" || parsed.command.kind != nullptr)
    return text;
  const Catalog& catalog = call.engine().catalog();
  for (const Kind& kind : all_kinds()) {
    const Object* object =
        (kind.bit & spec->kinds) != 0 ? catalog.find(kind.type, parsed.command.name) : nullptr;
    if (object != nullptr && may_see(catalog, call.principal, kind.type, object->name()))
      return text.append(" ")
          .append(admin::subtype_attribute(spec->kinds)->name)
          .append("(")
          .append(object->kind().subtype_word)
          .append(")");
  }
  return text;
}

}  // namespace

Status run_command(const CallPtr& call) {
  TENACE_ASSIGN(const Json body, call->json_body());
  const bool as_json = body["type"].text() == "runCommandJSON";
  std::string text(trim(body["parameters"]["command"].text()));
  if (as_json) {
    TENACE_ASSIGN(text, mqsc_from_json(body));
  } else if (body["type"].text() != "runCommand" || text.empty()) {
    return bad_request("type must be runCommand, with MQSC in parameters.command, or runCommandJSON.");
  }
  const Result<admin::Command> command = parse_command(with_subtype(*call, std::move(text)));
  if (!command.ok()) {
    call->reply(
        command_response({command.reason(), {"AMQ8405I", "Syntax error. " + command.error().text}}, as_json));
    return {};
  }
  admin::execute(call->manager(), call->principal, *command,
                 [call, as_json, named = command->requested](admin::Reply reply) {
                   const size_t items = reply.items();
                   call->reply_with(items, [reply = std::move(reply), as_json, named]() mutable {
                     if (as_json) leave_out_extensions(reply, named);
                     return command_response(reply, as_json);
                   });
                 });
  return {};
}

}  // namespace tenace::web
