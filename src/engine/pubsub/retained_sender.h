#pragma once

#include <functional>
#include <memory>

#include "engine/pubsub/publisher.h"

namespace tenace::core {

// Sends a subscription the retained publications that it matches, one read at a time and in slices.
class RetainedSender {
 public:
  struct Sent {
    int32_t count = 0;
    Status failure;  // The first.
  };
  enum class Occasion : uint8_t { kNewSubscription, kRequest };

  RetainedSender(const Catalog& catalog, Subscriptions& subscriptions, Retained& retained,
                 Publisher& publisher, Messages& messages, WorkTable& work, Timers& timers, Budget& budget,
                 const Clock& clock)
      : catalog_(catalog),
        subscriptions_(subscriptions),
        retained_(retained),
        publisher_(publisher),
        messages_(messages),
        work_(work),
        timers_(timers),
        budget_(budget),
        clock_(clock) {}

  // `done` runs once all are durable, which can be inside the call.
  void send(const Subscription& subscription, Occasion occasion, std::function<void(const Sent&)> done);

 private:
  struct Job;
  using Pointer = std::shared_ptr<Job>;

  void advance(const Pointer& job);
  // Starts the next read, or passes over one topic. False when none is left.
  bool step(const Pointer& job, const Subscription& subscription);
  void read(const Pointer& job, MessageRef message, std::function<void(const Result<Message>&)> then);
  void send_one(const Pointer& job, const std::string& topic, const Result<Message>& read,
                MessageRef message);
  static void finish_part(Job& job);

  const Catalog& catalog_;
  Subscriptions& subscriptions_;
  Retained& retained_;
  Publisher& publisher_;
  Messages& messages_;
  WorkTable& work_;
  Timers& timers_;
  Budget& budget_;
  const Clock& clock_;
};

}  // namespace tenace::core
