#pragma once

#include <string>
#include <vector>

#include "admin/command.h"
#include "catalog/catalog.h"

// CHLAUTH and AUTHREC records.
namespace tenace::admin {

inline constexpr size_t kMaxChannelRules = 10'000;
inline constexpr size_t kMaxAuthorityRecords = 1'000'000;
inline constexpr int32_t kMaxBlockedEntries = 256;

// One record as the command that makes it, for a dump.
struct AccessLine {
  std::string profile;
  std::string head;  // "SET CHLAUTH('A')".
  std::vector<std::string> items;
};
std::vector<AccessLine> channel_rule_lines(const Catalog& catalog);
std::vector<AccessLine> authority_lines(const Catalog& catalog);

Record describe_authority_record(const Object& record);

// For a Listing, when the options ask a question and do not filter fields.
Command showing_every_field(Command command);

// A deleted object's own records go with it, so that a later one of that name does not inherit them.
void remove_authority_records(Engine& engine, ObjectType type, const std::string& name);

}  // namespace tenace::admin
