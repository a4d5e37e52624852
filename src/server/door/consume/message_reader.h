#pragma once

#include <functional>

#include "server/door/attachment.h"
#include "server/door/responder.h"

namespace tenace {

// A conversation's one way to the engine's messages, for gets, awaits and the feed. Its callbacks keep the
// conversation alive, and run only while it is connected.
class MessageReader {
 public:
  MessageReader(Responder& responder, const Attachment& attachment, const DoorBudget& budget)
      : responder_(responder), attachment_(attachment), claim_(budget.new_claim()) {}

  // What the channel has against the get.
  Status check(const GetRequest& request) const;
  // The message counts against the doors' memory from before it is read until its reply is queued.
  void get(HandleId handle, GetRequest&& request, GetDone done);
  // Sends the segments of a get whose reply said `held`, and commits it before the last. So a peer that stops
  // reading leaves the message on its queue, and none gets it twice. `then` runs once all are queued.
  void hand_out_held(std::string segments, std::function<void()> then);
  // `then` runs once the get would find a message or fail, or the wait is over.
  void await(HandleId handle, GetRequest request, int32_t wait_ms, std::function<void()> then);
  // Ends the handle's waits.
  void cancel(HandleId handle);
  void on_connection_ended() { claim_.resize(0); }

 private:
  Responder& responder_;
  const Attachment& attachment_;
  MemoryClaim claim_;
};

}  // namespace tenace
