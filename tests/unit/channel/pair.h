#pragma once

#include <string>
#include <vector>

#include "base/text.h"
#include "simulation.h"

namespace tenace::mca {

// Queue manager A, whose channel A.TO.B takes transmission queue B to queue IN on queue manager B.
struct Pair {
  static constexpr const char* kChannel = "A.TO.B";

  explicit Pair(uint64_t seed = 1, int32_t sending_type = MQCHT_SENDER,
                int32_t receiving_type = MQCHT_RECEIVER)
      : simulation(seed), a(simulation.add("A")), b(simulation.add("B")) {
    a.define(ObjectType::kQueue, MQQT_LOCAL, "B", {{MQIA_USAGE, MQUS_TRANSMISSION}});
    a.define(ObjectType::kChannel, sending_type, kChannel,
             {{MQCACH_XMIT_Q_NAME, "B"},
              {MQCACH_CONNECTION_NAME, sending_type == MQCHT_SENDER ? "B" : ""},
              {MQIACH_SHORT_TIMER, 1},
              {MQIACH_BATCH_SIZE, 3},
              {MQIACH_HB_INTERVAL, 1}});
    b.define(ObjectType::kQueue, MQQT_LOCAL, "IN");
    b.define(ObjectType::kChannel, receiving_type, kChannel, {{MQIACH_HB_INTERVAL, 1}, {MQIACH_MR_COUNT, 0}});
  }

  void alter_sender(const Settings& settings) { a.alter(ObjectType::kChannel, kChannel, settings); }
  void alter_receiver(const Settings& settings) { b.alter(ObjectType::kChannel, kChannel, settings); }
  void alter_both(const Settings& settings) {
    alter_sender(settings);
    alter_receiver(settings);
  }

  static MQMD descriptor(int32_t persistence) {
    MQMD md = default_descriptor();
    md.Persistence = persistence;
    return md;
  }
  void send(const std::vector<std::string>& bodies, int32_t persistence = MQPER_PERSISTENT,
            const std::string& queue = "IN") {
    a.put({.name = queue, .queue_manager = "B"}, bodies, descriptor(persistence));
  }

  bool reaches(int32_t state) {
    return simulation.run_until([&] { return a.status(kChannel).status == state; });
  }
  // Waits until the transmission queue is empty and no batch is open or in doubt.
  bool settles() {
    return simulation.run_until([&] {
      const QueueStatus queue = *a.engine().queue_status("B");
      return a.depth("B") == 0 && queue.uncommitted == 0 && !a.status(kChannel).in_doubt &&
             a.status(kChannel).current_messages == 0 && b.status(kChannel).current_messages == 0 &&
             a.status(kChannel).current_sequence == b.status(kChannel).current_sequence;
    });
  }
  std::vector<std::string> arrived() {
    std::vector<std::string> bodies;
    for (const Message& message : b.drain("IN")) bodies.emplace_back(message.body().view());
    return bodies;
  }

  Simulation simulation;
  SimulatedManager& a;
  SimulatedManager& b;
};

// "1" to "count", from `first`.
inline std::vector<std::string> numbered(int count, int first = 1) {
  std::vector<std::string> bodies;
  for (int number = first; number < first + count; ++number) bodies.push_back(std::to_string(number));
  return bodies;
}

}  // namespace tenace::mca
