// Runs the message channels on the server's event loop.
#include "channel/manager.h"
#include "net/loop_alarms.h"
#include "server/channel_tls.h"
#include "server/door/admission.h"
#include "server/door/doors.h"
#include "server/services.h"

namespace tenace {
namespace {

class MessageChannels final : public Service, mca::ChannelHost {
 public:
  MessageChannels(Doors& doors, EventLoop& loop, ChannelTls& tls, Controls& controls, Logger& logger,
                  bool automatic)
      : loop_(loop),
        tls_(tls),
        admission_(doors.services().admission),
        automatic_(automatic),
        manager_({doors.services().engine, *this, doors.services().clock, doors.services().random, logger}) {
    controls.message_channels = &manager_;
    doors.hand_message_channels_to([this](std::unique_ptr<Stream> stream, const InitialData& proposal) {
      manager_.accept(std::move(stream), proposal);
    });
  }

  Status start() override {
    if (automatic_) manager_.resume();
    return {};
  }
  void quiesce() override { manager_.shut_down(false); }
  bool quiesced() const override { return !manager_.has_sessions(); }
  // Even an immediate stop lets the batches finish, so that no fast message is lost on its way.
  void stop() override { manager_.shut_down(false); }
  bool stopped() const override { return !manager_.has_sessions(); }

 private:
  static_assert(mca::kWindDownLimitMs < kStopLimitMs);

  std::unique_ptr<Alarm> make_alarm() override { return LoopAlarms(loop_).make_alarm(); }

  std::unique_ptr<Dialer> dial(const Object& channel, const Endpoint& endpoint, Dialer::Done done) override {
    const auto secure = [this, channel](Result<std::unique_ptr<Stream>> stream) -> decltype(stream) {
      TENACE_TRY(stream);
      TENACE_ASSIGN(std::optional<TlsSession> session, tls_.session_for_call(channel));
      return session ? call_over_tls(std::move(*stream), std::move(*session)) : std::move(*stream);
    };
    return tenace::dial(loop_, endpoint, mca::kChannelConnectLimitMs,
                        [secure, done = std::move(done)](auto stream) { done(secure(std::move(stream))); });
  }

  Result<Principal> admit(const Object& channel, const mca::PartnerIdentity& partner) override {
    return admission_.admit_partner(channel, partner.peer, partner.queue_manager, partner.inbound);
  }

  EventLoop& loop_;
  ChannelTls& tls_;
  Admission& admission_;
  const bool automatic_;
  mca::ChannelManager manager_;
};

}  // namespace

std::unique_ptr<Service> make_message_channels(Doors& doors, EventLoop& loop, ChannelTls& tls,
                                               Controls& controls, Logger& logger, bool automatic) {
  return std::make_unique<MessageChannels>(doors, loop, tls, controls, logger, automatic);
}

}  // namespace tenace
