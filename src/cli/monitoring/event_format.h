#pragma once

#include <string>

#include "base/json.h"
#include "message/pcf.h"

// An event or statistics message, as amqsevt prints it.
namespace tenace {

struct ReadEvent {
  std::string queue_manager;
  std::string source;  // A queue's name, or a topic string.
  bool from_topic = false;
  MQMD md;
  size_t bytes = 0;
  PcfMessage pcf;
};

// With `as_constants`, names stay as MQCA_Q_NAME, and do not become "Queue Name".
std::string event_text(const ReadEvent& event, size_t number, bool as_constants);
Json event_json(const ReadEvent& event, bool as_constants);

}  // namespace tenace
