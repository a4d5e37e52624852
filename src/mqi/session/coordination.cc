// The half of MqiSession that serves a transaction manager.
#include "mqi/arguments/message_handle.h"
#include "mqi/session/session.h"

namespace tenace {

xa::Reply MqiSession::xa(xa::Request request) {
  std::optional<xa::Xid>& branch = coordination_->branch;
  // Not even after xa_close: on a new link, calls that are meant for a branch would make local work.
  reconnect_ = Reconnect::kNever;
  const bool is_settled = async_puts_.settle(*link_).ok();
  const bool leaves = request.verb == xa::Verb::kEnd && branch == request.xid;
  // The queue manager does not know that the branch lacks a put which its channel refused.
  if (leaves && async_puts_.has_spoiled_work()) request.flags = xa::kFail;

  xa::Reply reply{xa::kUnavailable};
  if (is_settled) {
    Result<xa::Reply> answer =
        link_->exchange_xa({request, coordination_->manager_id, link_->agreed().queue_manager});
    if (answer.ok()) reply = std::move(*answer);
  }
  if (request.verb == xa::Verb::kStart && reply.result == xa::kOk) {
    branch = std::move(request.xid);
    take_work_doomed();
  } else if (leaves && reply.result != xa::kInvalid) {
    branch.reset();
    take_work_doomed();
  }
  return reply;
}

Status MqiSession::register_work() {
  if (!coordination_ || !coordination_->registry || coordination_->branch) return {};
  using Answer = Registry::Answer;
  const Registry& registry = *coordination_->registry;
  xa::Request start{xa::Verb::kStart};
  const Answer answer = registry.ask(registry, coordination_->manager_id, start.xid);
  // The queue manager then refuses whatever needs a unit of work.
  if (answer == Answer::kNoTransaction) return {};
  if (answer == Answer::kRefused) return Error{MQRC_UOW_ENLISTMENT_ERROR};
  start.flags = answer == Answer::kJoin ? xa::kJoin : answer == Answer::kResume ? xa::kResume : 0;
  const int32_t result = xa(std::move(start)).result;
  if (result == xa::kOk) return {};
  if (link_->broken()) return Error{MQRC_CONNECTION_BROKEN};
  return Error{result == xa::kRolledBack ? MQRC_BACKED_OUT : MQRC_UOW_ENLISTMENT_ERROR};
}

CallResult MqiSession::dismiss_application() {
  // Only work from before xa_open is the application's own to commit.
  CallResult completion = !is_in_branch() && has_work() ? commit() : CallResult();
  for (const auto& [handle, object] : std::exchange(objects_, {})) {
    CloseCall close;
    (void)call(close, object.get());
  }
  delete_message_handles_of(handle_);
  coordination_->has_application = false;
  return completion;
}

}  // namespace tenace
