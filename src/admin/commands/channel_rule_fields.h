#pragma once

#include "admin/commands/access_commands.h"
#include "auth/channel_rules.h"

// What SET CHLAUTH and DISPLAY CHLAUTH share.
namespace tenace::admin {

std::span<const rows::Row> channel_rule_fields();     // What DISPLAY shows.
std::span<const rows::Row> channel_rule_settings();   // What SET takes.
std::span<const rows::Row> channel_rule_questions();  // What DISPLAY takes.

// The attribute that says whom a rule of this type matches.
Selector matching_attribute(int32_t type);
// BLOCKUSER and BLOCKADDR.
bool is_list_rule(int32_t type);
// Whether the attribute has any effect in a rule of this TYPE and USERSRC.
bool rule_has(const Object& rule, Selector selector);
Record describe_channel_rule(const Object& rule);
Error no_such_rule();

Result<Reply> set_channel_rule(const Request& request);

}  // namespace tenace::admin
