#pragma once

#include <cstdint>
#include <deque>
#include <memory>

#include "channel/session.h"
#include "channel/trace_route.h"
#include "message/transmission.h"
#include "wire/message_flows.h"

namespace tenace::mca {

// A receiving end stops reading while it holds this much that it has not yet put.
inline constexpr size_t kMaxUndeliveredChannelBytes = size_t{4} << 20;

// The receiving end of a channel: RCVR, RQSTR or CLUSRCVR.
//
// It puts messages one at a time under syncpoint, and commits them together with the batch's identity when
// the sender asks. So it is never in doubt, and its last identity tells the sender what became of any batch.
class Receiver final : public Session {
 public:
  Receiver(const ChannelServices& services, SessionSetup setup);

 private:
  // What the sender has asked for, in its order.
  struct Order {
    enum Kind : uint8_t { kDeliver, kConfirm, kResynchronise, kReset };
    Kind kind;
    BatchMark mark;
    Transmission message;
  };
  struct Batch {
    uint32_t transactional = 0;
    bool holds_room = false;  // It has uncommitted messages on application queues.
    bool used_dead_letter_queue = false;
  };

  void on_begin() override {}
  void on_wind_down(StatusCode why) override;
  Status on_segment(const Segment& segment) override;
  void on_room() override { advance(); }
  Status on_message_segment(const Segment& segment);
  void enqueue(Order order);

  // Carries out orders until one has to wait.
  void advance();
  void complete_order();
  Status start(const Order& order);
  Status admit_to_batch(const BatchMark& mark, size_t bytes);

  void resynchronise();
  void reset(const BatchMark& mark);
  void run_from(const BatchMark& last);
  void confirm();
  void deliver(int32_t retries_left);
  void on_put_failed(const Outcome& outcome, int32_t retries_left);
  void report_passage();
  void give_back(const StatusData& status);
  bool is_transactional(const Transmission& message) const;
  ResolvedPersistence persistence_of(const Transmission& message) const;

  MessageJoiner joiner_;
  std::deque<Order> orders_;
  size_t undelivered_bytes_ = 0;
  bool busy_ = false;  // With the first order.
  // Until the sender resynchronises, only fast messages count: it will send the others again.
  bool given_back_ = false;
  bool synchronised_ = false;
  Batch batch_;
  std::optional<Passage> passage_;  // Of the first order.
  std::unique_ptr<Alarm> retry_alarm_;
};

}  // namespace tenace::mca
