#pragma once

#include <vector>

#include "engine/consume/audiences.h"
#include "engine/work/work_table.h"

namespace tenace::core {

// What a get sets off. It is told inside the call.
class DeliveryObserver {
 public:
  // The message is about to join `work` as a get. It may add messages to that. An error fails the get.
  virtual Status on_delivery(Queue& /*queue*/, const Message& /*message*/, UnitOfWork& /*work*/) {
    return {};
  }
  // A search met these. They are available, and must not stay so.
  virtual void on_expired(std::span<const Slot> /*slots*/) {}

 protected:
  ~DeliveryObserver() = default;
};

// The last step of a get whose message has been read: conversion, truncation, and then the cursor, the unit
// of work or the removal.
class Handover {
 public:
  Handover(const Catalog& catalog, Messages& messages, WorkTable& work, Audiences& audiences,
           const Clock& clock)
      : catalog_(catalog), messages_(messages), work_(work), audiences_(audiences), clock_(clock) {}

  void add_observer(DeliveryObserver& observer) { observers_.push_back(&observer); }
  void report_expired(std::span<const Slot> slots);

  // `reply` comes with the message of the consumer's parts, and leaves complete. The parts are taken, unless
  // it browses. If they were handed over it empties that list; else the caller puts them back. Returns the
  // work that must be durable before the reply leaves, if any.
  UnitOfWork* hand_over(Consumer& consumer, GetReply& reply);

 private:
  Outcome convert(const MQMD& wanted, Message& message) const;
  void finish_browse(Consumer& consumer, const GroupPlace& place);
  UnitOfWork* finish_get(Consumer& consumer, const Message& stored, const GroupPlace& place, GetReply& reply);
  Status join(Consumer& consumer, const Message& stored, UnitOfWork& work);

  const Catalog& catalog_;
  Messages& messages_;
  WorkTable& work_;
  Audiences& audiences_;
  const Clock& clock_;
  std::vector<DeliveryObserver*> observers_;
};

}  // namespace tenace::core
