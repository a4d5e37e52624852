#pragma once

#include <deque>
#include <variant>

#include "mqi/connection/link.h"

namespace tenace {

// Puts whose replies the application does not wait for, and what MQSTAT reports about them.
class AsyncPuts {
 public:
  // Their replies must fit the socket's buffers, or neither end would read.
  static constexpr size_t kMaxUnanswered = 256;
  // With this many unanswered, the program is taken to be streaming.
  static constexpr size_t kStreamingFrom = 16;

  // `object` is what the handle opened.
  Status send(Link& link, const PutCall& call, const MQOD& object);
  Status send(Link& link, const Put1Call& call, const MQOD& object);
  // Reads every reply that is due. If the link has failed, so have those puts.
  Status settle(Link& link) { return settle_down_to(link, 0); }

  // Whether the channel refused a put that the open unit of work needs. Asking ends that unit of work.
  bool take_work_spoiled() { return std::exchange(work_spoiled_, false); }
  bool has_spoiled_work() const { return work_spoiled_; }
  // The counts and the first error since the last call.
  MQSTS take_status();

 private:
  // Puts in a row that are alike.
  struct Unanswered {
    SegmentType type;
    bool vital;  // Under syncpoint, and not known to be non-persistent.
    MQOD object;
    size_t count = 0;
  };

  template <typename AnyPut>
  Status send_any(Link& link, const AnyPut& call, const MQOD& object);
  Status settle_down_to(Link& link, size_t count);
  void record(const Unanswered& put, const CallHeader& reply);

  std::deque<Unanswered> unanswered_;
  size_t unanswered_count_ = 0;
  MQSTS status_ = {MQSTS_DEFAULT};
  bool work_spoiled_ = false;
};

}  // namespace tenace
