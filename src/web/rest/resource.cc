#include "web/rest/resource.h"

#include <algorithm>

#include "base/text.h"
#include "net/address.h"
#include "web/rest/json_command.h"

namespace tenace::web {
namespace {

// Each of MQSC's words, with what stands for it.
std::vector<std::pair<std::string_view, Json>> spellings_of(const ResourceField& field) {
  std::vector<std::pair<std::string_view, Json>> pairs;
  for (const std::string_view pair : split(field.spelling, ' ')) {
    const size_t equals = pair.find('=');
    const std::string_view name = pair.substr(equals + 1);
    pairs.emplace_back(pair.substr(0, equals),
                       name == "true" || name == "false" ? Json(name == "true") : Json(name));
  }
  return pairs;
}

Json endpoints_of(const std::string& connection_name) {
  Json list = Json::array();
  if (connection_name.empty()) return list;
  const Result<std::vector<Endpoint>> endpoints = parse_connection_name(connection_name);
  if (!endpoints.ok()) return list.push(Json::object({{"host", connection_name}}));
  for (const Endpoint& endpoint : *endpoints) {
    Json one = Json::object({{"host", endpoint.host}});
    if (connection_name.find(endpoint.text()) != std::string::npos) one.set("port", endpoint.port);
    list.push(std::move(one));
  }
  return list;
}

Json in_lower_case(const Json& words) {
  if (words.kind() == Json::Kind::kText) return to_lower(words.text());
  Json list = Json::array();
  for (const Json& word : words.items()) list.push(to_lower(word.text()));
  return list;
}

Json item_of(const Json& list, size_t index) {
  return index < list.items().size() ? list.items()[index] : Json();
}

// Null if the object has no such field.
Json member_value(const ResourceField& field, const Json& shown) {
  const std::vector<std::string_view> keywords = split(field.keyword, ' ');
  Json value = shown[keywords.front()];
  if (value.is_null()) return value;
  switch (field.shape) {
    case ResourceField::kTime:
      if (value.text().empty()) return "";
      return value.text() + "T" + replace_all(shown[keywords.back()].text(), ".", ":") + ".000Z";
    case ResourceField::kEndpoints:
      return endpoints_of(value.text());
    case ResourceField::kEndpoint:
      return item_of(endpoints_of(value.text()), 0);
    case ResourceField::kWords:
      return in_lower_case(value);
    case ResourceField::kFirst:
    case ResourceField::kSecond:
      value = item_of(value, field.shape == ResourceField::kFirst ? 0 : 1);
      return value.kind() == Json::Kind::kText ? in_lower_case(value) : value;
    case ResourceField::kPlain:
      break;
  }
  if (field.spelling.empty() || value.kind() != Json::Kind::kText) return value;
  for (const auto& [word, spelled] : spellings_of(field)) {
    if (word == replace_all(value.text(), " ", "_")) return spelled;
  }
  return value;
}

void set_at(Json& object, std::string_view path, Json value) {
  const size_t dot = path.find('.');
  if (dot == std::string_view::npos) {
    object.set(path, std::move(value));
    return;
  }
  const std::string_view group = path.substr(0, dot);
  Json inner = object[group].is_null() ? Json::object() : object[group];
  set_at(inner, path.substr(dot + 1), std::move(value));
  object.set(group, std::move(inner));
}

// One request for resources, until its reply.
struct ResourceQuery {
  CallPtr call;
  std::string name;
  std::vector<Inquiry> inquiries;
  const char* member;
  Json (*list)(const Findings&, const HttpRequest&);
  Findings findings;
  size_t items = 0;
};

bool found_nothing(Reason reason) {
  return reason == MQRC_UNKNOWN_OBJECT_NAME || reason == MQRC_NO_SUBSCRIPTION;
}

Status inquire_next(const std::shared_ptr<ResourceQuery>& query) {
  if (query->findings.size() == query->inquiries.size()) {
    query->call->reply_with(query->items,
                            [findings = std::move(query->findings), request = query->call->request(),
                             member = query->member, list = query->list] {
                              Json json = Json::object();
                              return json_response(json.set(member, list(findings, request)));
                            });
    return {};
  }
  const Inquiry& next = query->inquiries[query->findings.size()];
  return issue(query->call,
               Json::object({{"command", "display"},
                             {"qualifier", next.noun},
                             {"name", query->name},
                             {"parameters", next.parameters},
                             {"responseParameters", Json::array().push("all")}}),
               [query](admin::Reply reply) {
                 const bool may_be_empty = query->findings.empty()
                                               ? found_nothing(reply.reason) && query->call->name.empty()
                                               : reply.reason != MQRCCF_DATA_TOO_LARGE;
                 if (reply.reason != MQRC_NONE && !may_be_empty)
                   return query->call->fail({reply.reason, reply.note.text});
                 query->items += reply.items();
                 query->findings.push_back(std::move(reply.records));
                 if (const Status status = inquire_next(query); !status.ok())
                   query->call->fail(status.error());
               });
}

}  // namespace

Result<Json> word_for_value(const ResourceField& field, const Json& value) {
  std::string allowed;
  for (const auto& [word, spelled] : spellings_of(field)) {
    if (spelled.dump() == value.dump()) return Json(word);
    allowed += (allowed.empty() ? "" : " or ") + spelled.dump();
  }
  return bad_request(std::string(split(field.path, '.').back()) + " must be " + allowed + ".");
}

void add_fields(Json& resource, std::span<const ResourceField> fields, const Json& shown,
                std::string_view asked, std::string_view prefix) {
  const std::vector<std::string_view> names = split(asked, ',');
  for (const ResourceField& field : fields) {
    const std::string path = std::string(prefix).append(field.path).append(".");
    const auto names_it = [&](std::string_view name) {
      return name == "*" || path.starts_with(std::string(name) + ".");
    };
    if (Json value = std::ranges::any_of(names, names_it) ? member_value(field, shown) : Json();
        !value.is_null())
      set_at(resource, field.path, std::move(value));
  }
}

Status issue(const CallPtr& call, const Json& json, std::function<void(admin::Reply)> then) {
  TENACE_ASSIGN(std::string text, mqsc_from_json(json));
  TENACE_ASSIGN(const admin::Command command, parse_command(std::move(text)));
  admin::execute(call->manager(), call->principal, command, std::move(then));
  return {};
}

Status show_resources(const CallPtr& call, std::vector<Inquiry> inquiries, const char* member,
                      Json (*list)(const Findings& findings, const HttpRequest& request)) {
  if (call->request().parameter("filter") != nullptr)
    return bad_request("filter is not supported. Use where with the MQSC resource.");
  const std::string* pattern = call->request().parameter("name");
  const std::string name = !call->name.empty() ? call->name : pattern != nullptr ? *pattern : "*";
  return inquire_next(
      std::make_shared<ResourceQuery>(ResourceQuery{call, name, std::move(inquiries), member, list}));
}

std::map<std::string, std::vector<Json>> by_name(const std::vector<admin::Record>& records,
                                                 std::string_view key) {
  std::map<std::string, std::vector<Json>> found;
  for (const admin::Record& record : records) {
    Json shown = record_to_json(record);
    std::vector<Json>& same_name = found[shown[key].text()];
    same_name.push_back(std::move(shown));
  }
  return found;
}

}  // namespace tenace::web
