// SET, DELETE and DISPLAY AUTHREC, DISPLAY ENTAUTH and REFRESH SECURITY.
#include <algorithm>

#include <fmt/core.h>

#include "admin/commands/access_commands.h"
#include "admin/handlers.h"
#include "auth/authority.h"
#include "auth/profile.h"
#include "auth/records.h"
#include "auth/right_names.h"
#include "auth/users.h"
#include "engine/engine.h"

namespace tenace::admin {
namespace {

using namespace rows;

constexpr int32_t kMaxEntitiesInCommand = 64;
constexpr Selector kProfileMatch = -1;
enum ProfileMatch : int32_t { kMatchProfile, kMatchMembership, kMatchExact };

constexpr Word kEntityTypes[] = {{"PRINCIPAL", kPrincipalEntity}, {"GROUP", kGroupEntity}};
constexpr Word kProfileMatches[] = {
    {"PROFILE", kMatchProfile}, {"MEMBERSHIP", kMatchMembership}, {"EXACT", kMatchExact}};
constexpr Word kSecurityTypes[] = {
    {"AUTHSERV", MQSECTYPE_AUTHSERV}, {"SSL", MQSECTYPE_SSL}, {"CONNAUTH", MQSECTYPE_CONNAUTH}};

constexpr Row authority_list(std::string_view name, Selector selector) {
  return choice(name, selector, kAny, kAuthorityWords).list_of(std::size(kAuthorityWords));
}
constexpr Row kProfileRow = text("PROFILE", MQCACF_AUTH_PROFILE_NAME, kAny, MQ_AUTH_PROFILE_NAME_LENGTH);
constexpr Row kObjectNameRow = text("OBJNAME", MQCACF_OBJECT_NAME, kAny, MQ_OBJECT_NAME_LENGTH);
constexpr Row kObjectTypeRow = choice("OBJTYPE", MQIACF_OBJECT_TYPE, kAny, kAuthorityObjectTypes);
constexpr Row kPrincipalsRow =
    text("PRINCIPAL", MQCACF_PRINCIPAL_ENTITY_NAMES, kAny, kMaxUserNameBytes).list_of(kMaxEntitiesInCommand);
constexpr Row kGroupsRow =
    text("GROUP", MQCACF_GROUP_ENTITY_NAMES, kAny, kMaxUserNameBytes).list_of(kMaxEntitiesInCommand);
constexpr Row kComponentRow = text("SERVCOMP", MQCACF_SERVICE_COMPONENT, kAny, MQ_SERVICE_COMPONENT_LENGTH);
constexpr Row kEntityRow = text("ENTITY", MQCACF_ENTITY_NAME, kAny, kMaxUserNameBytes);
constexpr Row kEntityTypeRow = choice("ENTTYPE", MQIACF_ENTITY_TYPE, kAny, kEntityTypes);
constexpr Row kAuthorityListRow = authority_list("AUTHLIST", MQIACF_AUTHORIZATION_LIST);
constexpr Row kAuthorityOptionsRow = count("", MQIACF_AUTH_OPTIONS);
constexpr Row pcf_only(const Row& row) { return row.with(&Attribute::name, std::string_view()); }

constexpr Row kSetAuthorityOptions[] = {kProfileRow,
                                        kObjectTypeRow,
                                        kPrincipalsRow,
                                        kGroupsRow,
                                        kComponentRow,
                                        authority_list("AUTHADD", MQIACF_AUTH_ADD_AUTHS),
                                        authority_list("AUTHRMV", MQIACF_AUTH_REMOVE_AUTHS)};
constexpr Row kDeleteAuthorityOptions[] = {kProfileRow, kObjectTypeRow, kPrincipalsRow, kGroupsRow,
                                           kIgnoreState};
constexpr Row kDisplayAuthorityOptions[] = {
    kProfileRow,          kObjectTypeRow.with(&Attribute::min, MQOT_ALL).with(&Attribute::max, MQOT_ALL),
    kPrincipalsRow,       kGroupsRow,
    kComponentRow,        choice("MATCH", kProfileMatch, kAny, kProfileMatches),
    pcf_only(kEntityRow), pcf_only(kEntityTypeRow),
    kAuthorityOptionsRow};
constexpr Row kEntityAuthorityOptions[] = {
    kObjectNameRow, kObjectTypeRow,       kPrincipalsRow,           kGroupsRow,
    kComponentRow,  pcf_only(kEntityRow), pcf_only(kEntityTypeRow), kAuthorityOptionsRow};
constexpr Row kAuthorityFields[] = {kProfileRow, kEntityRow, kEntityTypeRow, kObjectTypeRow,
                                    kAuthorityListRow};
constexpr Row kEntityAuthorityFields[] = {kObjectNameRow, kEntityRow, kEntityTypeRow, kObjectTypeRow,
                                          kAuthorityListRow};
constexpr Row kRefreshOptions[] = {choice("TYPE", MQIACF_SECURITY_TYPE, kAny, kSecurityTypes)};

template <typename T>
std::vector<T> list_option(const Command& command, Selector selector) {
  const auto* list = std::get_if<std::vector<T>>(find_value(command.options, selector));
  return list ? *list : std::vector<T>();
}

std::vector<Entity> named_entities(const Command& command) {
  std::vector<Entity> entities;
  for (std::string& name : list_option<std::string>(command, MQCACF_PRINCIPAL_ENTITY_NAMES))
    entities.push_back({kPrincipalEntity, std::move(name)});
  for (std::string& name : list_option<std::string>(command, MQCACF_GROUP_ENTITY_NAMES))
    entities.push_back({kGroupEntity, std::move(name)});
  if (const std::string name = command.text(MQCACF_ENTITY_NAME); !name.empty()) {
    entities.push_back({command.number(MQIACF_ENTITY_TYPE, kPrincipalEntity), name});
  }
  return entities;
}

// One record, with no rights, for each entity that the command names.
Result<std::vector<AuthorityRecord>> named_records(const Command& command, Selector name_option) {
  const int32_t type = command.number(MQIACF_OBJECT_TYPE);
  if (type == MQOT_NONE) return Error{MQRCCF_OBJECT_TYPE_MISSING, "OBJTYPE is required."};
  std::string profile = command.text(name_option);
  if (to_upper(profile) == to_upper(kClassProfile)) {
    profile = kClassProfile;
  } else if (type == MQOT_Q_MGR) {
    profile = kQueueManagerProfile;
  } else if (profile.empty()) {
    return Error{MQRCCF_PROFILE_NAME_MISSING,
                 name_option == MQCACF_OBJECT_NAME ? "OBJNAME is required." : "PROFILE is required."};
  } else {
    TENACE_TRY(check_object_profile(profile));
  }
  std::vector<AuthorityRecord> records;
  for (Entity& entity : named_entities(command)) records.push_back({type, std::move(entity), profile});
  if (records.empty()) return Error{MQRCCF_ENTITY_NAME_MISSING, "PRINCIPAL or GROUP is required."};
  return records;
}

Status change_rights(Engine& engine, AuthorityRecord record, uint32_t added, uint32_t removed) {
  const Object* before = engine.catalog().find(ObjectType::kAuthorityRecord, record.key());
  if (!before && engine.catalog().all(ObjectType::kAuthorityRecord).size() >= kMaxAuthorityRecords) {
    return Error{MQRC_RESOURCE_PROBLEM,
                 fmt::format("There are already {} authority records.", kMaxAuthorityRecords)};
  }
  record.rights = ((before ? AuthorityRecord::from_object(*before).rights : 0) & ~removed) | added;
  return engine.define(record.to_object());
}

Result<Reply> set_authority(const Request& request) {
  const Command& command = request.command;
  TENACE_TRY(
      authorize(request, ObjectType::kAuthorityRecord, command.text(MQCACF_AUTH_PROFILE_NAME), kChangeRight));
  TENACE_ASSIGN(const std::vector<AuthorityRecord> records, named_records(command, MQCACF_AUTH_PROFILE_NAME));
  const auto to_add = list_option<int32_t>(command, MQIACF_AUTH_ADD_AUTHS);
  const auto to_remove = list_option<int32_t>(command, MQIACF_AUTH_REMOVE_AUTHS);
  if (to_add.empty() && to_remove.empty())
    return Error{MQRCCF_AUTH_VALUE_MISSING, "AUTHADD or AUTHRMV is required."};
  TENACE_ASSIGN(const uint32_t added, rights_from(to_add, records.front().object_type));
  TENACE_ASSIGN(uint32_t removed, rights_from(to_remove, records.front().object_type));
  // AUTHADD(NONE) leaves a record with no rights, which hides the more generic profiles.
  if (std::ranges::count(to_add, MQAUTH_NONE) > 0)
    removed |= records.front().profile == kClassProfile ? kCreateRight : ~kCreateRight;

  for (AuthorityRecord record : records) {
    // The right to create belongs to the type, whichever profile is named.
    const bool about_creating = ((added | removed) & kCreateRight) != 0 || record.profile == kClassProfile;
    if (record.profile != kClassProfile && (added | removed) != kCreateRight) {
      TENACE_TRY(change_rights(request.manager.engine, record, added & ~kCreateRight, removed));
    }
    record.profile = kClassProfile;
    if (about_creating)
      TENACE_TRY(change_rights(request.manager.engine, record, added & kCreateRight, removed));
  }
  return Reply{};
}

Error no_such_record() { return {MQRC_UNKNOWN_OBJECT_NAME, "Authority record not found."}; }

Result<Reply> delete_authority(const Request& request) {
  const Command& command = request.command;
  TENACE_TRY(
      authorize(request, ObjectType::kAuthorityRecord, command.text(MQCACF_AUTH_PROFILE_NAME), kDeleteRight));
  TENACE_ASSIGN(const std::vector<AuthorityRecord> records, named_records(command, MQCACF_AUTH_PROFILE_NAME));
  bool found = false;
  for (const AuthorityRecord& record : records) {
    found |= request.manager.engine.remove(ObjectType::kAuthorityRecord, record.key()).ok();
  }
  if (!found && command.number(MQIACF_IGNORE_STATE) != MQIS_YES) return no_such_record();
  return Reply{};
}

Record describe_authority(std::span<const Row> fields, const AuthorityRecord& record) {
  RecordBuilder built(fields);
  built.add(fields.front().selector, record.profile);
  built.add(MQCACF_ENTITY_NAME, record.entity.name);
  built.add(MQIACF_ENTITY_TYPE, record.entity.type);
  built.add(MQIACF_OBJECT_TYPE, record.object_type);
  built.add(MQIACF_AUTHORIZATION_LIST, authorities_from(record.rights));
  return built.take();
}

std::vector<std::string> named_users(const Request& request) {
  std::vector<std::string> users;
  const Access access{ObjectType::kAuthorityRecord, "", kDisplayRight};
  if (!check_authority(request.manager.engine.catalog(), request.principal, access).ok()) return users;
  for (Entity& entity : named_entities(request.command)) {
    if (entity.type == kPrincipalEntity) users.push_back(std::move(entity.name));
  }
  return users;
}

Principal principal_of(const QueueManager& manager, const Entity& entity) {
  if (entity.type == kGroupEntity) return {.groups = {entity.name}};
  return manager.controls.principal_named ? manager.controls.principal_named(entity.name)
                                          : Principal{entity.name};
}

Result<Reply> display_authorities(const Request& request) {
  const Command& command = request.command;
  const std::string profile = command.text(MQCACF_AUTH_PROFILE_NAME);
  TENACE_TRY(authorize(request, ObjectType::kAuthorityRecord, profile, kDisplayRight));
  const int32_t pcf = command.number(MQIACF_AUTH_OPTIONS);
  const bool exact = command.number(kProfileMatch) == kMatchExact || (pcf & MQAUTHOPT_NAME_EXPLICIT) != 0;
  std::vector<Entity> entities = named_entities(command);
  const bool with_groups =
      command.number(kProfileMatch) == kMatchMembership || (pcf & MQAUTHOPT_ENTITY_SET) != 0;
  if (with_groups && entities.size() == 1)
    entities = entities_of(principal_of(request.manager, entities.front()));
  const int32_t type = command.number(MQIACF_OBJECT_TYPE, MQOT_ALL);

  const Command shown = showing_every_field(command);
  const Request showing{request.manager, request.principal, shown};
  Listing listing(showing, {});
  for (const auto& [key, object] : request.manager.engine.catalog().all(ObjectType::kAuthorityRecord)) {
    const AuthorityRecord record = AuthorityRecord::from_object(object);
    const bool as_wildcard =
        (pcf & MQAUTHOPT_NAME_AS_WILDCARD) != 0 && channel_profile_matches(profile, record.profile);
    const bool covered =
        !exact && !is_generic_profile(profile) && object_profile_matches(record.profile, profile);
    if (!profile.empty() && profile != record.profile && !as_wildcard && !covered) continue;
    if (type != MQOT_ALL && type != record.object_type) continue;
    if (!entities.empty() && std::ranges::count(entities, record.entity) == 0) continue;
    listing.add_if_passes(describe_authority(kAuthorityFields, record));
  }
  return listing.finish(no_such_record());
}

Result<Reply> display_entity_authority(const Request& request) {
  const Catalog& catalog = request.manager.engine.catalog();
  TENACE_TRY(authorize(request, ObjectType::kAuthorityRecord, request.command.text(MQCACF_OBJECT_NAME),
                       kDisplayRight));
  TENACE_ASSIGN(std::vector<AuthorityRecord> records, named_records(request.command, MQCACF_OBJECT_NAME));
  Reply reply;
  for (AuthorityRecord& record : records) {
    const Principal principal = principal_of(request.manager, record.entity);
    record.rights =
        is_administrator(catalog, principal)
            ? *rights_from({MQAUTH_ALL, MQAUTH_CREATE}, record.object_type)
            : recorded_rights(catalog, entities_of(principal), record.object_type, record.profile);
    if (record.object_type == MQOT_Q_MGR) record.profile = catalog.name();
    reply.records.push_back(describe_authority(kEntityAuthorityFields, record));
  }
  return reply;
}

// Nothing is cached: rules, users, groups and certificates are read for each connection.
Result<Reply> refresh_security(const Request& request) {
  TENACE_TRY(authorize_on_queue_manager(request, kChangeRight));
  return Reply{};
}

}  // namespace

Record describe_authority_record(const Object& record) {
  return describe_authority(kAuthorityFields, AuthorityRecord::from_object(record));
}

std::vector<AccessLine> authority_lines(const Catalog& catalog) {
  std::vector<AccessLine> lines;
  for (const auto& [key, object] : catalog.all(ObjectType::kAuthorityRecord)) {
    const AuthorityRecord record = AuthorityRecord::from_object(object);
    lines.push_back(
        {record.profile,
         "SET AUTHREC",
         {fmt::format("PROFILE({})", quote_mqsc(record.profile)),
          fmt::format("{}({})", kEntityTypeRow.word_for(record.entity.type), quote_mqsc(record.entity.name)),
          fmt::format("OBJTYPE({})", authority_type_word(record.object_type)),
          fmt::format("AUTHADD({})", rights_text(record.rights))}});
  }
  return lines;
}

Command showing_every_field(Command command) {
  command.options.clear();
  command.all_requested = true;
  return command;
}

void remove_authority_records(Engine& engine, ObjectType type, const std::string& name) {
  std::vector<std::string> keys;
  for (const auto& [key, record] : engine.catalog().all(ObjectType::kAuthorityRecord)) {
    if (record.text(MQCACF_AUTH_PROFILE_NAME) == name &&
        record.number(MQIACF_OBJECT_TYPE) == authority_type_of(type))
      keys.push_back(key);
  }
  for (const std::string& key : keys) TENACE_CHECK(engine.remove(ObjectType::kAuthorityRecord, key).ok());
}

void add_authority_commands(std::vector<CommandSpec>& table) {
  const auto add = [&](std::string_view verb, std::string_view noun, std::span<const Row> options,
                       int32_t pcf_command, Note success, auto* run) -> CommandSpec& {
    return table.emplace_back(CommandSpec{.verb = verb,
                                          .noun = noun,
                                          .name_rule = NameRule::kNone,
                                          .options = options,
                                          .pcf_command = pcf_command,
                                          .success = std::move(success),
                                          .run = run});
  };
  add("SET", "AUTHREC", kSetAuthorityOptions, MQCMD_SET_AUTH_REC, {"AMQ8862I", "Authority record set."},
      set_authority);
  add("DELETE", "AUTHREC", kDeleteAuthorityOptions, MQCMD_DELETE_AUTH_REC,
      {"AMQ8863I", "Authority record deleted."}, delete_authority);
  CommandSpec& records = add("DISPLAY", "AUTHREC", kDisplayAuthorityOptions, MQCMD_INQUIRE_AUTH_RECS,
                             {"AMQ8864I", "Display authority record details."}, display_authorities);
  records.fields = fields_from(kAuthorityFields);
  records.pcf_requested = MQIACF_AUTH_PROFILE_ATTRS;
  records.accounts = named_users;
  CommandSpec& entity = add("DISPLAY", "ENTAUTH", kEntityAuthorityOptions, MQCMD_INQUIRE_ENTITY_AUTH,
                            {"AMQ8866I", "Display entity authority details."}, display_entity_authority);
  entity.fields = fields_from(kEntityAuthorityFields);
  entity.accounts = named_users;
  add("REFRESH", "SECURITY", kRefreshOptions, MQCMD_REFRESH_SECURITY,
      {"AMQ8560I", "Security cache refreshed."}, refresh_security)
      .name_rule = NameRule::kOptional;
}

}  // namespace tenace::admin
