// Valid MQSC that Tenace has nothing behind. It is no syntax error: it fails, and says why.
#include <algorithm>

#include <fmt/core.h>

#include "admin/command.h"
#include "base/text.h"

namespace tenace::admin {
namespace {

struct Unbuilt {
  std::string_view why;
  std::string_view commands;
};
constexpr Unbuilt kUnbuilt[] = {
    {"Tenace needs no channel initiator, and its command server always runs",
     "START CHINIT,STOP CHINIT,DISPLAY CHINIT,START CMDSERV,STOP CMDSERV"},
    {"Tenace's log reclaims its own space", "SET LOG,DISPLAY LOG,DEFINE LOG,ARCHIVE LOG"},
    {"Tenace does not speak MQTT or AMQP", "PURGE CHANNEL"},
    {"it is not built", "DISPLAY APSTATUS,DISPLAY ENTAUTH,DISPLAY AUTHSERV"},
    {"it is for z/OS",
     "ALTER BUFFPOOL,DEFINE BUFFPOOL,DELETE BUFFPOOL,ALTER CFSTRUCT,BACKUP CFSTRUCT,DEFINE CFSTRUCT,DELETE "
     "CFSTRUCT,"
     "DISPLAY CFSTRUCT,RECOVER CFSTRUCT,RESET CFSTRUCT,DISPLAY CFSTATUS,ALTER PSID,DEFINE PSID,DELETE PSID,"
     "ALTER STGCLASS,DEFINE STGCLASS,DELETE STGCLASS,DISPLAY STGCLASS,ALTER SMDS,DISPLAY SMDS,RESET SMDS,"
     "DISPLAY SMDSCONN,START SMDSCONN,STOP SMDSCONN,ALTER SECURITY,DISPLAY SECURITY,RVERIFY SECURITY,ALTER "
     "TRACE,"
     "DISPLAY TRACE,START TRACE,STOP TRACE,DEFINE MAXSMSGS,DISPLAY MAXSMSGS,DISPLAY ARCHIVE,SET ARCHIVE,"
     "DISPLAY SYSTEM,SET SYSTEM,DISPLAY GROUP,DISPLAY THREAD,DISPLAY USAGE,MOVE QLOCAL,RECOVER BSDS,RESET "
     "TPIPE,"
     "RESOLVE INDOUBT,START QMGR,STOP QMGR"},
};

Result<Reply> refuse_unbuilt(const Request& request) {
  const CommandSpec& spec = *request.command.spec;
  const std::string text = fmt::format("{} {} does nothing here: {}.", spec.verb, spec.noun, spec.unbuilt);
  // What these two ask for is already so.
  if (spec.verb == "START" && (spec.noun == "CHINIT" || spec.noun == "CMDSERV"))
    return Reply{.note = {"TEN3001W", text}};
  return Error{MQRCCF_COMMAND_FAILED, text};
}

}  // namespace

void add_unbuilt_commands(std::vector<CommandSpec>& table) {
  for (const auto& [why, commands] : kUnbuilt) {
    for (const std::string_view command : split(commands, ',')) {
      const std::vector<std::string_view> words = split(command, ' ');
      const auto is_it = [&](const CommandSpec& spec) {
        return spec.verb == words[0] && spec.noun == words[1];
      };
      if (std::ranges::any_of(table, is_it)) continue;
      table.push_back({.verb = words[0],
                       .noun = words[1],
                       .name_rule = NameRule::kNone,
                       .run = refuse_unbuilt,
                       .unbuilt = why});
    }
  }
}

}  // namespace tenace::admin
