#include "engine/get_rules.h"
#include "engine/gets.h"
#include "engine/replies.h"

// MQGET.
namespace tenace {
namespace core {
namespace {

Result<Handle*> handle_for_get(State& state, ConnectionId id, HandleId handle_id, const GetRequest& request) {
  TENACE_ASSIGN(Connection* const connection, find_connection(state, id));
  TENACE_ASSIGN(Handle* const handle, find_handle(*connection, handle_id));
  TENACE_TRY(check_get_options(*handle, request));
  return handle;
}

int64_t deadline_for(const State& state, const GetRequest& request) {
  if ((request.options & MQGMO_WAIT) == 0 || request.wait_ms == 0) return INT64_MIN;
  // One more, because the clock counts whole milliseconds and a wait must never end early.
  return request.wait_ms == MQWI_UNLIMITED ? INT64_MAX : state.clock.steady_ms() + request.wait_ms + 1;
}

}  // namespace
}  // namespace core

void Engine::get(ConnectionId connection, HandleId handle_id, GetRequest request, GetDone done) {
  const Result<core::Handle*> found = core::handle_for_get(*state_, connection, handle_id, request);
  if (!found.ok()) return core::answer(*state_, connection, std::move(done), GetReply{found.error()});
  core::Handle& handle = **found;
  if ((request.options & MQGMO_UNLOCK) != 0) {
    const bool was_locked = core::unlock_message(*state_, handle);
    return core::answer(*state_, connection, std::move(done),
                        GetReply{was_locked ? Outcome() : Outcome::warning(MQRC_NO_MSG_LOCKED)});
  }
  if ((request.options & MQGMO_BROWSE_FIRST) != 0) {
    handle.cursor = {};
    handle.browsing = {};
  }
  const int64_t deadline_ms = core::deadline_for(*state_, request);
  const auto getter =
      std::make_shared<core::Getter>(connection, handle_id, std::move(request), std::move(done), deadline_ms);
  handle.getters.push_back(getter);
  core::pursue(*state_, getter);
}

void Engine::get_plain_messages(ConnectionId connection, HandleId handle_id, GetRequest request,
                                const std::function<bool(const GetReply&)>& more) {
  const Result<core::Handle*> handle = core::handle_for_get(*state_, connection, handle_id, request);
  if (handle.ok())
    core::take_plain_messages(*state_, **handle, {connection, handle_id, std::move(request)}, more);
}

void Engine::cancel_get(ConnectionId connection, HandleId handle_id) {
  const Result<core::Connection*> found = core::find_connection(*state_, connection);
  const Result<core::Handle*> handle = found.ok() ? core::find_handle(**found, handle_id) : found.error();
  if (!handle.ok()) return;
  for (const std::shared_ptr<core::Getter>& getter : core::Getters((*handle)->getters)) {
    getter->deadline_ms = INT64_MIN;
    if (getter->waiting_on == nullptr) continue;
    core::retire(*state_, **handle, *getter);
    core::answer(*state_, connection, std::move(getter->done),
                 GetReply{Error{MQRC_NO_MSG_AVAILABLE, "the wait was cancelled"}});
  }
}

}  // namespace tenace
