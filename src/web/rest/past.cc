// What has happened: the last hour's figures, the history of changes and the error log.
#include <algorithm>
#include <fstream>

#include "auth/authority.h"
#include "base/text.h"
#include "monitor/history_report.h"
#include "server/runtime/error_log.h"
#include "web/handlers.h"
#include "web/limits.h"
#include "web/rest/name_search.h"

namespace tenace::web {
namespace {

// A line that is cut by the start of the window is left out.
std::string end_of_file(const std::string& path, size_t most_bytes) {
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  const std::streamoff size = std::max<std::streamoff>(file.tellg(), 0);
  std::string text(std::min<size_t>(size, most_bytes), '\0');
  const auto length = static_cast<std::streamoff>(text.size());
  file.seekg(size - length).read(text.data(), length);
  text.resize(file.gcount());
  return length < size ? text.substr(text.find('\n') + 1) : text;
}

// From either form of the log. Other lines are what a process wrote to standard error.
Json log_entry(std::string_view line) {
  std::string as_text;
  if (const Result<Json> json = line.starts_with('{') ? Json::parse(line) : Json();
      json.ok() && !json->is_null())
    line = as_text = (*json)["ibm_datetime"].text() + " " + (*json)["message"].text();
  const size_t blank = line.find("Z "), colon = line.find(": ");
  if (blank == std::string_view::npos || colon == std::string_view::npos || colon < blank + 2)
    return Json::object({{"time", ""}, {"id", ""}, {"text", line}});
  return Json::object({{"time", line.substr(0, blank + 1)},
                       {"id", line.substr(blank + 2, colon - blank - 2)},
                       {"text", line.substr(colon + 2)}});
}

// Newest first, as far as the end of the page and one more.
HttpResponse read_error_log(const std::string& folder, NameSearch search, bool is_narrowed,
                            bool only_trouble) {
  const size_t wanted = search.offset + search.limit + 1;
  const size_t bytes = is_narrowed || only_trouble ? kMaxErrorLogBytes : wanted * kMaxErrorLogLineBytes;
  Json entries = Json::array();
  for (int generation = 1; generation <= kErrorLogGenerations && search.matching < wanted; ++generation) {
    const std::string text = end_of_file(error_log_path(folder, generation), bytes);
    const std::vector<std::string_view> lines = split(text, '\n');
    for (auto line = lines.rbegin(); line != lines.rend() && search.matching < wanted; ++line) {
      if (line->empty() || !search.matches(*line)) continue;
      Json entry = log_entry(*line);
      if (!(only_trouble && entry["id"].text().ends_with('I')) && search.admit())
        entries.push(std::move(entry));
    }
  }
  return json_response(Json::object({{"more", search.matching == wanted}}).set("items", std::move(entries)));
}

}  // namespace

Status show_trend(const CallPtr& call) {
  const bool of_all = call->name.empty();
  if (of_all) {
    TENACE_TRY(call->require_on_queue_manager(kDisplayRight));
  } else if (!may_see(call->engine().catalog(), call->principal, ObjectType::kQueue, call->name)) {
    return call->engine().authorize(call->principal, ObjectType::kQueue, call->name, kDisplayRight);
  } else if (!call->engine().queue_status(call->name)) {
    return Error{MQRC_UNKNOWN_OBJECT_NAME, "There is no local queue " + call->name + "."};
  }
  const Trends& trends = call->portal.trends;
  Json json = Json::object().set("points", of_all ? trends.points_of_all() : trends.points_of(call->name));
  call->reply_with(kTrendTicks, [json = std::move(json)] { return json_response(json); });
  return {};
}

Status show_history(const CallPtr& call) {
  TENACE_ASSIGN(const NameSearch search, NameSearch::of(*call));
  const HttpRequest& request = call->request();
  const std::string name = request.parameter_or_empty("name");
  const auto page = [search, name,
                     type = request.parameter_or_empty("type")](const std::vector<std::string>& all) {
    NameSearch counting = search;
    Json entries = Json::array();
    for (auto text = all.rbegin(); text != all.rend(); ++text) {
      Result<Json> entry = Json::parse(*text);
      if (!entry.ok() || (!name.empty() && (*entry)["name"].text() != name)) continue;
      // Each type has names of its own. A queue's entry may say QUEUE or its kind.
      const std::string& noun = (*entry)["type"].text();
      const bool is_of_type =
          type.empty() || noun == type || (type == "QUEUE" && noun.starts_with('Q') && noun != "QMGR");
      const bool matches = counting.matches((*entry)["name"].text()) ||
                           counting.matches((*entry)["user"].text()) ||
                           counting.matches((*entry)["command"].text());
      if (is_of_type && matches && counting.admit()) entries.push(std::move(*entry));
    }
    return json_response(Json::object({{"matching", counting.matching}}).set("items", std::move(entries)));
  };
  const monitor::HistoryFilter filter{.object = name.empty() ? "*" : name};
  call->portal.backend.verbs.call(
      {call->principal, monitor::kHistoryVerb, filter.words()}, [call, page](ControlReply reply) {
        if (reply.reason != MQRC_NONE) return call->fail({reply.reason, reply.text});
        const size_t items = reply.values.size();
        call->reply_with(items, [page, all = std::move(reply.values)] { return page(all); });
      });
  return {};
}

Status show_log(const CallPtr& call) {
  if (!is_administrator(call->engine().catalog(), call->principal))
    return Error{MQRC_NOT_AUTHORIZED,
                 "The log tells of every user and object, so only an administrator reads it."};
  TENACE_ASSIGN(const NameSearch search, NameSearch::of(*call));
  return call->reply_from_report_thread([folder = call->portal.backend.error_folder, search,
                                         is_narrowed = !call->request().parameter_or_empty("find").empty(),
                                         only_trouble = call->request().parameter("trouble") != nullptr] {
    return read_error_log(folder, search, is_narrowed, only_trouble);
  });
}

}  // namespace tenace::web
