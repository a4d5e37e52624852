// IBM's messaging API.
#include <algorithm>

#include "admin/dead_letters.h"
#include "base/text.h"
#include "web/handlers.h"
#include "web/limits.h"
#include "web/rest/browsing.h"
#include "web/rest/translation.h"

namespace tenace::web {
namespace {

constexpr int64_t kDefaultListLength = 10;
constexpr int kNewestVersion = 3;

// A misspelt correlationId must not take somebody else's message.
Status check_parameters(const HttpRequest& request, std::initializer_list<std::string_view> known) {
  for (const auto& [name, value] : request.query) {
    if (std::ranges::count(known, name) == 0)
      return bad_request("This request has no parameter '" + name + "'.");
  }
  return {};
}

Status send(const CallPtr& call, OpenRequest target) {
  TENACE_TRY(check_parameters(call->request(), {}));
  TENACE_ASSIGN(PutRequest put, put_request_from(call->request(), call->version));
  TENACE_TRY(call->connect());
  put.may_take_turns = true;
  call->engine().put1(call->connection(), std::move(target), std::move(put), [call](const PutReply& reply) {
    if (call->failed(reply.outcome)) return;
    call->reply(
        {.status = 201, .headers = {{"ibm-mq-md-messageId", format_id(reply.md.MsgId, call->version)}}});
  });
  return {};
}

// The get is committed before the response is whole, so no message comes twice.
void commit_and_reply(const CallPtr& call, HttpResponse response) {
  const auto commit = [call](std::function<void()> then) {
    call->engine().commit(call->connection(), [call, then = std::move(then)](const Outcome& outcome) {
      outcome.reason == MQRC_NONE ? then() : call->fail({outcome.reason, outcome.text});
    });
  };
  if (response.body.size() <= kMaxSmallMessageBytes)
    return commit([call, response = std::move(response)]() mutable { call->reply(std::move(response)); });
  call->exchange().respond_in_part(std::move(response),
                                   [call, commit] { commit([call] { call->exchange().complete(); }); });
}

Status receive(const CallPtr& call, int32_t open_options, int32_t get_options, int32_t wait_ms) {
  TENACE_ASSIGN(Search search, search_from(call->request(), call->version));
  const std::string* accept = call->request().header("accept");
  const bool binary = accept != nullptr && to_lower(*accept).find(kBinaryType) != std::string::npos;
  GetRequest& get = search.get;
  get.options = get_options | MQGMO_FAIL_IF_QUIESCING | (wait_ms > 0 ? MQGMO_WAIT : 0);
  get.wait_ms = wait_ms;
  // A message that cannot be sent counts as too long for the buffer. So it stays, with its backout count.
  get.buffer_length = 0;
  get.visible_length = [binary](const Message& message) -> size_t {
    return binary || text_of(unpack(message.md(), message.body())) ? 0 : 1;
  };
  return call->open_queue(open_options, search.selection, [call, get, binary](HandleId handle) {
    if (get.wait_ms > 0) {
      if (call->portal.waiting_gets.size() >= kMaxWaitingGets || !call->portal.ready) {
        return call->fail({kOverloaded, "No more requests can wait. The limit is " +
                                            std::to_string(kMaxWaitingGets) + "."});
      }
      call->portal.waiting_gets[call->connection()] = handle;
    }
    call->engine().get(
        call->connection(), handle, get,
        [call, binary, takes = (get.options & MQGMO_SYNCPOINT) != 0](const GetReply& got) {
          call->portal.waiting_gets.erase(call->connection());
          if (got.outcome.reason == MQRC_NO_MSG_AVAILABLE) return call->reply({.status = 204});
          if (!got.message) return call->fail({got.outcome.reason, got.outcome.text});
          Result<HttpResponse> response = message_response(*got.message, call->version, binary);
          if (!response.ok()) return call->fail(response.error());
          takes ? commit_and_reply(call, std::move(*response)) : call->reply(std::move(*response));
        });
  });
}

}  // namespace

Status put_message(const CallPtr& call) {
  const size_t at = call->name.find('@');
  return send(call, {.name = call->name.substr(0, at),
                     .queue_manager = at == std::string::npos ? "" : call->name.substr(at + 1)});
}

Status publish_message(const CallPtr& call) {
  return send(call, {.object_type = MQOT_TOPIC, .topic_string = call->name});
}

Status put_from_console(const CallPtr& call) {
  call->version = kNewestVersion;
  TENACE_TRY(call->engine().authorize(call->principal, ObjectType::kQueue, call->name, kPutRight));
  OpenRequest target{.name = call->name};
  TENACE_TRY(admin::check_can_travel(call->engine().catalog(), target, default_descriptor()));
  return send(call, std::move(target));
}

Status publish_from_console(const CallPtr& call) {
  call->version = kNewestVersion;
  return send(call, {.object_type = MQOT_TOPIC, .name = call->name});
}

Status get_message(const CallPtr& call) {
  TENACE_TRY(check_parameters(call->request(), {"messageId", "correlationId", "wait"}));
  TENACE_ASSIGN(const int64_t wait_ms, call->number("wait", 0, 0, kMaxWaitMs));
  return receive(call, MQOO_INPUT_AS_Q_DEF, MQGMO_SYNCPOINT, static_cast<int32_t>(wait_ms));
}

Status browse_message(const CallPtr& call) {
  TENACE_TRY(check_parameters(call->request(), {"messageId", "correlationId"}));
  return receive(call, MQOO_BROWSE, MQGMO_BROWSE_FIRST, 0);
}

Status list_messages(const CallPtr& call) {
  TENACE_TRY(check_parameters(call->request(), {"messageId", "correlationId", "limit"}));
  TENACE_ASSIGN(const Search search, search_from(call->request(), call->version));
  TENACE_ASSIGN(const size_t limit, call->number("limit", kDefaultListLength, 0, kMaxListedItems));
  return call->open_queue(MQOO_BROWSE, search.selection, [call, get = search.get, limit](HandleId handle) {
    browse_all(
        call,
        {handle, get, limit, true,
         [version = call->version](const GetReply& got) { return message_summary(*got.message, version); },
         [call](Json items) { call->reply(json_response(Json::object({{"messages", std::move(items)}}))); }});
  });
}

}  // namespace tenace::web
