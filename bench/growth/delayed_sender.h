#pragma once

#include <cstdint>
#include <memory>

#include "mqi/connection/link.h"

namespace tenace::bench {

// Puts persistent messages to Q with a delivery delay. The MQI has none, so it sends what a JMS client does.
class DelayedSender {
 public:
  DelayedSender();

  // Commits them, in units of work of a moderate size.
  void send(uint64_t count, int64_t delay_ms);

 private:
  std::unique_ptr<Link> link_;
  MQHOBJ queue_ = MQHO_NONE;
};

}  // namespace tenace::bench
