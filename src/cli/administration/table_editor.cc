#include "cli/administration/table_editor.h"

#include <sys/stat.h>

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "admin/definitions.h"
#include "admin/mqsc/mqsc_output.h"
#include "base/text.h"
#include "base/whole_file.h"
#include "mqi/connection/channel_table.h"
#include "mqi/connection/client_settings.h"
#include "net/address.h"
#include "server/runtime/plain_files.h"

namespace tenace {
namespace {

struct TableMember {
  Selector selector;
  std::string_view group, key;
};
constexpr TableMember kTableMembers[] = {
    {MQCACH_DESC, "general", "description"},
    {MQIACH_MAX_MSG_LENGTH, "general", "maximumMessageLength"},
    {MQCA_Q_MGR_NAME, "clientConnection", "queueManager"},
    {MQCACH_CONNECTION_NAME, "clientConnection", "connection"},
    {MQIACH_CONNECTION_AFFINITY, "connectionManagement", "affinity"},
    {MQIACH_CLIENT_CHANNEL_WEIGHT, "connectionManagement", "clientWeight"},
    {MQIACH_DEF_RECONNECT, "connectionManagement", "defaultReconnect"},
    {MQIACH_HB_INTERVAL, "connectionManagement", "heartbeatInterval"},
    {MQIACH_SHARING_CONVERSATIONS, "connectionManagement", "sharingConversations"},
    {MQCACH_SSL_CIPHER_SPEC, "transmissionSecurity", "cipherSpecification"},
    {MQCA_CERT_LABEL, "transmissionSecurity", "certificateLabel"},
    {MQCACH_SSL_PEER_NAME, "transmissionSecurity", "certificatePeerName"},
};

bool is_client_entry(const Json& entry) {
  return entry["type"].is_null() || to_upper(entry["type"].text()) == "CLIENTCONNECTION";
}

Object channel_from(const Json& entry) {
  Object channel(ObjectType::kClientChannel, MQCHT_CLNTCONN, entry["name"].text());
  for (const auto& [selector, group, key] : kTableMembers) {
    const Json& value = entry[group][key];
    const Attribute& attribute = *find_attribute(channel.kind(), selector);
    std::string text = value.text();
    for (const Json& address : value.items()) {
      const auto port =
          static_cast<uint16_t>(address["port"].is_null() ? kDefaultPort : address["port"].integer());
      text += (text.empty() ? "" : ",") + Endpoint{address["host"].text(), port}.text();
    }
    if (!attribute.is_numeric()) {
      channel.set(selector, text);
    } else if (const auto word = attribute.number_for(text == "queueManager" ? "QMGR" : to_upper(text))) {
      channel.set(selector, *word);
    } else if (value.kind() == Json::Kind::kInteger) {
      channel.set(selector, static_cast<int32_t>(value.integer()));
    }
  }
  return channel;
}

Result<Json> member_from(const Object& channel, Selector selector) {
  const Attribute& attribute = *find_attribute(channel.kind(), selector);
  if (attribute.is_numeric()) {
    const std::string_view word = attribute.word_for(channel.number(selector));
    return word.empty() ? Json(channel.number(selector))
                        : Json(word == "QMGR" ? "queueManager" : to_lower(word));
  }
  if (selector != MQCACH_CONNECTION_NAME) return Json(channel.text(selector));
  const Result<std::vector<Endpoint>> endpoints = parse_connection_name(channel.text(selector));
  if (!endpoints.ok())
    return Error{MQRCCF_MISSING_CONN_NAME, "CONNAME takes host(port), or several with commas between."};
  Json addresses = Json::array();
  for (const Endpoint& endpoint : *endpoints)
    addresses.push(Json::object({{"host", endpoint.host}, {"port", endpoint.port}}));
  return addresses;
}

Result<Json> entry_from(const Object& channel, Json entry) {
  entry.set("name", channel.name()).set("type", "clientConnection");
  for (const auto& [selector, group, key] : kTableMembers) {
    TENACE_ASSIGN(Json value, member_from(channel, selector));
    if (value.kind() == Json::Kind::kText && value.text().empty() && entry[group][key].is_null()) continue;
    Json members = entry[group].kind() == Json::Kind::kObject ? entry[group] : Json::object();
    entry.set(group, members.set(key, std::move(value)));
  }
  return entry;
}

// An exit may be what secures the channel, so it is never left out in silence.
Result<std::vector<admin::Note>> check_unwritten(const admin::Command& command) {
  std::vector<admin::Note> warnings;
  for (const auto& [attribute, value, offset] : command.attributes) {
    if (std::ranges::count(kTableMembers, attribute->selector, &TableMember::selector) > 0 ||
        value == attribute->default_value())
      continue;
    const std::string text = fmt::format("runmqsc -n does not write {}.", attribute->name);
    if (attribute->effect == Effect::kRestricts || attribute->name == "TRPTYPE")
      return Error{MQRCCF_ATTR_VALUE_ERROR, text + " Edit the file itself."};
    warnings.push_back({"TEN3001W", text});
  }
  return warnings;
}

Result<admin::Reply> display_entries(const admin::Command& command, const std::vector<Json>& entries) {
  if (command.filter) return Error{MQRCCF_FILTER_ERROR, "runmqsc -n takes no WHERE."};
  admin::Reply reply;
  for (const Json& entry : entries) {
    if (!is_client_entry(entry) || !command.covers(entry["name"].text())) continue;
    const Object channel = channel_from(entry);
    const bool shows_all =
        command.all_requested || (command.requested.empty() && !command.name.ends_with('*'));
    admin::Record& record = reply.records.emplace_back();
    for (const Attribute* attribute : attributes_of(channel.kind())) {
      const bool is_written =
          std::ranges::count(kTableMembers, attribute->selector, &TableMember::selector) > 0;
      if (attribute->role == Role::kName || attribute->role == Role::kSubtype || (shows_all && is_written) ||
          std::ranges::count(command.requested, attribute->selector) > 0)
        record.push_back({attribute, value_of(channel, *attribute)});
    }
  }
  if (reply.records.empty()) return Error{MQRCCF_CHANNEL_NOT_FOUND, "The table has no such channel."};
  return reply;
}

}  // namespace

Result<TableEditor> TableEditor::open() {
  TENACE_ASSIGN(const ClientSettings settings, load_client_settings());
  TENACE_ASSIGN(std::string path, channel_table_path(settings.table_location()));
  TableEditor editor(std::move(path));
  TENACE_TRY(editor.load());
  return editor;
}

Result<Json> TableEditor::load() const {
  if (struct stat facts{}; stat(path_.c_str(), &facts) != 0 && errno == ENOENT)
    return Json::object({{"channel", Json::array()}});
  TENACE_ASSIGN(const std::string text, read_whole_file(path_, kMaxChannelTableBytes));
  TENACE_TRY(parse_channel_table(text));
  return Json::parse(text);
}

Result<admin::Reply> TableEditor::apply(const admin::Command& given) const {
  const std::string_view verb = given.spec->verb;
  admin::Command command = given;
  if (command.kind == nullptr) command.kind = find_kind(ObjectType::kClientChannel, MQCHT_CLNTCONN);
  if (command.spec->noun != "CHANNEL" || command.kind->bit != kinds::kClntconn ||
      (verb != "DEFINE" && verb != "ALTER" && verb != "DELETE" && verb != "DISPLAY"))
    return Error{MQRCCF_COMMAND_FAILED,
                 "runmqsc -n only defines, alters, deletes and displays CLNTCONN channels."};
  TENACE_ASSIGN(Json table, load());
  std::vector<Json> entries = table["channel"].items();
  if (verb == "DISPLAY") return display_entries(command, entries);

  Catalog catalog;
  for (const Json& entry : entries) {
    if (is_client_entry(entry)) catalog.put(channel_from(entry));
  }
  const auto is_named = [&](const Json& entry) {
    return is_client_entry(entry) && entry["name"].text() == command.name;
  };
  if (std::ranges::count_if(entries, is_named) > 1)
    return Error{MQRCCF_CHANNEL_NAME_ERROR,
                 "The table has several channels of this name. Edit the file itself."};
  const auto plan = verb == "DEFINE"  ? admin::plan_define
                    : verb == "ALTER" ? admin::plan_alter
                                      : admin::plan_delete;
  TENACE_ASSIGN(const admin::Change change, plan(catalog, command));
  admin::Reply reply;
  TENACE_ASSIGN(reply.warnings, check_unwritten(command));
  auto place = std::ranges::find_if(entries, is_named);
  if (place == entries.end()) place = entries.insert(place, Json());
  if (change.after) {
    TENACE_ASSIGN(*place, entry_from(*change.after, verb == "ALTER" ? *place : Json::object()));
  } else {
    entries.erase(place);
  }
  Json list = Json::array();
  for (Json& entry : entries) list.push(std::move(entry));
  struct stat old{};
  const unsigned mode = stat(path_.c_str(), &old) == 0 ? old.st_mode & 0777 : 0644;
  TENACE_TRY(make_folders(std::filesystem::absolute(path_).parent_path()));
  TENACE_TRY(
      replace_plain_file(path_, table.set("channel", std::move(list)).dump(2) + "\n", Sync::kYes, mode));
  return reply;
}

admin::MqscAnswer TableEditor::run(const admin::Command& command) {
  Result<admin::Reply> applied = apply(command);
  admin::Reply reply = applied.ok() ? std::move(*applied) : admin::failure(applied.error());
  if (reply.note.id.empty()) reply.note = command.spec->success;
  return {reply.reason, admin::format_reply(reply)};
}

}  // namespace tenace
