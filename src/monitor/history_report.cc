#include "monitor/history_report.h"

#include <algorithm>

#include <fmt/core.h>

#include "admin/config_events.h"
#include "admin/mqsc/mqsc_values.h"
#include "auth/authority.h"
#include "base/clock.h"
#include "base/text.h"
#include "engine/engine.h"

namespace tenace::monitor {
namespace {

std::string iso_time(int64_t wall_ms) { return format_utc(wall_ms, "%Y-%m-%dT%H:%M:%SZ"); }

const Object* object_of(const HistoryEntry& change) {
  return change.after ? &*change.after : change.before ? &*change.before : nullptr;
}

std::string name_of(const HistoryEntry& change) {
  const Object* object = object_of(change);
  return object != nullptr ? admin::shown_name(*object) : change.name;
}

std::string_view noun_of(const HistoryEntry& change) {
  if (const Object* object = object_of(change)) return object->kind().noun;
  if (!change.type) return "";
  return std::ranges::find(all_kinds(), *change.type, &Kind::type)->noun;
}

std::string_view origin_word(int32_t origin) {
  switch (origin) {
    case MQEVO_CONSOLE:
      return "command";
    case MQEVO_INIT:
      return "start-up script";
    case MQEVO_MSG:
      return "command queue";
    case MQEVO_REST:
      return "REST";
    case MQEVO_INTERNAL:
      return "queue manager";
    default:
      return "MQI";
  }
}

// As DISPLAY shows it, without the keyword.
Json value_json(const admin::Record& record, Selector selector) {
  const auto field =
      std::ranges::find(record, selector, [](const auto& each) { return each.attribute->selector; });
  if (field == record.end()) return {};
  const std::string form = admin::display_form(*field);
  if (field->attribute->type == ValueType::kFlag) return form;
  const size_t start = field->attribute->name.size() + 1;
  return trim(std::string_view(form).substr(start, form.size() - start - 1));
}

// The stamps are the entry's time. Of an object that comes or goes, only what is not a default tells
// anything. The fields that identify an access record are always there.
Json differences_of(const HistoryEntry& change) {
  const admin::Record before = change.before ? admin::stored_fields(*change.before) : admin::Record();
  const admin::Record after = change.after ? admin::stored_fields(*change.after) : admin::Record();
  const bool is_record =
      change.type == ObjectType::kAuthorityRecord || change.type == ObjectType::kChannelRule;
  Json differences = Json::array();
  for (const auto& [attribute, value, offset] : change.after ? after : before) {
    const Selector selector = attribute->selector;
    const bool is_stamp = selector == MQCA_ALTERATION_DATE || selector == MQCA_ALTERATION_TIME ||
                          selector == MQCA_CREATION_DATE || selector == MQCA_CREATION_TIME;
    if (is_stamp || attribute->role == Role::kName || attribute->name.empty()) continue;
    const Value* old = change.after ? admin::find_value(before, selector) : nullptr;
    const bool identifies = is_record && (selector == MQCACF_ENTITY_NAME || selector == MQIACF_ENTITY_TYPE ||
                                          selector == MQIACF_OBJECT_TYPE || selector == MQIACF_CHLAUTH_TYPE);
    if (!identifies && value == (old != nullptr ? *old : attribute->default_value())) continue;
    differences.push(Json::object({{"attribute", attribute->name},
                                   {"before", value_json(before, selector)},
                                   {"after", value_json(after, selector)}}));
  }
  return differences;
}

std::string_view action_of(const HistoryEntry& change) {
  if (change.before) return change.after ? "changed" : "deleted";
  return change.after ? "created" : "command";
}

std::string describe_values(const Json& values) {
  std::string text;
  for (const Json& value : values.items()) {
    const Json &before = value["before"], &after = value["after"];
    const bool both = !before.is_null() && !after.is_null() && before.text() != after.text();
    text += fmt::format(" {}({}{})", value["attribute"].text(), both ? before.text() + " -> " : "",
                        (after.is_null() ? before : after).text());
  }
  return text;
}

}  // namespace

Json entry_to_json(const HistoryEntry& change) {
  return Json::object({{"number", change.number},
                       {"time", iso_time(change.wall_ms)},
                       {"user", change.actor.user},
                       {"origin", origin_word(change.actor.origin)},
                       {"from", change.actor.place},
                       {"command", change.actor.command},
                       {"action", action_of(change)},
                       {"type", noun_of(change)},
                       {"name", name_of(change)},
                       {"values", differences_of(change)},
                       {"dropped", change.dropped},
                       {"dropped_persistent", change.dropped == 0         ? Json(0)
                                              : change.dropped_persistent ? Json(*change.dropped_persistent)
                                                                          : Json()}});
}

std::vector<std::string> HistoryFilter::words() const {
  return {object, user, std::to_string(since_ms), std::to_string(until_ms)};
}

HistoryFilter HistoryFilter::from_words(std::vector<std::string> words) {
  words.resize(4);
  return {words[0].empty() ? "*" : words[0], words[1], parse_integer(words[2]).value_or(INT64_MIN),
          parse_integer(words[3]).value_or(INT64_MAX)};
}

bool HistoryReader::passes(const HistoryEntry& change) const {
  const Catalog& catalog = engine_.catalog();
  return change.wall_ms >= filter_.since_ms && change.wall_ms <= filter_.until_ms &&
         (filter_.user.empty() || filter_.user == change.actor.user) &&
         admin::matches_generic(filter_.object, name_of(change)) &&
         (change.type ? check_authority(catalog, principal_, {*change.type, change.name, kDisplayRight}).ok()
                      : is_administrator(catalog, principal_));
}

bool HistoryReader::step() {
  const std::optional<HistoryEntry> change = engine_.change_after(last_number_);
  if (!change) return false;
  last_number_ = change->number;
  if (passes(*change)) entries_.push_back(entry_to_json(*change).dump());
  return true;
}

std::string history_line(const Json& entry) {
  const std::string &user = entry["user"].text(), &from = entry["from"].text(),
                    &command = entry["command"].text();
  std::string line = fmt::format("{}  {}", entry["time"].text(), user.empty() ? "the queue manager" : user);
  if (!user.empty()) line += fmt::format(" [{}{}{}]", entry["origin"].text(), from.empty() ? "" : ", ", from);
  if (!command.empty()) line += "  " + command;
  if (entry["action"].text() != "command") {
    line += fmt::format("  => {} {}({}){}", entry["action"].text(), entry["type"].text(),
                        entry["name"].text(), describe_values(entry["values"]));
  }
  if (const int64_t dropped = entry["dropped"].integer(); dropped > 0) {
    line += fmt::format("  => dropped {} message{} from {}", dropped, dropped == 1 ? "" : "s",
                        entry["name"].text());
    if (!entry["dropped_persistent"].is_null())
      line += fmt::format(" ({} persistent)", entry["dropped_persistent"].integer());
  }
  return printable(line);
}

std::string describe_persistence_change(const HistoryEntry& change) {
  if (!change.after || (change.type != ObjectType::kQueue && change.type != ObjectType::kTopic)) return "";
  const Selector selector =
      change.type == ObjectType::kTopic ? MQIA_TOPIC_DEF_PERSISTENCE : MQIA_DEF_PERSISTENCE;
  const int32_t value = change.after->number(selector);
  if (change.before && change.before->number(selector) == value) return "";
  const Actor& actor = change.actor;
  return fmt::format("set to {} by {} at {}{}",
                     find_attribute(change.after->kind(), selector)->word_for(value),
                     actor.user.empty() ? "the queue manager" : "user " + quote_mqsc(actor.user),
                     iso_time(change.wall_ms), actor.command.empty() ? "" : ", with " + actor.command);
}

}  // namespace tenace::monitor
