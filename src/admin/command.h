#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "admin/control.h"
#include "auth/principal.h"
#include "base/clock.h"
#include "base/logger.h"
#include "base/slices.h"
#include "catalog/attribute_rows.h"

namespace tenace {
class Engine;
}

// The command model. MQSC and PCF both parse into a Command and render a Reply. A new command is a
// CommandSpec, added by a function that command_table.cc calls; both syntaxes then know it.
namespace tenace::admin {

// An Attribute describes options and status fields too. One with an empty name exists only in PCF, and one
// with a negative selector only in MQSC.
struct Parameter {
  const Attribute* attribute;
  Value value;
  size_t offset = 0;  // In the MQSC text.
};

// One object, or one status, in a reply.
using Record = std::vector<Parameter>;

const Value* find_value(const Record& record, Selector selector);

struct Filter {
  const Attribute* attribute;
  int32_t comparison;  // MQCFOP_*.
  Value value;         // A number or a text.
};

struct CommandSpec;

struct Command {
  const CommandSpec* spec = nullptr;
  const Kind* kind = nullptr;  // Null unless the command is about one kind of object.
  std::string name;
  Record attributes;  // To be set on the object.
  Record options;
  std::vector<Selector> requested;    // The fields to display.
  std::vector<std::string> left_out;  // Attributes that only z/OS has.
  bool all_requested = false;
  std::optional<Filter> filter;
  bool came_as_pcf = false;

  // Of an option.
  int32_t number(Selector selector, int32_t if_absent = 0) const;
  std::string text(Selector selector) const;
  bool names(Selector attribute) const { return find_value(attributes, attribute) != nullptr; }
  // Whether `name`, which may be generic, covers `candidate`.
  bool covers(std::string_view candidate) const;
};

// `pattern` may end in '*'.
bool matches_generic(std::string_view pattern, std::string_view text);

struct Note {
  std::string_view id;  // With its severity: "AMQ8006I".
  std::string text;
};

struct Reply {
  Reason reason = MQRC_NONE;
  Note note;  // Says what happened, or heads each record.
  std::vector<Note> warnings;
  std::vector<Record> records;
  std::optional<std::string> script;  // Stands in place of the note.

  // About how many objects it tells of.
  size_t items() const { return records.size() + (script ? script->size() / 100 : 0); }
};

// A running queue manager, as its commands see it.
struct QueueManager {
  Engine& engine;
  const Controls& controls;
  const Clock& clock;
  Logger& logger;
  Alarms& alarms;
  Slices& slices;
  int64_t started_wall_ms = 0;
  int32_t process_id = 0;
};

// Lasts only for the handler's call, or until its Scan is over.
struct Request {
  const QueueManager& manager;
  const Principal& principal;
  const Command& command;
};

// A command whose work grows with the number of objects. Each call deals with about one, and the last gives
// the reply. Other work goes on between calls.
using Scan = std::function<std::optional<Result<Reply>>()>;

enum class NameRule : uint8_t {
  kNone,
  kExact,
  kGeneric,
  kOptional,  // Generic; "*" if it is absent.
};

// The members are in the order in which designated initialisers must give them.
struct CommandSpec {
  std::string_view verb;  // Empty for a command that only PCF has.
  std::string_view noun;
  NameRule name_rule = NameRule::kExact;
  Kinds kinds = 0;  // With several, the subtype attribute chooses.
  bool sets_attributes = false;
  std::span<const rows::Row> options;
  std::vector<const Attribute*> fields;  // What a DISPLAY can show or filter on.

  int32_t pcf_command = MQCMD_NONE;
  Selector pcf_name = 0;       // The parameter that holds the name.
  Selector pcf_requested = 0;  // The integer list that says which fields to show.

  Note success;  // Used if the handler sets no note.
  // One of these does the work, and makes its own authority check. `start` calls `done` unless it fails.
  Result<Reply> (*run)(const Request& request) = nullptr;
  Status (*start)(const Request& request, const Completion& done) = nullptr;
  Result<Scan> (*scan)(const Request& request) = nullptr;
  // The users that `run` will ask Controls::principal_named for. They are looked up first.
  std::vector<std::string> (*accounts)(const Request& request) = nullptr;
  // Why Tenace cannot do it, for a command whose name and keywords are not read.
  std::string_view unbuilt;
};

const std::vector<CommandSpec>& command_table();

void add_object_commands(std::vector<CommandSpec>& table);
void add_channel_commands(std::vector<CommandSpec>& table);
void add_listener_commands(std::vector<CommandSpec>& table);
void add_channel_status_command(std::vector<CommandSpec>& table);
void add_queue_status_command(std::vector<CommandSpec>& table);
void add_queue_manager_status_commands(std::vector<CommandSpec>& table);
void add_connection_commands(std::vector<CommandSpec>& table);
void add_topic_commands(std::vector<CommandSpec>& table);
void add_channel_rule_commands(std::vector<CommandSpec>& table);
void add_authority_commands(std::vector<CommandSpec>& table);
void add_monitoring_commands(std::vector<CommandSpec>& table);
void add_cluster_commands(std::vector<CommandSpec>& table);
void add_cluster_displays(std::vector<CommandSpec>& table);
void add_dump_command(std::vector<CommandSpec>& table);
// Last, since it adds only those that the table lacks.
void add_unbuilt_commands(std::vector<CommandSpec>& table);

// The only kind in `kinds`; null if there are several, or none.
const Kind* only_kind(Kinds kinds);
// The attribute that chooses among several kinds; null if there is nothing to choose.
const Attribute* subtype_attribute(Kinds kinds);
const Kind* kind_with_subtype(Kinds kinds, int32_t subtype);

// Checks the length. As in IBM MQ, a character that no name may have is no matter of syntax: DEFINE refuses
// it.
Status check_name(const CommandSpec& spec, std::string_view name);
Reason name_error(Kinds kinds);

// `done` runs once, from Engine::poll(), when what the command changed is durable.
void execute(const QueueManager& manager, const Principal& principal, const Command& command,
             std::function<void(Reply)> done);

// The reply that reports an error, under the message id that IBM MQ has for its reason.
Reply failure(const Error& error);

}  // namespace tenace::admin
