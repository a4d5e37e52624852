#pragma once

#include <string>
#include <vector>

#include "wire/segment.h"

namespace tenace::fuzz {

// The bytes that a client sends to open its socket and connect to QM1.
std::string sample_greeting(ByteOrder order);

// One request of each kind, as segments, in an order that works after the greeting.
std::vector<std::string> sample_requests(ByteOrder order);

}  // namespace tenace::fuzz
