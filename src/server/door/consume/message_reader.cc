#include "server/door/consume/message_reader.h"

#include "engine/engine.h"
#include "server/door/calls/call_rules.h"
#include "server/door/session.h"

namespace tenace {

Status MessageReader::check(const GetRequest& request) const {
  const SocketSession& session = responder_.session();
  TENACE_TRY(check_quiescing(session, request.options & MQGMO_FAIL_IF_QUIESCING));
  if (!session.peer().local) TENACE_TRY(check_length(session, request.buffer_length, "a get's buffer"));
  return {};
}

void MessageReader::get(HandleId handle, GetRequest&& request, GetDone done) {
  request.make_room = [this](size_t bytes) -> Status {
    claim_.resize(0);
    if (bytes <= kMaxUnclaimedMessageBytes || !attachment_.connected()) return {};
    if (!responder_.session().budget().has_memory()) return memory_shortage(responder_.session());
    claim_.resize(bytes);
    return {};
  };
  attachment_.engine().get(attachment_.id(), handle, std::move(request),
                           [this, held = responder_.hold(), done = std::move(done)](const GetReply& answer) {
                             claim_.resize(0);
                             if (attachment_.connected()) done(answer);
                           });
}

void MessageReader::hand_out_held(std::string segments, std::function<void()> then) {
  const Done on_committed = [this, held = responder_.hold(), then = std::move(then)](const Outcome& outcome) {
    if (!attachment_.connected()) return;
    SocketSession& session = responder_.session();
    if (outcome.reason != MQRC_NONE)
      return session.end(
          {StatusCode::kCannotStore, "TEN4009", "a get could not be committed: " + outcome.text});
    session.send_rest(responder_.conversation());
    then();
  };
  responder_.session().send_in_part(responder_.conversation(), std::move(segments), [this, on_committed] {
    if (attachment_.connected()) attachment_.engine().release_held(attachment_.id(), true, on_committed);
  });
}

void MessageReader::await(HandleId handle, GetRequest request, int32_t wait_ms, std::function<void()> then) {
  request.credit = 0;
  request.options |= MQGMO_WAIT;
  request.wait_ms = wait_ms;
  attachment_.engine().get(attachment_.id(), handle, std::move(request),
                           [this, held = responder_.hold(), then = std::move(then)](const GetReply&) {
                             if (attachment_.connected()) then();
                           });
}

void MessageReader::cancel(HandleId handle) { attachment_.engine().cancel_get(attachment_.id(), handle); }

}  // namespace tenace
