#pragma once

#include "server/door/attachment.h"
#include "server/door/responder.h"

namespace tenace {

// The calls that carry no message: each is one request to the engine, and its answer.
class ObjectCalls {
 public:
  ObjectCalls(Responder& responder, const Attachment& attachment)
      : responder_(responder), attachment_(attachment), engine_(attachment.engine()) {}

  void serve(OpenCall call);
  void serve(SpiOpen call);
  void serve(CloseCall call);
  void serve(SubscribeCall call);
  void serve(SpiSubscribe call);
  void serve(RetainedCall call);
  void serve(InquireCall call);
  void serve(SetCall call);
  void serve(CommitCall call);
  void serve(BackoutCall call);

 private:
  void open(OpenRequest request, std::function<void(OpenReply)> done);

  Responder& responder_;
  const Attachment& attachment_;
  Engine& engine_;
};

}  // namespace tenace
