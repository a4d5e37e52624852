#pragma once

#include <optional>
#include <vector>

#include "catalog/resolve.h"
#include "channel/host.h"
#include "message/route_trace.h"
#include "message/transmission.h"

namespace tenace::mca {

// The passage of one message through one end of a channel, if it traces a route or says MQRO_ACTIVITY.
class Passage {
 public:
  // None for any other message.
  static std::optional<Passage> of(const ChannelServices& services, const Object& channel,
                                   const std::string& partner, const Transmission& message);

  // Why it must go no further: it has had its activities, or it says MQROUTE_DELIVER_NO and has arrived.
  std::optional<Error> refusal() const;

  // Records that it is sent, or put on its queue. Returns the message as it goes on.
  Transmission pass_on();
  // Records instead that it was discarded, or put on the dead-letter queue.
  void set_aside(Reason reason, bool is_discarded);

  // Sends the activity report and the reply that are due, which have the message's persistence. One that
  // cannot be put is lost, and the log says so. A queue that the message names needs the originator's rights.
  void report(ConnectionId connection, const ResolvedPersistence& persistence, bool transactional,
              const Principal& originator) const;

 private:
  Passage(const ChannelServices& services, const Object& channel, const std::string& partner,
          Transmission message, std::optional<RouteTrace> trace);

  int32_t recording(Selector setting) const {
    return services_->engine.catalog().queue_manager().number(setting);
  }
  int32_t control(int32_t selector, int32_t if_absent = 0) const;
  Operation crossing(int32_t type) const;
  // Behind the operation by which the message came. Returns the message with what it has gathered.
  Transmission record(Operation last, bool ends_here);
  void add_answer(const RouteTrace& content, Selector setting, const char* own_queue);

  const ChannelServices* services_;
  const Object* channel_;  // It must outlast this.
  std::string partner_;
  Transmission message_;
  std::optional<RouteTrace> trace_;
  bool sends_;
  Operation put_;                                       // What a receiving end is to do with it.
  bool arrives_ = false;                                // Whether that put is its last.
  Reason obstacle_ = MQRC_NONE;                         // Why that last put would fail.
  std::vector<std::pair<Transmission, bool>> answers_;  // With true, to a queue that the message names.
};

}  // namespace tenace::mca
