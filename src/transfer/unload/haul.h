#pragma once

#include <functional>
#include <optional>

#include "message/charset.h"
#include "transfer/unload/files.h"
#include "transfer/unload/selection.h"

// The work of dmpmqmsg: messages from a queue or a file, to a queue or a file. A message leaves its queue
// only after its copy is committed or synced, so an interruption can double one unit of work, and loses
// nothing. Between two queues of one connection it does neither.
namespace tenace {

struct HaulQueue {
  MqiConnection* connection;
  MqiConnection::Queue queue;
};

struct HaulCounts {
  uint64_t read = 0, read_bytes = 0;
  // Only what is committed.
  uint64_t written = 0, written_bytes = 0;
  uint64_t position = 0;  // Of the last of those.
};

struct Haul {
  // One of these is the source. There may be both targets, or neither.
  std::optional<HaulQueue> from_queue;
  std::optional<UnloadInput> from_file;
  std::optional<HaulQueue> to_queue;
  std::optional<UnloadOutput> to_file;

  MessageSelection selection;
  bool removes = false, strips_headers = false;
  std::optional<Charset> convert_to;
  int32_t context = MQPMO_SET_ALL_CONTEXT;
  int32_t wait_ms = 0;
  uint64_t unit_of_work = 200;
  // Before each message that was selected is written. It may wait.
  std::function<void(const Parcel&, uint64_t position)> on_message;
  // After each that was read. False ends the haul.
  std::function<bool(const HaulCounts&)> on_progress;
};

// If a file is damaged, all before the damage is committed.
Status run_haul(Haul& haul, HaulCounts& counts);

}  // namespace tenace
