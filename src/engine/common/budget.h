#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

namespace tenace::core {

// How much long work may still be done before the sockets get a turn. It counts work, not time, so that a
// simulation is repeatable. A unit is one look at a message's entry: about a tenth of a microsecond.
class Budget {
 public:
  static constexpr int64_t kPerSlice = 8192;
  // What a call may spend whatever others have, so that an ordinary one never has to resume.
  static constexpr int64_t kPerCall = 128;

  // `steps` is raised for each thing that is looked at.
  explicit Budget(uint64_t& steps) : steps_(steps) {}

  void spend_on_look() { spend(1); }
  // For reading, placing or removing a message, or for an act of like size.
  void spend_on_message(size_t bytes = 0) { spend(32 + static_cast<int64_t>(bytes / 256)); }
  // For closing a handle, which can delete a queue and a subscription.
  void spend_on_definition() { spend(64); }

  bool exhausted() const { return left_ <= 0; }
  void refill() { left_ = kPerSlice; }
  void allow_call() { left_ = std::max(left_, kPerCall); }

 private:
  void spend(int64_t cost) {
    ++steps_;
    left_ -= cost;
  }

  uint64_t& steps_;
  int64_t left_ = kPerSlice;
};

}  // namespace tenace::core
