#pragma once

#include <functional>
#include <memory>
#include <utility>

#include "server/door/limits.h"

namespace tenace {

// A share of a running total, given back at the latest on destruction. It may outlive the budget.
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

// The connections and the memory that all applications share.
class DoorBudget {
 public:
  // A claim can be too high, since a session learns late that its replies have gone. `recount` corrects them.
  DoorBudget(const DoorLimits& limits, std::function<void()> recount)
      : limits_(limits), recount_(std::move(recount)) {}

  const DoorLimits& limits() const { return limits_; }

  // Takes one of the places for an MQI connection, if one is free.
  bool reserve_connection() {
    if (connections_ >= limits_.connections) return false;
    ++connections_;
    return true;
  }
  void release_connection() {
    TENACE_CHECK(connections_ > 0);
    --connections_;
  }

  MemoryClaim new_claim() const { return MemoryClaim(claimed_bytes_); }
  bool has_memory() const {
    if (*claimed_bytes_ >= limits_.memory_bytes) recount_();
    return *claimed_bytes_ < limits_.memory_bytes;
  }

 private:
  const DoorLimits limits_;
  const std::function<void()> recount_;
  size_t connections_ = 0;
  const std::shared_ptr<size_t> claimed_bytes_ = std::make_shared<size_t>();
};

}  // namespace tenace
