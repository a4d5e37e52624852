#pragma once

#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "replica/member.h"

namespace tenace::group {

// Looks for damaged messages, and replaces them with another member's copy, one at a time. It works in any
// role, since a message's bytes depend on nothing but its number.
class Repairer {
 public:
  using Done = std::function<void(Result<SharedBytes>)>;

  // Every message is read at the start and then daily, a batch each heartbeat.
  static constexpr int64_t kScrubIntervalMs = 24 * 3600 * 1000;
  // A get waits so many election time-outs for a member that may have a copy.
  static constexpr int kPatienceTimeouts = 30;

  explicit Repairer(const Member& member) : member_(member) {}

  // `done` gets the payload, or else `damage`, and never inside the call.
  void repair(MessageNumber number, const Error& damage, Done done = {});
  void receive(MemberId from, const Fetched& fetched);
  void tick();
  void poll();

  uint64_t repaired() const { return repaired_; }

 private:
  struct Job {
    Error damage;
    int64_t give_up_ms = 0;
    std::vector<Done> waiters;
  };
  struct Attempt {
    MessageNumber number = 0;
    std::vector<MemberId> lacking;  // Those that have answered without it.
    MemberId asked = kNobody;
    uint64_t request = 0;
    int64_t ask_again_ms = 0;
    uint32_t count = 0;
    std::string summary;
    std::vector<SharedBytes> pieces;
  };

  void ask(MemberId member);
  void succeed();
  void finish(const Result<SharedBytes>& payload);

  const Member& member_;
  std::map<MessageNumber, Job> jobs_;
  std::optional<Attempt> attempt_;
  uint64_t repaired_ = 0;

  Slot scrub_from_ = 0;
  int64_t scrub_ms_ = 0;
  bool scrubbing_ = false;
};

}  // namespace tenace::group
