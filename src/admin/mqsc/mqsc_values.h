#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "admin/command.h"
#include "admin/mqsc/mqsc_lexer.h"

// Values as MQSC writes them.
namespace tenace::admin {

// The value of KEYWORD(...) or of a flag, checked against the attribute.
Result<Value> parse_value(const Attribute& attribute, const Term& term);
// One number or text, of any size.
Result<Value> parse_scalar(const Attribute& attribute, const Item& item);

// " Did you mean X?", or nothing.
std::string suggestion(std::string_view word, const std::vector<std::string_view>& candidates);

// KEYWORD(value) as DISPLAY shows it.
std::string display_form(const Parameter& parameter);
// KEYWORD('value') as a script gives it.
std::string script_form(const Parameter& parameter);

}  // namespace tenace::admin
