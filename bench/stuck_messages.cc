// stuck_messages [MIB [BODY_BYTES]]: old messages must not pin the log. Persistent messages flow through one
// queue, and one in 1,000 is never got. After a SIGKILL those must be intact and in order.
#include <algorithm>
#include <cstdio>

#include "support.h"

namespace {

using namespace tenace::bench;

constexpr uint64_t kOneStuckIn = 1000;
constexpr uint64_t kMessagesPerCommit = 100;
constexpr uint64_t kBytesBetweenDiskSamples = 16 << 20;
constexpr uint64_t kDiskLimitBytes = 1 << 30;
constexpr uint64_t kFlowingKey = 1, kStuckKey = 2;

bool is_stuck(uint64_t number) { return number % kOneStuckIn == 0; }

// Returns the most disk space seen.
uint64_t flow(const Server& server, uint64_t count, size_t body_bytes) {
  Session session;
  uint64_t peak = 0, sampled_at = 0;
  for (uint64_t first = 0; first < count; first += kMessagesPerCommit) {
    const uint64_t end = std::min(first + kMessagesPerCommit, count);
    for (uint64_t number = first; number < end; ++number) {
      session.put(is_stuck(number) ? kStuckKey : kFlowingKey, body_for(number, body_bytes));
    }
    session.commit();
    for (uint64_t number = first; number < end; ++number) {
      if (is_stuck(number)) continue;
      require(session.get(kFlowingKey, body_bytes) == body_for(number, body_bytes),
              "a flowing message is wrong");
    }
    session.commit();
    if (end == count || (end - sampled_at) * body_bytes >= kBytesBetweenDiskSamples) {
      peak = std::max(peak, server.disk_bytes());
      sampled_at = end;
    }
  }
  return peak;
}

}  // namespace

int main(int argc, char** argv) {
  const uint64_t total_bytes = number_argument(argc, argv, 1, 10 * 1024) << 20;
  const size_t body_bytes = number_argument(argc, argv, 2, 16 * 1024);
  const uint64_t count = total_bytes / body_bytes;
  const uint64_t stuck = (count + kOneStuckIn - 1) / kOneStuckIn;

  Server server;
  uint64_t peak_disk = 0;
  timed("put and get", count, [&] { peak_disk = flow(server, count, body_bytes); });
  const uint64_t peak_resident = server.peak_resident_bytes();
  timed("restart after SIGKILL", stuck, [&] { server.kill_and_restart(); });

  Session session;
  for (uint64_t number = 0; number < count; number += kOneStuckIn) {
    require(session.get(std::nullopt, body_bytes) == body_for(number, body_bytes),
            "stuck message " + std::to_string(number) + " is missing, changed or out of order");
    session.commit();
  }
  require(!session.get(std::nullopt, body_bytes), "a message that was got has come back");
  std::printf("%lu messages flowed; all %lu stuck ones are intact and in order\n", count, stuck);
  std::printf("peak on disk: %.0f MiB, the limit is %.0f MiB; peak resident: %.1f MiB\n", peak_disk / kMiB,
              kDiskLimitBytes / kMiB, peak_resident / kMiB);
  require(peak_disk < kDiskLimitBytes, "the store grew too large");
}
