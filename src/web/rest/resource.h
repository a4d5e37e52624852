#pragma once

#include <functional>
#include <map>
#include <span>
#include <string_view>
#include <vector>

#include "web/call.h"

// What the queue, channel and subscription resources share. Each is a front for MQSC.
namespace tenace::web {

// One member of a resource, and the field of MQSC that it shows.
struct ResourceField {
  enum Shape : uint8_t {
    kPlain,
    kTime,   // `keyword` is that of the date, a blank, and that of the time.
    kFirst,  // Of a pair.
    kSecond,
    kEndpoints,  // A CONNAME, as a list of hosts and ports.
    kEndpoint,   // Its first.
    kWords,      // A word, or a list of them, in lower case.
  };

  std::string_view path;  // "batch.luwid.last"
  std::string_view keyword;
  // What stands for each of MQSC's words: "YES=true NO=false". One that is absent stays as it is.
  std::string_view spelling = "";
  Shape shape = kPlain;
};

inline constexpr std::string_view kYesIsTrue = "YES=true NO=false";
inline constexpr std::string_view kMonitoringSpelling = "QMGR=asQmgr OFF=off LOW=low MEDIUM=medium HIGH=high";

// MQSC's word for a value of a field that has a spelling. The error lists the values.
Result<Json> word_for_value(const ResourceField& field, const Json& value);

// Adds those of `fields` that `asked` names: '*', or paths and their starts, with commas between. `prefix` is
// in front of each path there. `shown` is from record_to_json().
void add_fields(Json& resource, std::span<const ResourceField> fields, const Json& shown,
                std::string_view asked, std::string_view prefix = "");

// Runs a runCommandJSON request.
Status issue(const CallPtr& call, const Json& json, std::function<void(admin::Reply)> then);

// Runs DISPLAY noun(name) ALL for each in turn, with the name in the address or the pattern in the query. The
// first finds the objects, and the others may find nothing.
struct Inquiry {
  std::string noun;
  Json parameters = Json::object();
};
using Findings = std::vector<std::vector<admin::Record>>;
// Replies with {member: list(findings, request)}. `list` may run on another thread.
Status show_resources(const CallPtr& call, std::vector<Inquiry> inquiries, const char* member,
                      Json (*list)(const Findings& findings, const HttpRequest& request));

// The JSON of each record, by the value of its field `key`.
std::map<std::string, std::vector<Json>> by_name(const std::vector<admin::Record>& records,
                                                 std::string_view key);

}  // namespace tenace::web
