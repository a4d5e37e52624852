#pragma once

#include <cstddef>
#include <optional>
#include <string>

#include "admin/command.h"
#include "admin/mqsc/mqsc_lexer.h"
#include "admin/mqsc/mqsc_reader.h"

namespace tenace::admin {

enum class Strictness : uint8_t {
  kStrict,
  // Passes over attributes that Tenace does not know, and over bad values of those that it does not act on.
  kLenient,
};

struct Parsed {
  Command
      command;  // After an error, it is incomplete, and its spec is null if the command itself is unknown.
  std::optional<SyntaxError> error;
  std::vector<Term> skipped;
};

Parsed parse_mqsc(const Statement& statement, Strictness strictness = Strictness::kStrict);

// The keywords that may follow the verb and the noun.
std::vector<std::string_view> keywords_of(const Command& command);

}  // namespace tenace::admin
