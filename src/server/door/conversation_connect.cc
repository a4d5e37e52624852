#include <fmt/core.h>

#include "auth/rights.h"
#include "engine/engine.h"
#include "server/door/conversation.h"
#include "server/door/session.h"

// The calls that begin and end a connection, and the control call, which needs none.
namespace tenace {

std::string Conversation::connection_identifier() const {
  return connection_id(engine_.catalog().name(), connection_);
}

Applicant Conversation::applicant() const {
  return {session_->peer(), session_->terms().channel, session_->asserted_user(), credentials_};
}

void Conversation::serve(ConnectCall call) {
  if (connected() || disconnected_)
    return session_->end({StatusCode::kProtocolError, "AMQ9207", "MQCONN came twice"});
  const std::string& own_name = engine_.catalog().name();
  if (!call.queue_manager.empty() && !call.queue_manager.starts_with('*') && call.queue_manager != own_name) {
    engine_.count_failure(MQRC_Q_MGR_NAME_ERROR);
    return fail(call, {MQRC_Q_MGR_NAME_ERROR, fmt::format("the queue manager at this address is {}, not {}",
                                                          own_name, printable(call.queue_manager))});
  }
  const Applicant asking = applicant();
  credentials_.reset();
  admit(context_, asking,
        [self = shared_from_this(), call = std::move(call)](Result<Principal> principal) mutable {
          if (self->session_ == nullptr) return;
          const Status status =
              principal.ok() ? self->connect_as(std::move(*principal), call) : principal.status();
          if (!status.ok()) call.fail(status.error());
          self->reply(call);
        });
}

Status Conversation::connect_as(Principal principal, ConnectCall& call) {
  const Peer& peer = session_->peer();
  TENACE_TRY(check_quiescing(true));
  TENACE_TRY(session_->doors().reserve_connection(peer));
  application_ = call.application;
  user_ = principal.user;
  const auto on_ended = [weak = weak_from_this()] {
    const auto self = weak.lock();
    if (!self || self->session_ == nullptr) return;
    self->session_->end_conversation(self->id_,
                                     {StatusCode::kClosedByUser, "", "an operator ended the connection"});
  };
  const auto connection = engine_.connect(
      {.principal = std::move(principal),
       .application = call.application,
       .application_type = call.application_type,
       .process_id = peer.local ? peer.process_id : static_cast<int32_t>(session_->proposal().process_id),
       .channel = session_->terms().channel,
       .address = peer.remote.host,
       .on_ended = on_ended});
  if (!connection.ok()) {
    session_->doors().release_connection();
    return connection.error();
  }
  connection_ = *connection;
  call.tag = connection_identifier();
  if ((call.options & MQCNO_GENERATE_CONN_TAG) != 0 && all_zero(call.returned_tag)) {
    call.returned_tag = "MQCT" + to_hex(std::string_view(call.tag).substr(MQ_CONNECTION_ID_LENGTH - 8)) +
                        session_->terms().queue_manager_id + call.application;
  }
  call.fcno_version = std::min(call.fcno_version, 3);
  call.fcno_flags |= 1;
  return {};
}

void Conversation::serve(DisconnectCall call) {
  engine_.disconnect(connection_, [self = shared_from_this(), call](const Outcome& outcome) mutable {
    self->leave_engine();
    self->disconnected_ = true;
    call.set_outcome(outcome.completion, outcome.reason, outcome.text);
    self->reply(call);
  });
}

void Conversation::serve(ControlCall call) {
  Applicant asking = applicant();
  asking.for_control = true;
  admit(context_, asking,
        [self = shared_from_this(), call = std::move(call)](Result<Principal> principal) mutable {
          if (self->session_ == nullptr) return;
          Engine& engine = self->engine_;
          const Status allowed = principal.ok() ? engine.authorize(*principal, ObjectType::kQueueManager,
                                                                   engine.catalog().name(), kConnectRight)
                                                : principal.status();
          if (allowed.ok()) return self->run_control(*principal, std::move(call));
          call.text = allowed.error().text;
          self->fail(call, allowed.error());
        });
}

void Conversation::run_control(const Principal& principal, ControlCall call) {
  const ControlRequest request{principal, std::move(call.verb), std::move(call.args)};
  context_.verbs.call(request, then_reply(std::move(call), [](ControlCall& call, ControlReply& answer) {
                        call.set_outcome(answer.reason == MQRC_NONE ? MQCC_OK : MQCC_FAILED, answer.reason);
                        call.text = std::move(answer.text);
                        call.values = std::move(answer.values);
                      }));
}

}  // namespace tenace
