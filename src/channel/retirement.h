#pragma once

#include <memory>
#include <vector>

#include "channel/host.h"

namespace tenace::mca {

// Destroys, a moment later, objects that finish from inside one of their own calls.
class Retirement {
 public:
  explicit Retirement(ChannelHost& host) : alarm_(host.make_alarm()) {}

  void add(std::shared_ptr<void> finished) {
    if (!finished) return;
    finished_.push_back(std::move(finished));
    alarm_->start(0, [this] { finished_.clear(); });
  }

 private:
  std::unique_ptr<Alarm> alarm_;
  std::vector<std::shared_ptr<void>> finished_;
};

}  // namespace tenace::mca
