#include "web/jobs/job_report.h"

#include <fmt/core.h>

#include "web/http/failure.h"
#include "web/limits.h"
#include "web/rest/message_view.h"

namespace tenace::web {

Status JobReport::note(const Order& order, const GetReply& got) {
  const Message& message = *got.message;
  if (order.action == Order::kFind) {
    messages.push(message_json(order.queue, got, false));
  } else if (order.action == Order::kList) {
    if (std::cmp_greater_equal(done.messages, kMaxListedItems)) {
      return bad_request(
          fmt::format("These are more than {} messages. Choose fewer, or use dmpmqmsg.", kMaxListedItems));
    }
    messages.push(Json::object({{"token", std::to_string(got.token)}, {"id", id_text(message.md().MsgId)}}));
  } else {
    Reason reason = MQRC_NONE;
    if (bytes_of(message.md().Format) == MQFMT_DEAD_LETTER_HEADER) {
      if (const auto dead = unwrap_dead_letter(message.md(), message.body()); dead.ok())
        reason = dead->letter.reason;
    }
    if (reasons.size() < kMaxCountedReasons || reasons.contains(reason))
      reasons[reason].add(MessageCount::of(message));
  }
  done.add(MessageCount::of(message));
  if (order.keep) tokens->add(got.token);
  return {};
}

Json JobReport::to_json(const Order& order) const {
  constexpr std::string_view kStates[] = {"running", "done", "cancelled", "failed"};
  Json json = Json::object({{"action", order.verb()},
                            {"queue", order.queue},
                            {"state", kStates[state]},
                            {"depth", depth},
                            {"looked_at", looked_at},
                            {"count", done.messages},
                            {"persistent", done.persistent},
                            {"gone", gone},
                            {"refused", refused},
                            {"groups", groups},
                            {"incomplete_groups", incomplete_groups},
                            {"problem", problem ? problem->text : ""},
                            {"reason", problem ? std::max(problem->reason, 0) : 0}});
  if (order.changes()) return json;
  Json by_reason = Json::array();
  for (const auto& [reason, count] : reasons) {
    by_reason.push(
        dead_letter_reason_json(reason).set("count", count.messages).set("persistent", count.persistent));
  }
  json.set("reasons", std::move(by_reason));
  // A list is of no use before it is whole.
  if (order.action == Order::kFind || state == kDone) json.set("messages", messages);
  return json;
}

}  // namespace tenace::web
