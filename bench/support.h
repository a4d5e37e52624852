#pragma once

#include <sys/types.h>

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "connection.h"

// What the benchmarks share. Any failure ends the program with a message.
namespace tenace::bench {

inline constexpr double kMiB = 1 << 20;

void require(bool condition, const std::string& otherwise);

// The number at argv[index], or `fallback` if there is none.
uint64_t number_argument(int argc, char** argv, int index, uint64_t fallback);

// Runs `work` and prints how long it took for `count` messages.
void timed(const char* what, uint64_t count, const std::function<void()>& work);
void on_threads(uint64_t count, const std::function<void(uint64_t thread)>& work);

// Bytes that differ for each `number`, so that a reader can tell that it has the right ones.
std::string body_for(uint64_t number, size_t size);

void set_key(MQMD& md, uint64_t key);  // As the CorrelId.

// Runs a script on the Server's queue manager.
void mqsc(const std::string& script);
// In a shell. It must succeed.
void run_command(const std::string& command);

// `tenace serve` in $TENACE_HOME, with one deep local queue. The commands come from PATH.
class Server {
 public:
  Server();
  ~Server();

  void kill_and_restart();
  double processor_ms() const;  // Of all its threads.
  uint64_t peak_resident_bytes() const;
  void forget_peak() const;
  uint64_t disk_bytes() const;  // The space that its folder occupies.

 private:
  void start();
  void kill();

  pid_t pid_ = 0;
};

// A connection with that queue open. Every put is persistent, and every call is under syncpoint.
class Session {
 public:
  Session();

  // `key` is the CorrelId.
  void put(uint64_t key, std::string_view body, MQLONG options = 0);
  // Without a key, the first message.
  std::optional<std::string> get(std::optional<uint64_t> key, size_t max_size);
  void commit() { connection_.commit(); }

 private:
  Connection connection_;
  MQHOBJ queue_;
};

}  // namespace tenace::bench
