// Runs the message channels on the server's event loop.
#include "channel/manager.h"
#include "net/event_loop.h"
#include "server/context.h"
#include "server/door/admission.h"
#include "server/door/doors.h"

namespace tenace {
namespace {

class LoopAlarm final : public mca::Alarm {
 public:
  explicit LoopAlarm(EventLoop& loop) : timer_(loop) {}
  void start(int64_t delay_ms, std::function<void()> task) override {
    timer_.start(delay_ms, std::move(task));
  }
  void cancel() override { timer_.cancel(); }

 private:
  Timer timer_;
};

class MessageChannels final : public Service, mca::ChannelHost {
 public:
  explicit MessageChannels(Context& context)
      : context_(context), manager_({context.engine, *this, context.clock, context.random, context.logger}) {
    context.controls.message_channels = &manager_;
    context.accept_message_channel = [this](std::unique_ptr<Stream> stream, const InitialData& proposal) {
      manager_.accept(std::move(stream), proposal);
    };
  }

  Status start() override {
    if (context_.start_services) manager_.resume();
    return {};
  }
  void quiesce() override { manager_.shut_down(false); }
  bool quiesced() const override { return !manager_.has_sessions(); }
  // Even an immediate stop lets the batches finish, so that no fast message is lost on its way.
  void stop() override { manager_.shut_down(false); }
  bool stopped() const override { return !manager_.has_sessions(); }

 private:
  static_assert(mca::kWindDownLimitMs < kStopLimitMs);

  std::unique_ptr<mca::Alarm> make_alarm() override { return std::make_unique<LoopAlarm>(context_.loop); }

  std::unique_ptr<Dialer> dial(const Object& channel, const Endpoint& endpoint, Dialer::Done done) override {
    const auto secure = [this, channel](Result<std::unique_ptr<Stream>> stream) -> decltype(stream) {
      TENACE_TRY(stream);
      TENACE_ASSIGN(std::optional<TlsSession> session, context_.doors->tls().session_for_call(channel));
      return session ? call_over_tls(std::move(*stream), std::move(*session)) : std::move(*stream);
    };
    return tenace::dial(context_.loop, endpoint, mca::kChannelConnectLimitMs,
                        [secure, done = std::move(done)](auto stream) { done(secure(std::move(stream))); });
  }

  Result<Principal> admit(const Object& channel, const mca::PartnerIdentity& partner) override {
    return admit_partner(context_, channel, partner.peer, partner.queue_manager, partner.inbound);
  }

  Context& context_;
  mca::ChannelManager manager_;
};

}  // namespace

std::unique_ptr<Service> make_message_channels(Context& context) {
  return std::make_unique<MessageChannels>(context);
}

}  // namespace tenace
