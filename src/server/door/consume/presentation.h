#pragma once

#include <string>

#include "message/message.h"

namespace tenace {

// A message as one get sees it.
struct Presented {
  MQMD md;
  SharedBytes data;
  std::string properties;  // For a message handle: an MQRFH2 in the machine's byte order, or empty.
};

// Applies the MQGMO_PROPERTIES_* option, into which the client has turned PROPCTL; with none, the data stays
// as it lies on the queue. A version 1 descriptor is followed by an MQMDE if it would lose something.
Presented present_message(const Message& message, int32_t get_options, int32_t md_version);
size_t presented_length(const Message& message, int32_t get_options, int32_t md_version);

}  // namespace tenace
