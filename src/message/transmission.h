#pragma once

#include <string>

#include "base/bytes.h"
#include "base/result.h"
#include "message/descriptor.h"

namespace tenace {

// A message on its way to another queue manager. As bytes it is an MQXQH, then an MQMDE if the descriptor
// needs version 2, then the body.
struct Transmission {
  std::string queue;
  std::string queue_manager;
  MQMD md = default_descriptor();
  SharedBytes body;
};

std::string encode_transmission(const Transmission& transmission, ByteOrder order = ByteOrder::kLittle);

// Finds the byte order from the header's Version. The body is a slice of `bytes`. Fails with 2260.
Result<Transmission> decode_transmission(const SharedBytes& bytes);

}  // namespace tenace
