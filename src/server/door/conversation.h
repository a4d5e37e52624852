#pragma once

#include <deque>
#include <memory>
#include <string>

#include "server/door/calls/connect_calls.h"
#include "server/door/calls/object_calls.h"
#include "server/door/calls/put_calls.h"
#include "server/door/consume/await_calls.h"
#include "server/door/consume/feed.h"
#include "server/door/consume/get_calls.h"
#include "server/door/large_calls.h"

namespace tenace {

// One MQI connection on a session's socket. It joins segments into calls, and hands them one at a time, in
// the order of their arrival, to the part that serves their kind. Callbacks share its ownership, and find it
// inert once it is abandoned.
class Conversation final : public std::enable_shared_from_this<Conversation>, private Responder::Owner {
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

  bool connected() const { return attachment_.connected(); }
  bool disconnected() const { return connects_.disconnected(); }
  bool getting() const { return gets_.under_way() || awaits_.under_way() || feed_.waiting(); }
  bool needs_sweeps() const { return feed_.held_up(); }
  bool busy() const { return responder_.current().has_value(); }
  bool joining() const { return joiner_.joining(); }
  bool backlogged() const;
  size_t held_bytes() const {
    return joiner_.held_bytes() + queued_bytes_ + (awaiting_turn_ ? awaiting_turn_->body.size() : 0);
  }
  const Attachment& attachment() const { return attachment_; }

 private:
  struct Pending {
    Call call;
    bool out_of_memory = false;  // Why it is Call::too_long.
  };

  std::shared_ptr<void> hold() override { return shared_from_this(); }
  void carry_on() override;

  SocketSession& session() const { return responder_.session(); }
  // False if it must be copied, to wait its turn.
  bool serve_put_in_place(const Segment& segment);
  void start(const Pending& pending);
  void dispatch_in_turn(const Call& call);
  void dispatch(const Call& call);
  template <typename AnyCall, typename Server>
  void decode_and_serve(const Call& call, Server& server);
  void serve_spi(const Call& call);
  void serve_consumer_flow(const Call& call);
  void on_undecodable(const Error& error);
  void refuse_too_long(const Pending& pending);
  void end_for_protocol_error(std::string text);

  CallJoiner joiner_;
  bool joiner_starved_ = false;
  std::deque<Pending> queue_;
  size_t queued_bytes_ = 0;
  std::optional<Call> awaiting_turn_;  // The call under way, if it is large and must wait.
  LargeCalls::Turn turn_;
  bool resuming_ = false;
  bool broken_ = false;

  Responder responder_;
  Attachment attachment_;
  ConnectCalls connects_;
  ObjectCalls objects_{responder_, attachment_};
  PutCalls puts_;
  MessageReader reader_;
  GetCalls gets_{responder_, reader_};
  AwaitCalls awaits_;
  Feed feed_;
};

}  // namespace tenace
