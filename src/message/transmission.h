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

// The MQMDE that holds what version 1 of `md` lacks. It changes `md` to say that the MQMDE follows.
std::string split_off_extension(MQMD& md, ByteOrder order);
// Folds an MQMDE at the start of `data` into `md`, and returns its length. One that is not well formed stays
// message data.
size_t absorb_extension(std::string_view data, MQMD& md);

std::string encode_transmission(const Transmission& transmission, ByteOrder order = ByteOrder::kLittle);

// Finds the byte order from the header's Version. The body is a slice of `bytes`. Fails with 2260.
Result<Transmission> decode_transmission(const SharedBytes& bytes);

}  // namespace tenace
