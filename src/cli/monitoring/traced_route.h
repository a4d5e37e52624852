#pragma once

#include <map>
#include <string>
#include <vector>

#include "message/route_trace.h"

namespace tenace {

// The activities that dspmqrte has gathered, in any order and perhaps twice.
class TracedRoute {
 public:
  // Takes every Activity group among the parameters.
  void add(PcfSpan parameters);

  bool empty() const { return activities_.empty(); }
  // Whether the last activity is known, and all that were recorded before it.
  bool is_complete() const;
  // Whether that one reached the target, and was not given up on the way.
  bool has_arrived() const;

  // A line for each queue, with the persistence that the message had there.
  std::string summary() const;
  // Every activity. Without `all`, the message's descriptor is left out.
  std::string details(bool all) const;

 private:
  // By how many there had been, with this one. Those of a message with no counters are in the order they
  // came.
  std::map<int64_t, PcfItems> activities_;
};

}  // namespace tenace
