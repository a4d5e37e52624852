#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

namespace tenace::bench {

using Figures = std::map<std::string, double>;

double now_us();

// Proves that what arrived is what was sent: each body starts with a number of its own.
class Ledger {
 public:
  void stamp(std::string& body);
  void record(std::string_view body);

  uint64_t sent() const { return sent_; }
  uint64_t received() const { return received_; }
  // Ends the program unless every message arrived exactly once.
  void require_balanced() const;

 private:
  std::atomic<uint64_t> sent_ = 0, received_ = 0, balance_ = 0;
};

class Latencies {
 public:
  // From any thread.
  void merge(const std::vector<float>& samples_us);
  void report(Figures& figures);

 private:
  std::mutex mutex_;
  std::vector<float> samples_us_;
};

}  // namespace tenace::bench
