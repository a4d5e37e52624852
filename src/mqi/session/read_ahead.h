#pragma once

#include <optional>
#include <vector>

#include "mqi/connection/link.h"

namespace tenace {

// Non-persistent messages that a client has taken off a queue before the application asked for them.
class ReadAhead {
 public:
  static constexpr size_t kSmallestBatch = 16;
  static constexpr size_t kLargestBatch = 128;
  static constexpr int32_t kLongestMessageBytes = 64 << 10;

  // Whether a get could be served by a message that was taken for any other of its kind.
  static bool suits(const GetCall& get);

  // Takes up to a batch, and waits for the first as `get` would. It stops at a persistent or a long message.
  // `failure` is set if `get` itself would have failed.
  Status fill(Link& link, const GetCall& get, CallHeader& failure);
  // Makes `get` its own reply, if a message here matches it. Fails with 2457 if the messages here were taken
  // with other options.
  Result<bool> serve(GetCall& get);
  bool empty() const { return served_ == replies_.size(); }

 private:
  std::vector<GetCall> replies_;
  size_t served_ = 0;  // Those at the front that are gone.
  int32_t options_ = 0;
  size_t batch_ = kSmallestBatch;  // It grows while the queue fills it.
};

}  // namespace tenace
