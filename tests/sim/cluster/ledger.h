#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "message/message.h"

namespace tenace::sim::cluster {

// The model. It knows only what applications were told, and what lies on the queues in the end.
class Ledger {
 public:
  struct Letter {
    enum Fate : uint8_t { kUnknown, kPromised, kRefused };

    size_t sender = 0;
    std::string queue;         // Where it must arrive.
    std::string member;        // Empty if any will do, or if all must have it.
    bool to_everyone = false;  // A publication.
    bool wants_report = false;
    uint64_t stream = 0;             // Those of one stream arrive together and in order; 0 for none.
    std::optional<bool> persistent;  // None until the put has answered.
    Fate fate = kUnknown;
  };
  struct Rules {
    size_t members = 0;
    bool membership_changes = false;  // Then a publication may miss a member, and a report be dead-lettered.
  };

  // Its number is its place here, and its body.
  size_t add(Letter letter);
  Letter& letter(size_t number) { return letters_.at(number); }
  size_t size() const { return letters_.size(); }

  // In the order of the queue.
  void found(const std::string& member, const std::string& queue, const Message& message);
  // The first rule that is broken; empty if none is.
  std::string verdict(const Rules& rules) const;

 private:
  struct Arrivals {
    std::vector<std::string> members;
    size_t reports = 0;
  };

  std::string judge(size_t number, const Rules& rules) const;

  std::vector<Letter> letters_;
  std::map<size_t, Arrivals> arrivals_;
  std::map<uint64_t, std::pair<std::string, size_t>> streams_;  // Where each arrives, and its last letter.
  size_t dead_letters_ = 0;
  std::string fault_;
};

inline constexpr char kDeadLetters[] = "DLQ";

}  // namespace tenace::sim::cluster
