// Messages in full, and the retry of a dead letter: what the console shows and IBM's API cannot.
#include <algorithm>

#include <fmt/core.h>

#include "admin/dead_letters.h"
#include "base/text.h"
#include "transfer/unload/unload_file.h"
#include "web/handlers.h"
#include "web/jobs/criteria.h"
#include "web/limits.h"
#include "web/rest/browsing.h"
#include "web/rest/message_view.h"
#include "web/rest/translation.h"

namespace tenace::web {
namespace {

constexpr int64_t kDefaultPageLength = 50;

Result<GetRequest> browse_by_token(const std::string& text) {
  TENACE_ASSIGN(const uint64_t token, parse_token(text));
  return GetRequest{.options = MQGMO_BROWSE_FIRST, .match_options = MQMO_MATCH_MSG_TOKEN, .token = token};
}

// `then` runs only if the message is there.
void fetch_message(const CallPtr& call, HandleId handle, const GetRequest& get,
                   std::function<void(const GetReply&)> then) {
  call->engine().get(call->connection(), handle, get, [call, then = std::move(then)](const GetReply& got) {
    if (got.outcome.reason == MQRC_NO_MSG_AVAILABLE) {
      return call->fail({MQRC_NO_MSG_AVAILABLE, "The message is no longer on " + call->name + "."});
    }
    if (!call->failed(got.outcome)) then(got);
  });
}

// `make` may run on another thread.
Status reply_about_message(const CallPtr& call, int32_t options,
                           const std::function<HttpResponse(const GetReply&)>& make) {
  TENACE_ASSIGN(GetRequest get, browse_by_token(call->token));
  TENACE_ASSIGN(const std::string id, parse_id("id", call->request().parameter_or_empty("id")));
  std::ranges::copy(id, get.md.MsgId);
  get.match_options |= MQMO_MATCH_MSG_ID;
  get.options |= options;
  get.buffer_length = options == 0 ? SIZE_MAX : kMaxMessageBodyBytes;
  return call->open_queue(MQOO_BROWSE, "", [call, get, make](HandleId handle) {
    fetch_message(call, handle, get, [call, make](const GetReply& got) {
      if (got.outcome.reason != MQRC_NONE) {
        return call->fail(bad_request(fmt::format(
            "The segments cannot be joined, since they differ in form or have more than {} MiB together. "
            "Download them as messages.",
            kMaxMessageBodyBytes >> 20)));
      }
      call->reply_with(got.message->body().size() / kBytesPerStep, [got, make] { return make(got); });
    });
  });
}

}  // namespace

Status inspect_queue(const CallPtr& call) {
  TENACE_ASSIGN(const size_t limit, call->number("limit", kDefaultPageLength, 1, kMaxPageLength));
  const auto list = [call, limit](HandleId handle) {
    browse_all(call, {handle,
                      {},
                      limit,
                      false,
                      [queue = call->name](const GetReply& got) { return message_json(queue, got, false); },
                      [call](Json items) {
                        call->reply(json_response(Json::object({{"messages", std::move(items)}})));
                      }});
  };
  const std::string* after = call->request().parameter("after");
  if (after == nullptr) return call->open_queue(MQOO_BROWSE, "", list);
  TENACE_ASSIGN(const GetRequest get, browse_by_token(*after));
  return call->open_queue(MQOO_BROWSE, "", [call, get, list](HandleId handle) {
    fetch_message(call, handle, get, [list, handle](const GetReply&) { list(handle); });
  });
}

Status inspect_message(const CallPtr& call) {
  return reply_about_message(call, 0, [queue = call->name](const GetReply& got) {
    return json_response(message_json(queue, got, true));
  });
}

Status download_data(const CallPtr& call) {
  const int32_t options = call->request().parameter("joined") != nullptr ? MQGMO_COMPLETE_MSG : 0;
  return reply_about_message(call, options, [queue = call->name](const GetReply& got) {
    return content_response(kBinaryType,
                            std::string(MessageView(queue, *got.message).content.rest.data.view()));
  });
}

Status download_message(const CallPtr& call) {
  return reply_about_message(call, 0, [](const GetReply& got) {
    const std::string lines = unloaded_descriptor(got.message->md());
    return content_response(kBinaryType, lines + "\n" + std::string(got.message->body().view()));
  });
}

Status retry_dead_letter(const CallPtr& call) {
  TENACE_ASSIGN(const uint64_t token, parse_token(call->token));
  admin::retry_dead_letter(
      call->manager(), call->principal, call->name, token, {call->request().parameter_or_empty("to")},
      [call](const Status& moved) { moved.ok() ? call->reply({.status = 204}) : call->fail(moved.error()); });
  return {};
}

}  // namespace tenace::web
