#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>

#include "engine/calls.h"
#include "net/event_loop.h"
#include "server/door/admission.h"
#include "server/door/feed.h"
#include "wire/spi.h"

namespace tenace {

class Engine;
class MemoryClaim;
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
  // Cuts waits short, if the session's end or quiesce calls for that.
  void interrupt_waits();
  // Every kSweepMs.
  void sweep();
  // The engine connection is gone: the call under way and all later ones get 2009.
  void break_off();
  // Backs out and lets go of the session.
  void abandon();

  bool connected() const { return connection_ != 0; }
  bool disconnected() const { return disconnected_; }
  bool getting() const { return wait_ || feed_.waiting(); }
  bool busy() const { return current_.has_value(); }
  bool joining() const { return joiner_.joining(); }
  bool backlogged() const;
  size_t held_bytes() const { return joiner_.held_bytes() + queued_bytes_; }
  const std::string& application() const { return application_; }
  const std::string& user() const { return user_; }

 private:
  friend class Feed;

  struct Pending {
    Call call;
    bool out_of_memory = false;  // Why it is Call::too_long.
  };

  // The call under way, if it is a get or an AwaitCall.
  struct Wait {
    std::vector<HandleId> handles;
    bool fail_if_quiescing = false;
    bool is_await = false;
    bool interrupted = false;
  };

  Status on_credentials(const Segment& segment);
  // False if it must be copied, to wait its turn.
  bool serve_put_in_place(const Segment& segment);
  void start(const Pending& pending);
  void serve_consumer_flow(const Call& call);
  void on_undecodable(const Error& error);
  void refuse_xa();
  void refuse_too_long(const Pending& pending);
  template <typename AnyCall>
  void decode_and_serve(const Call& call);

  // Each ends in exactly one reply(), at once or later.
  void serve(ConnectCall call);
  void serve(DisconnectCall call);
  void serve(ControlCall call);
  void serve(OpenCall call);
  void serve(CloseCall call);
  void serve(PutCall&& call);
  void serve(Put1Call&& call);
  void serve(GetCall&& call);
  void serve(RetainedCall call);
  void serve(InquireCall call);
  void serve(SetCall call);
  void serve(CommitCall call);
  void serve(BackoutCall call);
  void serve(SubscribeCall call);
  void serve(AwaitCall call);
  void serve(SpiQuery call);
  void serve(SpiOpen call);
  void serve(SpiSubscribe call);
  void serve(SpiReserve call);
  void serve(SpiNotify call);
  void serve_spi(const Call& call);
  void serve_stat(const Call& call);

  Applicant applicant() const;
  std::string connection_identifier() const;
  Status connect_as(Principal principal, ConnectCall& call);
  void run_control(const Principal& principal, ControlCall call);
  void leave_engine();
  // 2202 if the channel is quiescing and the call asks to fail then.
  Status check_quiescing(bool fail_if_quiescing) const;
  void open(OpenRequest request, std::function<void(OpenReply)> done);
  Status check_get(const GetRequest& request) const;
  // `done` runs only if the conversation is still connected.
  void start_get(HandleId handle, GetRequest&& request, GetDone done);
  // `then` runs once the get would find a message or fail, or the wait is over, unless the connection is.
  void await_message(HandleId handle, GetRequest request, int32_t wait_ms, std::function<void()> then);
  void end_await();
  void cancel_await();
  void pursue_get();
  void on_got(const GetReply& answer);
  void read_plain_messages_ahead();
  // 2010, logged, if the channel's MAXMSGL is below `length`.
  Status check_length(size_t length, std::string_view what) const;
  Status check_put(const PutCall& call) const;
  bool expects_reply(const PutCall& call) const;
  template <typename AnyPut>
  void refuse_put(AnyPut& call, const Error& error);
  template <typename AnyPut>
  PutDone then_conclude_put(AnyPut& call);
  Error out_of_memory() const;

  template <typename AnyCall>
  void reply(const AnyCall& call) {
    if constexpr (std::derived_from<AnyCall, SpiHeader> || std::same_as<AnyCall, StatCall>) {
      reply_with(encode_reply(call, ByteOrder::kLittle));
    } else if (session_ != nullptr && current_) {
      send_reply(call);
      finish_call();
    }
  }
  template <typename AnyCall>
  void fail(AnyCall& call, const Error& error) {
    call.fail(error);
    reply(call);
  }
  // The engine's callback for a call: `fill` copies the answer into it, and it goes back as the reply.
  template <typename AnyCall, typename Fill>
  auto then_reply(AnyCall call, Fill fill) {
    return [self = shared_from_this(), call = std::move(call), fill](auto&& answer) mutable {
      fill(call, answer);
      self->reply(call);
    };
  }
  void refuse(Reason reason);
  void reply_with(std::string_view payload);
  // These leave the call under way.
  template <typename AnyCall>
  void send_reply(const AnyCall& call) {
    size_t expected = kUsualCallOverhead;
    if constexpr (std::same_as<AnyCall, GetCall>) expected += call.data.size();
    send_reply(expected, [&call](std::string& out) { append_reply(out, call, ByteOrder::kLittle); });
  }
  void send_reply(size_t expected, const std::function<void(std::string&)>& encode);
  void finish_call();
  void carry_on();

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
  std::optional<Wait> wait_;
  GetCall get_;  // The last MQGET, as it came.
  const std::shared_ptr<MemoryClaim> get_claim_;
  std::optional<Timer> await_timer_;
  uint64_t awaits_ = 0;
  bool await_cancelled_ = false;
  Feed feed_{*this};
  // What became of the puts that got no reply, since the last MQSTAT. None until the client prepares for one.
  std::optional<MQSTS> unanswered_puts_;

  std::optional<ConnectionAuth> credentials_;
  ConnectionId connection_ = 0;
  bool disconnected_ = false;
  bool broken_ = false;
  std::string application_;
  std::string user_;
};

}  // namespace tenace
