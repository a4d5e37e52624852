#include "mqi/session/async_puts.h"

#include "base/text.h"
#include "mqi/call_result.h"

namespace tenace {

template <typename AnyPut>
Status AsyncPuts::send_any(Link& link, const AnyPut& call, const MQOD& object) {
  if (unanswered_count_ >= kMaxUnanswered) TENACE_TRY(settle_down_to(link, kMaxUnanswered / 2));
  TENACE_TRY(unanswered_count_ >= kStreamingFrom ? link.send_behind(call) : link.send(call));
  const bool vital =
      has_option(call.pmo.Options, MQPMO_SYNCPOINT) && call.md.Persistence != MQPER_NOT_PERSISTENT;
  const auto is_alike = [&](const Unanswered& last) {
    return last.type == AnyPut::kType && last.vital == vital && bytes_of(last.object) == bytes_of(object);
  };
  if (unanswered_.empty() || !is_alike(unanswered_.back()))
    unanswered_.emplace_back(AnyPut::kType, vital, object);
  ++unanswered_.back().count;
  ++unanswered_count_;
  return {};
}

Status AsyncPuts::send(Link& link, const PutCall& call, const MQOD& object) {
  return send_any(link, call, object);
}

Status AsyncPuts::send(Link& link, const Put1Call& call, const MQOD& object) {
  return send_any(link, call, object);
}

Status AsyncPuts::settle_down_to(Link& link, size_t count) {
  Status received;
  while (unanswered_count_ > (received.ok() ? count : 0)) {
    BareCall reply;
    received = link.receive(reply, unanswered_.front().type);
    if (!received.ok()) reply.fail(received.error());
    record(unanswered_.front(), reply);
    --unanswered_count_;
    if (--unanswered_.front().count == 0) unanswered_.pop_front();
  }
  return received;
}

void AsyncPuts::record(const Unanswered& put, const CallHeader& reply) {
  MQLONG& count = reply.failed()                     ? status_.PutFailureCount
                  : reply.completion == MQCC_WARNING ? status_.PutWarningCount
                                                     : status_.PutSuccessCount;
  if (count < INT32_MAX) ++count;
  // The engine dooms the unit of work for the failures that it sees, but the door refuses these first.
  work_spoiled_ |=
      put.vital && (reply.reason == MQRC_DATA_LENGTH_ERROR || reply.reason == MQRC_STORAGE_NOT_AVAILABLE ||
                    reply.reason == MQRC_CONNECTION_QUIESCING);
  // The first failure is reported, or else the first warning.
  if (reply.completion <= status_.CompCode) return;
  status_.CompCode = reply.completion;
  status_.Reason = reply.reason;
  status_.ObjectType = put.object.ObjectType;
  set_field(status_.ObjectName, field_text(put.object.ObjectName));
  set_field(status_.ObjectQMgrName, field_text(put.object.ObjectQMgrName));
  set_field(status_.ResolvedObjectName, field_text(put.object.ResolvedQName));
  set_field(status_.ResolvedQMgrName, field_text(put.object.ResolvedQMgrName));
}

MQSTS AsyncPuts::take_status() { return std::exchange(status_, MQSTS{MQSTS_DEFAULT}); }

}  // namespace tenace
