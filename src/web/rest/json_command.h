#pragma once

#include <string>

#include "admin/command.h"
#include "base/json.h"

// MQSC in the JSON form of IBM's runCommandJSON.
namespace tenace::web {

// From the members command, qualifier, name, parameters and responseParameters. Values stay values, whatever
// they hold. Whether the command makes sense is for the MQSC parser to say.
Result<std::string> mqsc_from_json(const Json& json);

// Fails with MQRCCF_PARM_SYNTAX_ERROR.
Result<admin::Command> parse_command(std::string text);

// A number that a keyword stands for is given as that keyword.
Json value_to_json(const Attribute& attribute, const Value& value);
// An object, with the keywords in lower case.
Json record_to_json(const admin::Record& record);

}  // namespace tenace::web
