#pragma once

#include <string>

#include "admin/command.h"
#include "admin/mqsc/mqsc_parser.h"

// What runmqsc prints. Every line ends in a newline, and users' text is made printable.
namespace tenace::admin {

std::string format_reply(const Reply& reply);
// Requires parsed.error.
std::string format_syntax_error(const Statement& statement, const Parsed& parsed);
// The commands that start with `verb`; the verbs, if it is none.
std::string format_help(std::string_view verb = "");

}  // namespace tenace::admin
