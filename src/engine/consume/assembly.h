#pragma once

#include <string>

#include "engine/queue/entry.h"
#include "message/parts.h"

namespace tenace::core {

// Joins segments into their logical message: the first one's headers, and the data of all. It keeps no more
// than `limit` bytes of data, and counts the rest.
class Assembly {
 public:
  Assembly(const Message& first, const GroupPlace& place, size_t limit);

  // Returns 2243 or 2244, and adds nothing, if the segment's data is in another character set or byte order.
  Reason add(const Message& segment, const GroupPlace& place);
  // Whether further segments need not be read, only counted by skip().
  bool is_full() const { return !is_report_ && length_ > limit_; }
  void skip(const GroupPlace& place);

  Message finish();
  size_t omitted_bytes() const { return length_ - kept_; }

 private:
  void append(std::string_view data, const GroupPlace& place);

  Message first_;
  MessageParts parts_;
  DataFormat format_;
  const bool is_report_;
  const size_t limit_;
  std::string data_;
  size_t kept_ = 0;
  size_t length_ = 0;   // Of the joined data.
  size_t covered_ = 0;  // Of the original's data, which reports need not carry.
  int32_t flags_ = 0;
};

}  // namespace tenace::core
