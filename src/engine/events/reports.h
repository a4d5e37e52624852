#pragma once

#include "engine/consume/handover.h"
#include "engine/definitions/definitions.h"
#include "engine/produce/producer.h"

namespace tenace::core {

// Reports of arrival, delivery and expiry. Each joins the work that it reports on.
//
// A persistent one is never dropped. If neither its queue nor the dead-letter queue takes it, it waits on
// kHeldReportQueue and is tried again. Failing the call instead would let one message block its queue for
// good.
class Reports final : public ArrivalObserver, public DeliveryObserver {
 public:
  static constexpr std::string_view kHeldReportQueue = "SYSTEM.HELD.REPORT.QUEUE";

  Reports(Definitions& definitions, Producer& producer, Origin& origin, RefusalLog& log, const Clock& clock)
      : definitions_(definitions), producer_(producer), origin_(origin), log_(log), clock_(clock) {}

  // If `original` asked for the report that MQFB_COA, MQFB_COD or MQFB_EXPIRATION stands for, adds it to
  // `work`. Fails only if a persistent report cannot even be held, as when the disk is full.
  Status add(const Message& original, int32_t feedback, UnitOfWork& work);

  Status on_arrival(Queue& queue, Slot slot, const Draft& draft, UnitOfWork& work) override;
  Status on_delivery(Queue& queue, const Message& message, UnitOfWork& work) override;

 private:
  Status hold(const Error& cause, const Producer::Address& address, const Draft& report, UnitOfWork& work);

  Definitions& definitions_;
  Producer& producer_;
  Origin& origin_;
  RefusalLog& log_;
  const Clock& clock_;
};

}  // namespace tenace::core
