#pragma once

#include <optional>
#include <string>
#include <vector>

#include "transfer/mqi_connection.h"

namespace tenace {

// Which messages dmpmqmsg takes. Each parser takes its flag's value, and its error is for the user.
class MessageSelection {
 public:
  Status parse_range(std::string_view text);  // -r
  Status parse_age(std::string_view text);    // -T
  Status parse_id(std::string_view text);     // -g
  // `flag` is s, e or x for data that must be there, and in upper case for data that must not.
  Status add_search(char flag, const std::string& text);

  // Whether every message passes, up to last().
  bool takes_all() const;
  // Positions count from 1, over the messages that have the ids asked for.
  uint64_t last() const { return last_; }
  bool has_ids(const MQMD& md) const;
  bool passes(const Parcel& parcel, uint64_t position, int64_t wall_ms) const;

 private:
  uint64_t first_ = 1, last_ = UINT64_MAX;
  std::optional<int64_t> older_ms_, younger_ms_;
  std::vector<std::pair<size_t, std::string>> ids_;  // By their offsets in an MQMD.
  std::vector<std::pair<std::string, bool>> searches_;
};

// None for a message without context.
std::optional<int64_t> put_wall_ms(const MQMD& md);

}  // namespace tenace
