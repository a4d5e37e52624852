#pragma once

#include <functional>

#include "engine/produce/draft.h"

namespace tenace::core {

// Cuts the draft's data into segments of at most `limit` bytes, each behind the draft's headers, and gives
// them to `take` until it fails. None if the message may not be cut, or no piece of it would fit.
std::optional<Status> cut_into_segments(const Draft& draft, size_t limit,
                                        const std::function<Status(const Draft&)>& take);

}  // namespace tenace::core
