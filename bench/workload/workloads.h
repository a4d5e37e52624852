#pragma once

#include "broker.h"
#include "measure.h"

namespace tenace::bench {

struct Run {
  Broker broker;
  int port = 0;
  double seconds = 1;
  size_t message_bytes = 2048;
  uint64_t connections = 1;
  uint64_t count = 0;
  uint64_t round = 0;  // The probes that this queue has had.

  Place at(Service service, const char* queue = "Q") const { return {port, queue, service, message_bytes}; }
};

// For every broker.
Figures lone_producer(const Run& run);
Figures producers_and_consumers(const Run& run);
Figures stream(const Run& run);
Figures request_and_reply(const Run& run);
Figures fan_out(const Run& run);  // The rate of deliveries, to `connections` subscribers.
Figures fill(const Run& run);     // Leaves `count` durable messages queued.
Figures first_receive(const Run& run);
// Sends through a failover: the longest wait for an acknowledgement, and when it ended.
Figures longest_gap(const Run& run);

// For Tenace alone.
Figures round_trips(const Run& run, bool persistent);
Figures load(const Run& run);   // As fill(), in large units of work, with CorrelIds from 0.
Figures probe(const Run& run);  // The rates of put, get and get by CorrelId behind `count` loaded messages.

// Direct, synchronous overwrites of a file in the current folder, each of `message_bytes`.
Figures disk_floor(const Run& run);

}  // namespace tenace::bench
