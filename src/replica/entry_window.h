#pragma once

#include <deque>
#include <string>

#include "store/history.h"

namespace tenace::group {

// The latest entries, ready to send.
class EntryWindow {
 public:
  void reset(EntryId base) {
    base_ = base;
    base_bytes_ = 0;
    entries_.clear();
  }

  EntryId base() const { return base_; }  // The one before the first.
  EntryId last() const { return id(base_.index + entries_.size()); }
  EntryId id(uint64_t index) const { return index == base_.index ? base_ : EntryId{at(index).term, index}; }
  bool has(EntryId wanted) const {
    return wanted.index >= base_.index && wanted.index <= last().index && id(wanted.index) == wanted;
  }
  std::string_view bytes(uint64_t index) const { return at(index).bytes; }
  // The memory of the entries after this one, as far as they are here.
  uint64_t bytes_after(uint64_t index) const { return bytes_through(last().index) - bytes_through(index); }

  // It supersedes the entries from its index on.
  void append(EntryId id, std::string bytes) {
    TENACE_CHECK(id.index > base_.index && id.index <= last().index + 1);
    entries_.resize(id.index - base_.index - 1);
    const uint64_t total = bytes_through(id.index - 1) + bytes.capacity() + sizeof(Entry);
    entries_.push_back({id.term, total, std::move(bytes)});
  }
  void drop_first() {
    base_ = id(base_.index + 1);
    base_bytes_ = entries_.front().total_bytes;
    entries_.pop_front();
  }

 private:
  struct Entry {
    uint64_t term = 0;
    uint64_t total_bytes = 0;  // With all before it.
    std::string bytes;
  };

  const Entry& at(uint64_t index) const {
    TENACE_CHECK(index > base_.index && index - base_.index <= entries_.size());
    return entries_[index - base_.index - 1];
  }
  uint64_t bytes_through(uint64_t index) const {
    return index <= base_.index ? base_bytes_ : at(index).total_bytes;
  }

  EntryId base_;
  uint64_t base_bytes_ = 0;
  std::deque<Entry> entries_;
};

}  // namespace tenace::group
