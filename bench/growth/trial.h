#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "support.h"

namespace tenace::bench {

enum class Growth : uint8_t { kConstant, kLinear };

// One piece of work in a scene. What `prepare` does is not measured.
struct Job {
  std::string what;
  Growth growth;
  std::function<void()> work;
  std::function<void()> prepare = [] {};
  double most_mib = 0;  // 0 if its memory has no stated bound.
};

// How long another client's calls took, each from the moment when it was due.
struct Delays {
  double p999_ms = 0;
  double longest_ms = 0;
};

struct Cost {
  std::string what;
  Growth growth;
  double most_mib;
  double processor_ms = 0;
  double peak_mib = 0;
  Delays delays;  // If it was watched.
};

// A new queue manager, on which a scene of one size is played.
class Trial {
 public:
  // If `watched`, each job is done beside another client, whose calls then count as its cost too.
  Trial(uint64_t size, bool watched);

  uint64_t size() const { return size_; }
  void measure(const Job& job);
  // For a job that needs a queue manager which has not done it before.
  void restart() { server_.kill_and_restart(); }
  const std::vector<Cost>& costs() const { return costs_; }

 private:
  // Waits for what the queue manager goes on doing after a call has returned, until it is less busy than
  // this.
  void settle(double share_of_core) const;

  Server server_;
  uint64_t size_;
  bool watched_;
  std::vector<Cost> costs_;
};

struct Scene {
  const char* name;
  const char* counts;  // What its size is a number of.
  uint64_t size;
  void (*play)(Trial&);
  bool by_default = true;
};

const std::vector<Scene>& all_scenes();

}  // namespace tenace::bench
