#pragma once

#include <list>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "catalog/object.h"
#include "net/stream.h"
#include "server/door/doors.h"
#include "wire/initial_data.h"

namespace tenace {

class Conversation;

struct SessionTraffic {
  int64_t started_wall_ms = 0;
  int64_t last_call_wall_ms = 0;
  uint64_t calls = 0;
  uint64_t bytes_received = 0;
  uint64_t bytes_sent = 0;
  uint64_t segments_received = 0;
  uint64_t segments_sent = 0;
};

// One socket of an application: a local connection, or an instance of a SVRCONN channel. It negotiates, hands
// segments to its conversations, and ends the connection when the peer misbehaves or falls silent.
class SocketSession final : private StreamHandler {
 public:
  SocketSession(Doors& doors, std::unique_ptr<Stream> stream);
  ~SocketSession() override;
  void start(std::list<SocketSession>::iterator place);

  // Backs out the work of every conversation, tells the peer why, and closes. The object lasts until the end
  // of the batch.
  void end(const Dismissal& dismissal);
  // The same, without a word.
  void close();
  // Answers the calls under way first, and starts no other. A waiting get is given up.
  void end_after_calls(Dismissal dismissal);
  // Calls that say FAIL_IF_QUIESCING and new conversations get 2202; the rest carry on.
  void quiesce();
  // Tells the applications on a shared socket that it is time to disconnect.
  void announce_quiesce();
  // When its booking is due. It books the next.
  void sweep();
  void count_memory();

  Doors& doors() const { return doors_; }
  const DoorServices& services() const { return doors_.services(); }
  DoorBudget& budget() const { return doors_.budget(); }
  const Peer& peer() const { return peer_; }
  // Whether it counts as an instance of the channel terms().channel.
  bool admitted() const { return phase_ == Phase::kNegotiating || phase_ == Phase::kOpen; }
  // False once every conversation has disconnected, although the socket may stay open a moment longer.
  bool in_use() const;
  bool quiescing() const { return quiescing_; }
  bool ending() const { return farewell_.has_value(); }
  const InitialData& proposal() const { return proposal_; }
  const InitialData& terms() const { return terms_; }
  const UserId& asserted_user() const { return asserted_user_; }
  const SessionTraffic& traffic() const { return traffic_; }
  const CompressionFigures& compression() const { return compression_; }
  const std::map<uint32_t, std::shared_ptr<Conversation>>& conversations() const { return conversations_; }
  // "channel 'NAME' from 127.0.0.1(40000)", for log entries.
  std::string describe() const;

  // For conversations.

  SegmentHeader header_for(uint32_t conversation) const;
  void send(std::string bytes);
  // As one call, what `encode` appends to its string: about `expected` bytes.
  void send_call(const SegmentHeader& header, size_t expected,
                 const std::function<void(std::string&)>& encode);
  // As send_call(), of one segment that is framed already and too short to compress.
  void send_short_reply(std::string_view segment);
  // Sends all but the last of these segments, and runs `taken` once the peer has taken that, never inside
  // this call. The last waits for send_rest(). A conversation has one such message at a time.
  void send_in_part(uint32_t conversation, std::string segments, std::function<void()> taken);
  void send_rest(uint32_t conversation);
  // False while the peer is behind with reading.
  bool may_start_calls() const;
  void on_call_started();
  // Something changed that may let the session read on, or end.
  void settle();
  void end_conversation(uint32_t id, const Dismissal& dismissal);

 private:
  enum class Phase : uint8_t { kNew, kNegotiating, kOpen, kEnded };

  // How long something has been so, in whole sweeps.
  struct Stopwatch {
    int64_t elapsed_ms = 0;
    void tick(bool running) { elapsed_ms = running ? elapsed_ms + kSweepMs : 0; }
  };

  struct Withheld {
    std::string last_segment;
    uint64_t bytes_before = 0;    // Of all that the session has sent.
    std::function<void()> taken;  // Empty once it has run.
  };

  void on_data(std::string_view bytes) override;
  void on_drained() override;
  void on_closed(const Status& status) override;

  Status on_segment(const Segment& segment);
  Status on_initial_data(const Segment& segment);
  void hand_to_message_channel(const InitialData& proposal);
  Status on_socket_action(const Segment& segment);
  void on_status(const Segment& segment);
  std::string encode_dismissal(uint32_t conversation, uint8_t flags, const Dismissal& dismissal) const;
  bool may_reply() const;
  void write(std::string bytes);
  void report_taken();

  // How many sweeps it can do without, if nothing happens meanwhile.
  uint64_t sweeps_to_rest() const;
  void rebook(uint64_t sweep);
  // Something has happened, so the next sweep must not pass it by.
  void end_rest() {
    if (resting_since_) wake();
  }
  void wake();
  int64_t idle_limit_ms() const;
  void watch_for_stall(bool received, bool delivered, bool called);
  void keep_alive(bool received, bool sent);
  void send_heartbeat(bool asks);

  bool shared() const { return terms_.conversations > 0; }
  bool in_mid_call() const;
  bool any_connected() const;
  bool any_getting() const;
  bool any_call_under_way() const;

  Doors& doors_;
  std::list<SocketSession>::iterator place_;
  std::unique_ptr<Stream> stream_;  // Null once ended.
  Peer peer_;
  SegmentReader reader_;
  Phase phase_ = Phase::kNew;
  int negotiation_rounds_ = 0;
  InitialData proposal_{.product = ""};
  InitialData terms_;
  std::optional<Object> shared_channel_;  // As it was, if Tenace's library shares this socket.
  UserId asserted_user_;
  std::map<uint32_t, std::shared_ptr<Conversation>> conversations_;
  std::map<uint32_t, Withheld> withheld_;  // By conversation.
  std::unique_ptr<Alarm> flush_alarm_;     // Made when first needed.
  std::optional<Dismissal> farewell_;
  bool quiescing_ = false;
  bool paused_ = false;
  bool receiving_ = false;  // Inside on_data(), which settles once for all its segments.
  MemoryClaim memory_;

  std::optional<Doors::Booking> booking_;
  std::optional<uint64_t> resting_since_;
  bool settled_ = false;  // Since the last sweep.

  CompressionFigures compression_;
  SessionTraffic traffic_;
  SessionTraffic swept_traffic_;
  int64_t last_data_wall_ms_ = 0;
  uint64_t swept_bytes_delivered_ = 0;
  Stopwatch unintroduced_, stalled_input_, stalled_output_, peer_silence_, own_silence_, without_calls_;
};

}  // namespace tenace
