#pragma once

#include <vector>

#include "engine/consume/consumer.h"

namespace tenace::core {

struct Found {
  enum Kind : uint8_t {
    kNothing,
    kMessage,    // With MQGMO_COMPLETE_MSG, its first segment. All are available.
    kUnjudged,   // The selector must see this one before the search can go on: see Scan::judged.
    kMismatch,   // The next one in logical order is not the one that the get names.
    kSuspended,  // The budget is exhausted. Search again later.
  };

  Kind kind = kNothing;
  Slot slot = kNoSlot;
  std::vector<Slot> expired;  // Met on the way, and available. The caller removes them.
};

Filter filter_of(const GetRequest& request, const Reader& reader);

// The first message that the consumer may have. It changes nothing that a program can see.
Found search(Consumer& consumer, Messages& messages, Budget& budget, const Clock& clock);

// Whether the message is there for this consumer, expiry and filters apart.
bool is_obtainable(const Consumer& consumer, Slot slot, Messages& messages);

}  // namespace tenace::core
