// deep_queue [MESSAGES]: the memory that a deep queue takes. It puts 2 KiB persistent messages with distinct
// CorrelIds, kills and restarts the queue manager, and gets each by its CorrelId in a scattered order.
#include <algorithm>
#include <cstdio>
#include <numeric>

#include "support.h"

namespace {

using namespace tenace::bench;

constexpr size_t kBodyBytes = 2048;
constexpr uint64_t kThreads = 4;
constexpr uint64_t kCallsPerCommit = 250;
constexpr uint64_t kBytesPerMessage = 128, kFixedBytes = 64 << 20;

void for_each_message(uint64_t count, const std::function<void(Session&, uint64_t number)>& call) {
  on_threads(kThreads, [&](uint64_t thread) {
    Session session;
    for (uint64_t number = thread, calls = 1; number < count; number += kThreads, ++calls) {
      call(session, number);
      if (calls % kCallsPerCommit == 0) session.commit();
    }
  });
}

}  // namespace

int main(int argc, char** argv) {
  const uint64_t count = number_argument(argc, argv, 1, 1'000'000);
  Server server;
  timed("put", count, [&] {
    for_each_message(count,
                     [](Session& session, uint64_t key) { session.put(key, body_for(key, kBodyBytes)); });
  });
  const uint64_t peak_putting = server.peak_resident_bytes();
  const uint64_t disk = server.disk_bytes();
  timed("restart after SIGKILL", count, [&] { server.kill_and_restart(); });

  uint64_t stride = count * 5 / 13 + 1;
  while (std::gcd(stride, count) != 1) ++stride;  // So that every key comes up once.
  timed("get by CorrelId", count, [&] {
    for_each_message(count, [&](Session& session, uint64_t number) {
      const uint64_t key = number * stride % count;
      require(session.get(key, kBodyBytes) == body_for(key, kBodyBytes), "a message is missing or changed");
    });
  });
  require(!Session().get(std::nullopt, kBodyBytes), "a message is left over");

  const uint64_t peak_getting = server.peak_resident_bytes();
  const uint64_t limit = count * kBytesPerMessage + kFixedBytes;
  std::printf("on disk when full: %.0f MiB\n", disk / kMiB);
  std::printf("peak resident: %.1f MiB putting, %.1f MiB restarting and getting; the limit is %.1f MiB\n",
              peak_putting / kMiB, peak_getting / kMiB, limit / kMiB);
  require(std::max(peak_putting, peak_getting) < limit, "the queue manager took too much memory");
}
