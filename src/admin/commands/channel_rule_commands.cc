// DISPLAY CHLAUTH, and the table of both commands.
#include <fmt/core.h>

#include "admin/commands/channel_rule_fields.h"
#include "admin/handlers.h"
#include "auth/profile.h"
#include "auth/rights.h"
#include "auth/users.h"
#include "engine/engine.h"

namespace tenace::admin {
namespace {

// The rule that a connection would meet, or else the user that it would run as.
Result<const Object*> run_check(const Catalog& catalog, const Command& command, std::string& user) {
  const ChannelCaller caller{command.name,
                             command.text(MQCACH_CONNECTION_NAME),
                             command.text(MQCACH_SSL_PEER_NAME),
                             command.text(MQCA_SSL_CERT_ISSUER_NAME),
                             command.text(MQCACH_CLIENT_USER_ID),
                             command.text(MQCA_REMOTE_Q_MGR_NAME)};
  if (caller.address.empty() || caller.user.empty() == caller.queue_manager.empty()) {
    return Error{MQRCCF_CHLAUTH_RUNCHECK_ERROR,
                 "MATCH(RUNCHECK) needs ADDRESS, and either CLNTUSER or QMNAME."};
  }
  if (const Object* rule = match_blocked_address(catalog, caller.address).rule) return rule;
  const Object* mapping = match_mapping(catalog, caller).rule;
  if (mapping && is_blocking_rule(*mapping)) return mapping;
  const Object* channel = catalog.find(ObjectType::kChannel, caller.channel);
  user = mapping ? mapping->text(MQCACH_MCA_USER_ID) : "";
  if (user.empty() && channel) user = channel->text(MQCACH_MCA_USER_ID);
  if (user.empty()) user = caller.user;
  if (caller.user.empty()) return mapping;
  const Object* blocking =
      match_blocked_user(catalog, caller.channel, known_principal(catalog, user).value_or(Principal{user}))
          .rule;
  return blocking ? blocking : mapping;
}

bool is_asked_for(const Command& command, const Object& rule) {
  const std::string& profile = rule.text(MQCACH_CHANNEL_NAME);
  const int32_t type = command.number(MQIACF_CHLAUTH_TYPE);
  if (type != MQCAUT_ALL && type != rule.number(MQIACF_CHLAUTH_TYPE)) return false;
  const int32_t match = command.number(MQIACH_MATCH);
  if (match == MQMATCH_EXACT) return profile == command.name;
  return channel_profile_matches(command.name, profile) ||
         (match == MQMATCH_ALL && channel_profile_matches(profile, command.name));
}

Result<Reply> display_channel_rules(const Request& request) {
  TENACE_TRY(authorize(request, ObjectType::kChannelRule, request.command.name, kDisplayRight));
  const Catalog& catalog = request.manager.engine.catalog();
  const Command shown = showing_every_field(request.command);
  const Request showing{request.manager, request.principal, shown};
  Listing listing(showing, {});
  if (request.command.number(MQIACH_MATCH) == MQMATCH_RUNCHECK) {
    std::string user;
    TENACE_ASSIGN(const Object* rule, run_check(catalog, request.command, user));
    if (!rule) {
      return Reply{
          .note = {"AMQ9783I",
                   fmt::format("Channel will run using MCAUSER({}), if it is admitted: no rule matches.",
                               quote_mqsc(user))}};
    }
    listing.add(describe_channel_rule(*rule));
  } else {
    for (const auto& [name, rule] : catalog.all(ObjectType::kChannelRule)) {
      if (is_asked_for(request.command, rule)) listing.add_if_passes(describe_channel_rule(rule));
    }
  }
  TENACE_ASSIGN(Reply reply, listing.finish(no_such_rule()));
  if (!channel_rules_enabled(catalog))
    reply.note = {"AMQ8898I", "Display channel authentication record details - currently disabled."};
  return reply;
}

}  // namespace

void add_channel_rule_commands(std::vector<CommandSpec>& table) {
  table.push_back({.verb = "SET",
                   .noun = "CHLAUTH",
                   .options = channel_rule_settings(),
                   .pcf_command = MQCMD_SET_CHLAUTH_REC,
                   .pcf_name = MQCACH_CHANNEL_NAME,
                   .success = {"AMQ8877I", "Channel authentication record set."},
                   .run = set_channel_rule});
  table.push_back({.verb = "DISPLAY",
                   .noun = "CHLAUTH",
                   .name_rule = NameRule::kGeneric,
                   .options = channel_rule_questions(),
                   .fields = fields_from(channel_rule_fields()),
                   .pcf_command = MQCMD_INQUIRE_CHLAUTH_RECS,
                   .pcf_name = MQCACH_CHANNEL_NAME,
                   .pcf_requested = MQIACF_CHLAUTH_ATTRS,
                   .success = {"AMQ8878I", "Display channel authentication record details."},
                   .run = display_channel_rules});
}

}  // namespace tenace::admin
