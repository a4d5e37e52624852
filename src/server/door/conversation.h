#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>

#include "engine/calls.h"
#include "server/door/admission.h"
#include "wire/calls.h"

namespace tenace {

class Engine;
class SocketSession;

// One MQI connection on a session's socket. It serves its calls one at a time, in the order of their arrival.
// Callbacks share its ownership, and find it inert once it is abandoned.
class Conversation : public std::enable_shared_from_this<Conversation> {
 public:
  Conversation(SocketSession& session, uint32_t id);

  // An error ends the whole session.
  Status receive(const Segment& segment);
  // Starts the next call, if one waits and the session allows.
  void resume();
  // Cuts a waiting get short, if the session's end or quiesce calls for that.
  void interrupt_get();
  // The engine connection is gone: the call under way and all later ones get 2009.
  void break_off();
  // Backs out and lets go of the session.
  void abandon();

  bool connected() const { return connection_ != 0; }
  bool disconnected() const { return disconnected_; }
  bool getting() const { return get_.has_value(); }
  bool busy() const { return current_.has_value(); }
  bool joining() const { return joiner_.joining(); }
  bool backlogged() const;
  size_t held_bytes() const { return joiner_.held_bytes() + queued_bytes_; }
  const std::string& application() const { return application_; }
  const std::string& user() const { return user_; }

 private:
  struct Pending {
    Call call;
    bool out_of_memory = false;  // Why it is Call::too_long.
  };

  struct GetUnderWay {
    HandleId handle;
    bool fail_if_quiescing;
    bool interrupted = false;
  };

  Status on_credentials(const Segment& segment);
  void start(const Pending& pending);
  void refuse_too_long(const Pending& pending);
  template <typename AnyCall>
  void decode_and_serve(const Call& call);

  // Each ends in exactly one reply(), at once or later.
  void serve(ConnectCall call);
  void serve(DisconnectCall call);
  void serve(ControlCall call);
  void serve(OpenCall call);
  void serve(CloseCall call);
  void serve(PutCall call);
  void serve(Put1Call call);
  void serve(GetCall call);
  void serve(InquireCall call);
  void serve(SetCall call);
  void serve(CommitCall call);
  void serve(BackoutCall call);

  Applicant applicant() const;
  Status connect_as(Principal principal, ConnectCall& call);
  void run_control(const Principal& principal, ControlCall call);
  void leave_engine();
  // 2202 if the channel is quiescing and the call asks to fail then.
  Status check_quiescing(bool fail_if_quiescing) const;
  Status begin_get(HandleId handle, const GetRequest& request);
  void on_got(GetCall& call, const GetReply& answer);
  // 2010, logged, if the channel's MAXMSGL is below `length`.
  Status check_length(size_t length, std::string_view what) const;
  Result<PutRequest> put_request(PutCall& call) const;
  Error out_of_memory() const;

  template <typename AnyCall>
  void reply(const AnyCall& call) {
    reply_with(encode_reply(call, ByteOrder::kLittle));
  }
  template <typename AnyCall>
  void fail(AnyCall& call, const Error& error) {
    call.fail(error);
    reply(call);
  }
  // The engine's callback for a call: `fill` copies the answer into it, and it goes back as the reply.
  template <typename AnyCall, typename Fill>
  auto then_reply(AnyCall call, Fill fill) {
    return [self = shared_from_this(), call = std::move(call), fill](auto answer) mutable {
      fill(call, answer);
      self->reply(call);
    };
  }
  void refuse(Reason reason);
  void reply_with(std::string_view payload);
  void finish_call();

  SocketSession* session_;  // Null once abandoned.
  Context& context_;
  Engine& engine_;
  const uint32_t id_;
  CallJoiner joiner_;
  bool joiner_starved_ = false;
  std::deque<Pending> queue_;
  size_t queued_bytes_ = 0;
  std::optional<SegmentHeader> current_;  // Of the call under way.
  bool resuming_ = false;
  std::optional<GetUnderWay> get_;

  std::optional<ConnectionAuth> credentials_;
  ConnectionId connection_ = 0;
  bool disconnected_ = false;
  bool broken_ = false;
  std::string application_;
  std::string user_;
};

}  // namespace tenace
