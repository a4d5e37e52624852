// Runs the message channels on the server's event loop.
#include <sys/utsname.h>

#include <list>

#include "channel/manager.h"
#include "net/loop_alarms.h"
#include "server/channel_tls.h"
#include "server/door/admission.h"
#include "server/door/doors.h"
#include "server/services.h"

namespace tenace {
namespace {

constexpr size_t kMaxWaitingPartners = 1024;

// A call that first has its channel's account looked up and its keys read.
class PreparedDialer final : public Dialer {
 public:
  PreparedDialer(EventLoop& loop, Admission& admission, ChannelTls& tls, Object channel, Endpoint endpoint,
                 Done done)
      : loop_(loop),
        channel_(std::move(channel)),
        endpoint_(std::move(endpoint)),
        done_(std::move(done)),
        timer_(loop) {
    timer_.start(0, [this, &admission, &tls] {
      admission.prepare_partner(channel_, {}, "", false, [this, &tls, alive = std::weak_ptr(alive_)] {
        if (alive.expired()) return;
        if (!ChannelTls::is_asked_for(channel_)) return connect();
        tls.make_session_for_call(channel_, [this, alive](Result<TlsSession> session) {
          if (alive.expired()) return;
          if (!session.ok()) return std::exchange(done_, nullptr)(session.error());
          session_ = std::move(*session);
          connect();
        });
      });
    });
  }

 private:
  void connect() {
    dialer_ =
        dial(loop_, endpoint_, mca::kChannelConnectLimitMs, [this](Result<std::unique_ptr<Stream>> stream) {
          if (stream.ok() && session_) stream = call_over_tls(std::move(*stream), std::move(*session_));
          std::exchange(done_, nullptr)(std::move(stream));
        });
  }

  EventLoop& loop_;
  const Object channel_;
  const Endpoint endpoint_;
  Done done_;
  Timer timer_;
  std::optional<TlsSession> session_;
  std::unique_ptr<Dialer> dialer_;
  std::shared_ptr<bool> alive_ = std::make_shared<bool>();
};

// A partner that has made its proposal, and waits while its account is looked up.
struct WaitingPartner final : StreamHandler {
  void on_data(std::string_view /*bytes*/) override { stream.reset(); }  // It spoke out of turn.
  void on_closed(const Status& /*status*/) override { stream.reset(); }

  std::unique_ptr<Stream> stream;
};

class MessageChannels final : public Service, mca::ChannelHost {
 public:
  MessageChannels(Doors& doors, EventLoop& loop, ChannelTls& tls, Controls& controls, Logger& logger,
                  bool automatic)
      : loop_(loop),
        engine_(doors.services().engine),
        tls_(tls),
        admission_(doors.services().admission),
        automatic_(automatic),
        manager_({doors.services().engine, *this, doors.services().clock, doors.services().random, logger}) {
    controls.message_channels = &manager_;
    doors.hand_message_channels_to([this](std::unique_ptr<Stream> stream, const InitialData& proposal) {
      answer(std::move(stream), proposal);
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
    return std::make_unique<PreparedDialer>(loop_, admission_, tls_, channel, endpoint, std::move(done));
  }

  void answer(std::unique_ptr<Stream> stream, const InitialData& proposal) {
    const Object* channel = engine_.catalog().find(ObjectType::kChannel, proposal.channel);
    if (channel == nullptr) return manager_.accept(std::move(stream), proposal);
    if (waiting_.size() >= kMaxWaitingPartners) return;  // It tries again.
    const Peer peer = stream->peer();
    const auto partner = waiting_.emplace(waiting_.end());
    partner->stream = std::move(stream);
    partner->stream->start(*partner);
    admission_.prepare_partner(*channel, peer, proposal.queue_manager, true, [this, partner, proposal] {
      if (partner->stream) manager_.accept(std::move(partner->stream), proposal);
      waiting_.erase(partner);
    });
  }

  Result<Principal> admit(const Object& channel, const mca::PartnerIdentity& partner) override {
    return admission_.admit_partner(channel, partner.peer, partner.queue_manager, partner.inbound);
  }

  std::string host_name() const override {
    utsname system{};
    uname(&system);
    return system.nodename;
  }

  EventLoop& loop_;
  const Engine& engine_;
  ChannelTls& tls_;
  Admission& admission_;
  const bool automatic_;
  std::list<WaitingPartner> waiting_;
  mca::ChannelManager manager_;
};

}  // namespace

std::unique_ptr<Service> make_message_channels(Doors& doors, EventLoop& loop, ChannelTls& tls,
                                               Controls& controls, Logger& logger, bool automatic) {
  return std::make_unique<MessageChannels>(doors, loop, tls, controls, logger, automatic);
}

}  // namespace tenace
