#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "channel/agreement.h"
#include "channel/line.h"
#include "channel/retirement.h"

namespace tenace::mca {

inline constexpr int64_t kChannelConnectLimitMs = 20'000;

// An agreed connection to a partner.
struct Contact {
  Agreement agreement;
  Principal principal;
  std::unique_ptr<Line> line;  // Null after a ping, and if the partner will call back.
};

// Whether this end may go on with this partner, and as whom. A sending end that is in doubt talks only to the
// partner that can settle it.
Result<Principal> accept_partner(const ChannelServices& services, const Object& channel,
                                 const PartnerIdentity& partner);

// Tries the addresses of a channel's CONNAME in order, until one agrees to run it.
class Caller final : LineListener {
 public:
  struct Failure {
    std::string_view id;  // For the log.
    std::string text;
    Reason reason = MQRCCF_CONFIGURATION_ERROR;  // For PING CHANNEL.
  };
  // One of the two runs, once, maybe from inside begin(). Neither may destroy the caller.
  struct Handlers {
    std::function<void(Contact)> on_contact;
    std::function<void(const Failure&)> on_failure;
  };

  Caller(const ChannelServices& services, Object definition, Purpose purpose, std::string ping_data = "");
  void begin(Handlers handlers);
  // No handler runs after this.
  void give_up();
  const Object& definition() const { return definition_; }

 private:
  void try_next();
  void on_dialled(Result<std::unique_ptr<Stream>> stream);
  Status on_segment(const Segment& segment) override;
  void on_lost(std::string_view id, const std::string& cause) override;
  void on_answer(const Segment& segment, const InitialData& answer);

  const ChannelServices& services_;
  const Object definition_;
  const Purpose purpose_;
  const std::string ping_data_;
  Handlers handlers_;
  std::vector<Endpoint> endpoints_;
  size_t tried_ = 0;
  Failure failure_;  // Of every address so far.
  bool awaiting_echo_ = false;
  std::unique_ptr<Dialer> dialer_;
  std::unique_ptr<Line> line_;
  Retirement retirement_;
};

}  // namespace tenace::mca
