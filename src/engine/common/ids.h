#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string_view>

#include <cmqc.h>

#include "base/clock.h"
#include "base/random.h"
#include "base/text.h"
#include "catalog/catalog.h"

namespace tenace::core {

using Id = std::array<MQBYTE, 24>;

inline Id to_id(const MQBYTE24& field) {
  Id id;
  std::memcpy(id.data(), field, id.size());
  return id;
}

inline void set_id(MQBYTE24& field, const Id& id) { std::memcpy(field, id.data(), id.size()); }
// By words, because a comparison of the arrays is a call, and a get makes a dozen.
inline bool is_none(const Id& id) {
  const auto words = std::bit_cast<std::array<uint64_t, 3>>(id);
  return (words[0] | words[1] | words[2]) == 0;
}

// Makes message ids, and the numbers in the names of dynamic queues.
class IdSource {
 public:
  // The time keeps ids apart over restarts; the random part does so when the clock was set back.
  IdSource(const Catalog& catalog, const Clock& clock, Random& random)
      : catalog_(catalog), last_(static_cast<uint64_t>(clock.wall_ms() / 1000) << 32 | random.next() >> 32) {}

  uint64_t next_number() { return ++last_; }

  // "AMQ ", the start of the queue manager's name, and a number that no earlier id had.
  Id next_id() {
    struct Layout {
      char product[4] = {'A', 'M', 'Q', ' '};
      char queue_manager[12];
      uint64_t big_endian_number;
    } parts{.big_endian_number = __builtin_bswap64(next_number())};
    set_field(parts.queue_manager, catalog_.name());
    Id id;
    std::memcpy(id.data(), &parts, id.size());
    return id;
  }

 private:
  const Catalog& catalog_;
  uint64_t last_;
};

}  // namespace tenace::core
