#include "server/door/calls/connect_calls.h"

#include <fmt/core.h>

#include "auth/authority.h"
#include "auth/rights.h"
#include "catalog/bridges.h"
#include "engine/engine.h"
#include "server/door/calls/call_rules.h"
#include "server/door/session.h"

namespace tenace {
namespace {

Status reserve_connection(const SocketSession& session) {
  if (session.budget().reserve_connection()) return {};
  const Error error = connection_limit_error(session.budget().limits(), session.peer());
  session.services().trouble.error(
      "AMQ9513", fmt::format("A connection from {} was refused: {}.", session.peer().text(), error.text));
  session.services().engine.count_failure(error.reason);
  return error;
}

}  // namespace

Status ConnectCalls::offer_password_key() {
  if (seal_) return protocol_error("a key for the password was asked for twice");
  seal_ = PasswordSeal::create();
  if (!seal_) return Error{MQRC_PASSWORD_PROTECTION_ERROR, "OpenSSL could not make a key for the password"};
  SegmentHeader header = responder_.header();
  header.type = SegmentType::kPasswordKey;
  header.flags = kWholeFlags;
  std::string bytes;
  append_segment(bytes, header, seal_->public_key());
  responder_.session().send(std::move(bytes));
  return {};
}

Result<ConnectionAuth> ConnectCalls::unseal(const Segment& segment) {
  TENACE_ASSIGN(const SealedAuth auth, read_sealed_auth(segment));
  const std::optional<std::string> password =
      seal_ ? std::move(*seal_).open(auth.client_key, auth.user, auth.sealed_secret) : std::nullopt;
  if (!password) return protocol_error("the password was not encrypted for this connection");
  return ConnectionAuth{auth.type, auth.user, *password};
}

Status ConnectCalls::on_credentials(const Segment& segment) {
  credentials_were_sealed_ = segment.header.type == SegmentType::kSealedAuth;
  TENACE_ASSIGN(credentials_, credentials_were_sealed_ ? unseal(segment) : read_connection_auth(segment));
  SegmentHeader header = responder_.header();
  header.flags = kAcceptedFlag;
  std::string bytes;
  append_status(bytes, header, {});
  responder_.session().send(std::move(bytes));
  return {};
}

Applicant ConnectCalls::applicant() const {
  const SocketSession& session = responder_.session();
  return {session.peer(), session.terms().channel, session.asserted_user(), credentials_,
          credentials_were_sealed_};
}

void ConnectCalls::serve(ConnectCall call) {
  if (attachment_.connected() || disconnected_)
    return responder_.session().end({StatusCode::kProtocolError, "AMQ9207", "MQCONN came twice"});
  Engine& engine = attachment_.engine();
  const std::string& own_name = engine.catalog().name();
  if (!call.queue_manager.empty() && !call.queue_manager.starts_with('*') && call.queue_manager != own_name) {
    engine.count_failure(MQRC_Q_MGR_NAME_ERROR);
    return responder_.fail(
        call, {MQRC_Q_MGR_NAME_ERROR, fmt::format("the queue manager at this address is {}, not {}", own_name,
                                                  printable(call.queue_manager))});
  }
  Applicant asking = applicant();
  asking.application = call.application;
  credentials_.reset();
  admission_.admit(
      asking, [this, held = responder_.hold(), call = std::move(call)](Result<Principal> principal) mutable {
        if (!responder_.attached()) return;
        const Status status = principal.ok() ? connect_as(std::move(*principal), call) : principal.status();
        if (!status.ok()) call.fail(status.error());
        responder_.reply(call);
      });
}

Status ConnectCalls::connect_as(Principal principal, ConnectCall& call) {
  const SocketSession& session = responder_.session();
  const Peer& peer = session.peer();
  TENACE_TRY(check_quiescing(session, true));
  TENACE_TRY(reserve_connection(session));
  // A bridge puts wherever a foreign sender says, so it must not have its operator's rights.
  if (call.application == kBridgeApplication && is_administrator(attachment_.engine().catalog(), principal))
    principal = {.user = principal.user, .channel_agent = true};
  const auto on_ended = [this, weak = std::weak_ptr(responder_.hold())] {
    const auto held = weak.lock();
    if (!held || !responder_.attached()) return;
    responder_.session().end_conversation(
        responder_.conversation(), {StatusCode::kClosedByUser, "", "an operator ended the connection"});
  };
  TENACE_TRY(attachment_.connect(
      {.principal = std::move(principal),
       .application = call.application,
       .application_type = call.application_type,
       .process_id = peer.local ? peer.process_id : static_cast<int32_t>(session.proposal().process_id),
       .channel = session.terms().channel,
       .address = peer.remote.host,
       .on_ended = on_ended,
       .thread_id = static_cast<int32_t>(session.proposal().thread_id),
       .options = call.options,
       .tag = all_zero(call.returned_tag) ? "" : call.returned_tag}));
  call.tag = attachment_.identifier();
  if ((call.options & MQCNO_GENERATE_CONN_TAG) != 0 && all_zero(call.returned_tag)) {
    call.returned_tag = "MQCT" + to_hex(std::string_view(call.tag).substr(MQ_CONNECTION_ID_LENGTH - 8)) +
                        session.terms().queue_manager_id + call.application;
  }
  call.fcno_version = std::min(call.fcno_version, 3);
  call.fcno_flags |= 1;
  return {};
}

void ConnectCalls::serve(DisconnectCall call) {
  attachment_.engine().disconnect(attachment_.id(),
                                  [this, held = responder_.hold(), call](const Outcome& outcome) mutable {
                                    attachment_.forget();
                                    disconnected_ = true;
                                    call.set_outcome(outcome.completion, outcome.reason, outcome.text);
                                    responder_.reply(call);
                                  });
}

void ConnectCalls::serve(ControlCall call) {
  Applicant asking = applicant();
  asking.for_control = true;
  admission_.admit(
      asking, [this, held = responder_.hold(), call = std::move(call)](Result<Principal> principal) mutable {
        if (!responder_.attached()) return;
        Engine& engine = attachment_.engine();
        const Status allowed = principal.ok() ? engine.authorize(*principal, ObjectType::kQueueManager,
                                                                 engine.catalog().name(), kConnectRight)
                                              : principal.status();
        if (allowed.ok()) return run_control(*principal, std::move(call));
        call.text = allowed.error().text;
        responder_.fail(call, allowed.error());
      });
}

void ConnectCalls::run_control(const Principal& principal, ControlCall call) {
  ControlRequest request{principal, std::move(call.verb), std::move(call.args)};
  const Peer& peer = responder_.session().peer();
  request.principal.place = peer.local ? fmt::format("process {}", peer.process_id) : peer.remote.host;
  verbs_.call(request, responder_.then_reply(std::move(call), [](ControlCall& call, ControlReply& answer) {
    call.set_outcome(answer.reason == MQRC_NONE ? MQCC_OK : MQCC_FAILED, answer.reason);
    call.text = std::move(answer.text);
    call.values = std::move(answer.values);
  }));
}

}  // namespace tenace
