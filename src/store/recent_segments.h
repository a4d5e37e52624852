#pragma once

#include <utility>
#include <vector>

#include "log/log_directory.h"

namespace tenace {

// Something for each of the segments that were used lately. A segment takes the place of the one whose number
// is the same modulo the capacity, so a look-up touches one spot of memory.
template <typename Value>
class RecentSegments {
 public:
  explicit RecentSegments(size_t capacity) : capacity_(capacity) {}

  // A new Value, if the segment has none.
  Value& operator[](SegmentNumber segment) {
    places_.resize(capacity_);
    Place& place = places_[segment % capacity_];
    if (place.segment != segment) place = {segment};
    return place.value;
  }

  template <typename Condition>
  std::vector<Value> take_if(Condition condition) {
    std::vector<Value> values;
    for (Place& place : places_) {
      if (place.segment != kNone && condition(place.segment))
        values.push_back(std::exchange(place, {}).value);
    }
    return values;
  }
  void clear() { places_.clear(); }

 private:
  static constexpr SegmentNumber kNone = UINT64_MAX;

  struct Place {
    SegmentNumber segment = kNone;
    Value value{};
  };

  size_t capacity_;
  std::vector<Place> places_;
};

}  // namespace tenace
