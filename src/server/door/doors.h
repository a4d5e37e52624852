#pragma once

#include <list>
#include <memory>
#include <string>
#include <string_view>
#include <utility>

#include "net/acceptor.h"
#include "server/channel_tls.h"
#include "server/context.h"
#include "server/door/limits.h"
#include "wire/flows.h"

namespace tenace {

class SocketSession;

// Why the server refuses or ends a connection.
struct Dismissal {
  StatusCode code = StatusCode::kProtocolError;
  std::string_view log_id;  // Empty if it is not worth a log entry.
  std::string text;
  Reason reason = MQRC_NONE;  // For Tenace's own client, where `code` does not imply it.
};

// A share of a running total, given back at the latest on destruction. It may outlive the doors.
class MemoryClaim {
 public:
  explicit MemoryClaim(std::shared_ptr<size_t> total) : total_(std::move(total)) {}
  MemoryClaim(const MemoryClaim&) = delete;
  ~MemoryClaim() { resize(0); }

  void resize(size_t bytes) { *total_ += bytes - std::exchange(bytes_, bytes); }

 private:
  std::shared_ptr<size_t> total_;
  size_t bytes_ = 0;
};

// Every socket that came in by the local socket or a listener, and the limits that they share.
class Doors final : public Service {
 public:
  explicit Doors(Context& context);
  ~Doors() override;

  Status start() override;
  void quiesce() override;
  void stop() override;
  bool stopped() const override;

  // For an acceptor whose connections are to be served here.
  AcceptHandlers accept_handlers();

  Context& context() const { return context_; }
  ChannelTls& tls() { return tls_; }
  const DoorLimits& limits() const { return limits_; }
  // Those that have ended stay in the list until the end of the batch.
  std::list<SocketSession>& sessions() { return sessions_; }

  // For sessions and their conversations.

  // Takes one of the places for an MQI connection, or fails.
  Status reserve_connection(const Peer& peer);
  void release_connection() { --connections_; }
  void adjust_memory(size_t before, size_t after) { memory_bytes_ += after - before; }
  std::shared_ptr<MemoryClaim> new_claim() { return std::make_shared<MemoryClaim>(claimed_bytes_); }
  bool has_memory();
  void on_session_ended(std::list<SocketSession>::iterator session);
  // Peers can cause these entries at will, so a flood of them is counted instead of written.
  void log_trouble(std::string_view id, const std::string& text);

 private:
  void accept(std::unique_ptr<Stream> stream);
  Error full_error(const Peer& peer) const;
  void schedule_sweep();
  void sweep();

  Context& context_;
  ChannelTls tls_{context_};
  DoorLimits limits_;
  size_t connections_ = 0;
  size_t memory_bytes_ = 0;  // Never less than the truth: a session learns late that its replies have gone.
  std::shared_ptr<size_t> claimed_bytes_ = std::make_shared<size_t>();
  size_t log_allowance_;
  size_t unlogged_ = 0;
  bool stopping_ = false;
  bool sweep_due_ = false;
  Timer sweep_timer_;
  Timer burial_timer_;
  std::list<SocketSession> sessions_;
  std::vector<std::list<SocketSession>::iterator> ended_;
  std::unique_ptr<Acceptor> local_acceptor_, shared_acceptor_;
};

}  // namespace tenace
