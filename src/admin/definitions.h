#pragma once

#include <optional>
#include <vector>

#include "admin/command.h"
#include "catalog/catalog.h"

// What DEFINE, ALTER and DELETE do to a catalog. A live queue manager and an offline one both go through
// here.
namespace tenace::admin {

// LIKE, which is the "from" name of a PCF Copy. Every option with this name is read the same way.
inline constexpr std::string_view kLikeKeyword = "LIKE";

struct Change {
  const Object* before = nullptr;   // Null for a new object. It points into the catalog.
  std::optional<Object> after;      // None for a deletion.
  bool resets_persistence = false;  // A REPLACE takes DEFPSIST from YES to NO without naming it.
};

Result<Change> plan_define(const Catalog& catalog, const Command& command);
Result<Change> plan_alter(const Catalog& catalog, const Command& command);
Result<Change> plan_delete(const Catalog& catalog, const Command& command);

// Empty if the command has no LIKE.
std::string like_name(const Command& command);
// The name space that the command's name lies in.
ObjectType object_type_of(const Command& command);
// The attributes that a DEFINE must name, unless it inherits a value for them.
std::vector<Selector> required_attributes(const Kind& kind);
// What the person who made the change should be told.
std::vector<Note> warnings_about(const Command& command, const Change& change);

}  // namespace tenace::admin
