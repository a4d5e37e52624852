#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "wire/spi.h"

namespace tenace {

class SocketSession;

// A conversation's call under way, and its way back to the client. Each call ends in exactly one reply(),
// refuse() or finish(), at once or later. Once detached it sends nothing.
class Responder {
 public:
  class Owner {
   public:
    virtual ~Owner() = default;
    // While it is held, the owner and all its parts live.
    virtual std::shared_ptr<void> hold() = 0;
    // The next call can start, if there is one.
    virtual void carry_on() = 0;
  };

  Responder(SocketSession& session, uint32_t conversation, Owner& owner)
      : session_(&session), conversation_(conversation), owner_(owner) {}

  bool attached() const { return session_ != nullptr; }
  void detach() { session_ = nullptr; }
  // These need attached().
  SocketSession& session() const { return *session_; }
  SegmentHeader header() const;

  uint32_t conversation() const { return conversation_; }
  std::shared_ptr<void> hold() { return owner_.hold(); }
  void carry_on() { owner_.carry_on(); }

  const std::optional<SegmentHeader>& current() const { return current_; }
  void begin(const SegmentHeader& call) {
    TENACE_CHECK(!current_);
    current_ = call;
  }
  // Ends the call with no reply.
  void finish() {
    current_.reset();
    owner_.carry_on();
  }

  template <typename AnyCall>
  void reply(const AnyCall& call) {
    if constexpr (std::derived_from<AnyCall, SpiHeader> || std::same_as<AnyCall, StatCall>) {
      reply_with(encode_reply(call, ByteOrder::kLittle));
    } else if (attached() && current_) {
      send_reply(call);
      finish();
    }
  }
  template <typename AnyCall>
  void fail(AnyCall& call, const Error& error) {
    call.fail(error);
    reply(call);
  }
  void refuse(Reason reason);
  // As reply() of a BareCall. A stream of puts gets the same bytes each time, so they are framed once.
  void reply_with_success();
  void reply_with(std::string_view payload);
  // The engine's callback for a call: `fill` copies the answer into it, and it goes back as the reply.
  template <typename AnyCall, typename Fill>
  auto then_reply(AnyCall call, Fill fill) {
    return [this, held = hold(), call = std::move(call), fill](auto&& answer) mutable {
      fill(call, answer);
      reply(call);
    };
  }

  // These leave the call under way.
  template <typename AnyCall>
  void send_reply(const AnyCall& call) {
    size_t expected = kUsualCallOverhead;
    if constexpr (std::same_as<AnyCall, GetCall>) expected += call.data.size();
    send_reply(expected, [&call](std::string& out) { append_reply(out, call, ByteOrder::kLittle); });
  }
  void send_reply(size_t expected, const std::function<void(std::string&)>& encode);
  // The segments that send_reply() would send.
  std::string frame_reply(size_t expected, const std::function<void(std::string&)>& encode) const;

 private:
  SegmentHeader reply_header() const;

  SocketSession* session_;
  const uint32_t conversation_;
  Owner& owner_;
  std::optional<SegmentHeader> current_;
  std::optional<SegmentHeader> success_for_;  // The call that `success_` answers.
  std::string success_;
};

// These take their turn among the calls, but get no reply of the usual kind.
inline bool is_consumer_flow(SegmentType type) {
  return type == SegmentType::kRequestMessages || type == SegmentType::kNotification;
}

}  // namespace tenace
