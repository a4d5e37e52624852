#pragma once

#include <unordered_map>

#include "engine/queue/messages.h"

namespace tenace::core {

// Browse marks. A mark ends by itself when its message leaves, or is got and backed out.
class Marks {
 public:
  explicit Marks(Messages& messages) : messages_(messages) {}

  void add(Slot slot, int64_t lapse_ms = INT64_MAX) {
    marks_[slot] = {messages_.ref(slot).number, messages_.entry(slot).backout_count(), lapse_ms};
  }
  // Returns whether it was marked.
  bool remove(Slot slot) {
    const bool was_marked = contains(slot);
    marks_.erase(slot);
    return was_marked;
  }
  // The same, unless it was marked again since, for a later time.
  bool remove_if_lapsed(Slot slot, int64_t now_ms) {
    const auto found = marks_.find(slot);
    return found != marks_.end() && found->second.lapse_ms <= now_ms && remove(slot);
  }
  void clear() { marks_.clear(); }

  bool contains(Slot slot) const {
    const auto found = marks_.find(slot);
    return found != marks_.end() && messages_.holds({slot, found->second.number}) &&
           messages_.entry(slot).backout_count() == found->second.backouts;
  }

 private:
  struct Mark {
    MessageNumber number;
    uint32_t backouts;
    int64_t lapse_ms;
  };

  Messages& messages_;
  std::unordered_map<Slot, Mark> marks_;  // Slots are reused, which bounds those that are stale.
};

}  // namespace tenace::core
