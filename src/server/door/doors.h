#pragma once

#include <functional>
#include <list>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/alarm.h"
#include "base/clock.h"
#include "base/random.h"
#include "net/acceptor.h"
#include "server/control_verbs.h"
#include "server/door/door_budget.h"
#include "server/door/large_calls.h"
#include "server/service.h"
#include "server/trouble_log.h"
#include "wire/flows.h"
#include "wire/initial_data.h"

namespace tenace {

class Admission;
class Engine;
class SocketSession;

// Why the server refuses or ends a connection.
struct Dismissal {
  StatusCode code = StatusCode::kProtocolError;
  std::string_view log_id;  // Empty if it is not worth a log entry.
  std::string text;
  Reason reason = MQRC_NONE;  // For Tenace's own client, where `code` does not imply it.
};

// What the doors work with. All of it outlives them.
struct DoorServices {
  Engine& engine;
  Admission& admission;
  const ControlVerbs& verbs;
  TroubleLog& trouble;
  Alarms& alarms;
  const Clock& clock;
  Random& random;
  uint32_t term = 0;  // In a replicated group: that of this instance's election.
  // In a replicated group: whether this instance has lost its place, and is about to close its doors.
  std::function<bool()> deposed = {};
};

// The sessions of all applications. It has no socket, thread or clock of its own, so it runs alike in the
// server and in a simulation. Its destruction ends them all.
class Doors final : public Service {
 public:
  using StreamWrapper = std::function<std::unique_ptr<Stream>(std::unique_ptr<Stream>)>;
  using MessageChannelTaker = std::function<void(std::unique_ptr<Stream>, const InitialData&)>;

  Doors(const DoorServices& services, const DoorLimits& limits);
  ~Doors() override;

  // Without it, TCP peers cannot use TLS.
  void offer_tls_with(StreamWrapper offer) { offer_tls_ = std::move(offer); }
  // `take` gets each TCP connection whose first segment proposes a message channel.
  void hand_message_channels_to(MessageChannelTaker take) { take_message_channel_ = std::move(take); }
  // Reconnectable clients are to try again after the coming stop.
  void invite_reconnection() { invite_reconnection_ = true; }

  void accept(std::unique_ptr<Stream> stream);
  // For an acceptor whose connections are to be served here.
  AcceptHandlers accept_handlers();

  void quiesce() override;
  void stop() override;
  bool stopped() const override;
  void abandon() override;

  // Those that have ended stay in the list until the end of the batch.
  std::list<SocketSession>& sessions() { return sessions_; }

  // For sessions.

  const DoorServices& services() const { return services_; }
  DoorBudget& budget() { return budget_; }
  LargeCalls& large_calls() { return large_calls_; }
  const MessageChannelTaker& message_channel_taker() const { return take_message_channel_; }
  // Sweeps are numbered. A session has one booking, or none once it has ended.
  using Booking = std::multimap<uint64_t, SocketSession*>::iterator;
  uint64_t sweeps() const { return sweeps_; }
  Booking book_sweep(SocketSession& session, uint64_t sweep) { return bookings_.emplace(sweep, &session); }
  void cancel_sweep(Booking booking) { bookings_.erase(booking); }
  void on_session_ended(std::list<SocketSession>::iterator session);

 private:
  void schedule_sweep();
  void sweep();

  const DoorServices services_;
  DoorBudget budget_;
  LargeCalls large_calls_{services_.alarms};
  StreamWrapper offer_tls_;
  MessageChannelTaker take_message_channel_;
  bool invite_reconnection_ = false;
  bool stopping_ = false;
  bool sweep_due_ = false;
  const std::unique_ptr<Alarm> sweep_alarm_, removal_alarm_;
  uint64_t sweeps_ = 0;
  std::multimap<uint64_t, SocketSession*> bookings_;
  std::list<SocketSession> sessions_;
  std::vector<std::list<SocketSession>::iterator> ended_;
};

// What a peer is told when every place for a connection is taken.
Error connection_limit_error(const DoorLimits& limits, const Peer& peer);

}  // namespace tenace
