#pragma once

#include <optional>

#include "base/random.h"
#include "server/door/attachment.h"
#include "server/door/responder.h"

namespace tenace {

// MQPUT and MQPUT1, and the calls by which IBM's client prepares for asynchronous puts and asks after them.
class PutCalls {
 public:
  PutCalls(Responder& responder, const Attachment& attachment, Random& random)
      : responder_(responder), attachment_(attachment), random_(random) {}

  void serve(PutCall&& call);
  void serve(Put1Call&& call);
  void serve(SpiPut call);
  void serve(SpiReserve call);
  void serve(StatCall call);

  // Whether a put may come to which the client expects no reply.
  bool may_go_unanswered() const { return unanswered_.has_value(); }

 private:
  Status check(const PutCall& call) const;
  bool expects_reply(const PutCall& call) const;
  template <typename AnyPut>
  void refuse(AnyPut& call, const Error& error);
  template <typename AnyPut>
  PutDone then_conclude(AnyPut& call);

  Responder& responder_;
  const Attachment& attachment_;
  Random& random_;
  // What became of the puts that got no reply, since the last MQSTAT. None until the client prepares for one.
  std::optional<MQSTS> unanswered_;
};

}  // namespace tenace
